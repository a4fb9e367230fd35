import { describeError, type Failure } from '../../base/failure.ts';
import { formatRef, type ObjectRef } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import { printable, printJson, printLines } from '../terminal.ts';
import type { AdoptedSettings } from './adoption.ts';
import type { Prediction } from './preview/changes.ts';
import type { SettingsDiff } from './settings.ts';

const wordsFor: Readonly<Record<string, string>> = {
  create: 'would be created',
  change: 'would be changed',
  recreate: 'would be deleted and created again',
  prune: 'would be pruned',
  install: 'would be installed',
  upgrade: 'would be upgraded',
  rollback: 'would be rolled back',
  uninstall: 'would be uninstalled',
  finishUninstall: 'would be uninstalled',
  unlock: 'would be unlocked',
  test: 'would be tested',
  unknown: 'could not be judged',
};

const masked = (args: readonly string[]) => args.map((arg) => redact(arg));

/** Prints each line immediately or, with `--json`, everything at the end. */
export class InstallReport {
  readonly #json: boolean;
  readonly #findings: object[] = [];
  readonly #warnings: object[] = [];
  readonly #changes: object[] = [];
  #takeover: object | undefined;
  #installed: object | undefined;
  #adopted: Omit<AdoptedSettings, 'from'> | undefined;

  constructor(json = false) {
    this.#json = json;
  }

  finding(failure: Failure): void {
    this.#addFailure(this.#findings, failure);
  }

  /** Unlike a finding, a warning doesn't block the command. */
  warning(failure: Failure): void {
    this.#addFailure(this.#warnings, failure);
  }

  /** Warns that some work may not have been done, and sets a failing exit code. */
  incomplete(failure: Failure): void {
    this.warning(failure);
    process.exitCode = 1;
  }

  /** What becomes of the flags of the instance that is installed. */
  installed(deployment: ObjectRef, diff: SettingsDiff): void {
    const kept = masked(diff.kept);
    const changed = diff.changed.map(({ flag, from, to }) => ({ flag, from: masked(from), to: masked(to) }));
    this.#installed = { object: formatRef(deployment), kept, changed };
    this.#print(
      `${formatRef(deployment)} is installed${changed.length > 0 ? '.' : ', and no flag changes.'}`,
    );
    if (kept.length > 0) this.#print(`Kept: ${kept.join(' ')}`);
    for (const change of changed) {
      const [from, to] = [change.from.join(' '), change.to.join(' ')];
      if (from && to) this.#print(`Changed: ${to} (was ${from})`);
      else this.#print(to ? `Added: ${to}` : `Dropped: ${from}`);
    }
  }

  /** What the instance gets from a program that it replaces. */
  adopted({ from, notes, ...flags }: AdoptedSettings): void {
    const [args, withoutEffect] = [masked(flags.args), masked(flags.withoutEffect)];
    this.#adopted ??= { args: [], withoutEffect: [], notes: [] };
    this.#adopted.args.push(...args);
    this.#adopted.withoutEffect.push(...withoutEffect);
    this.#adopted.notes.push(...notes);
    if (args.length > 0) this.#print(`Adopted from ${from}: ${args.join(' ')}`);
    for (const note of notes) this.#print(`${note}.`);
    if (withoutEffect.length > 0)
      this.#print(`Left out, as they have no effect here: ${withoutEffect.join(' ')}`);
  }

  change(ref: ObjectRef, action: string): void {
    this.#changes.push({ object: formatRef(ref), action });
    this.#print(`${formatRef(ref)} ${action}`);
  }

  /** What the controllers would do to the objects that are there. */
  takeover(predictions: readonly Prediction[], summary: string): void {
    const items = predictions.map(({ ref, action, reason }) => ({
      object: formatRef(ref),
      action,
      reason: redact(reason),
    }));
    this.#takeover = { items, summary };
    for (const { object, action, reason } of items)
      this.#print(`${object} ${wordsFor[action] ?? action}: ${reason}`);
    this.#print(summary);
  }

  close(summary: string): void {
    this.#print(summary);
    const all = { findings: this.#findings, changes: this.#changes, warnings: this.#warnings, summary };
    if (this.#json)
      printJson({ ...all, installed: this.#installed, adopted: this.#adopted, takeover: this.#takeover });
  }

  #addFailure(list: object[], failure: Failure): void {
    const { reason, message, fix } = failure;
    list.push({ reason, message: describeError(message), fix: fix && redact(fix) });
    this.#print(`${reason}: ${describeError(failure)}`);
  }

  #print(line: string): void {
    if (!this.#json) printLines([printable(line)]);
  }
}
