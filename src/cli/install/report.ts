import { describeError, type Failure } from '../../base/failure.ts';
import { formatRef, type ObjectRef } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import { printable, printJson, printLines } from '../terminal.ts';

/** Prints each line immediately or, with `--json`, everything at the end. */
export class InstallReport {
  readonly #json: boolean;
  readonly #findings: object[] = [];
  readonly #warnings: object[] = [];
  readonly #changes: object[] = [];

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

  change(ref: ObjectRef, action: string): void {
    this.#changes.push({ object: formatRef(ref), action });
    this.#print(`${formatRef(ref)} ${action}`);
  }

  close(summary: string): void {
    this.#print(summary);
    const all = { findings: this.#findings, changes: this.#changes, warnings: this.#warnings, summary };
    if (this.#json) printJson(all);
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
