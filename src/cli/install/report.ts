import { describe, type Failure } from '../../base/failure.ts';
import { labelOf, type ObjectRef } from '../../base/objects.ts';
import { printable } from '../terminal.ts';

/** Prints each line as it comes or, for `--json`, all of it at the end. */
export class Report {
  readonly #json: boolean;
  readonly #findings: object[] = [];
  readonly #warnings: object[] = [];
  readonly #changes: object[] = [];

  constructor(json = false) {
    this.#json = json;
  }

  finding(failure: Failure): void {
    this.#tell(this.#findings, failure);
  }

  /** Unlike a finding, it stops nothing. */
  warning(failure: Failure): void {
    this.#tell(this.#warnings, failure);
  }

  /** Some of the work may be left undone. */
  incomplete(failure: Failure): void {
    this.warning(failure);
    process.exitCode = 1;
  }

  change(ref: ObjectRef, action: string): void {
    this.#changes.push({ object: labelOf(ref), action });
    this.#print(`${labelOf(ref)} ${action}`);
  }

  close(summary: string): void {
    this.#print(summary);
    const all = { findings: this.#findings, changes: this.#changes, warnings: this.#warnings, summary };
    if (this.#json) process.stdout.write(`${JSON.stringify(all, null, 2)}\n`);
  }

  #tell(list: object[], failure: Failure): void {
    list.push({ reason: failure.reason, message: describe(failure.message), fix: failure.fix });
    this.#print(`${failure.reason}: ${describe(failure)}`);
  }

  #print(line: string): void {
    if (!this.#json) process.stdout.write(`${printable(line)}\n`);
  }
}
