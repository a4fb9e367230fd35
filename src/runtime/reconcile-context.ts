import { REQUESTED_AT } from '../api/annotations.ts';
import type { Condition } from '../api/conditions.ts';
import { valueAt } from '../base/json.ts';
import type { KubeObject } from '../base/objects.ts';
import { RunContext, type RunParts, Superseded } from './context.ts';
import type { StatusDraft } from './status.ts';

/** The `requestedAt` annotation, if it hasn't been handled yet. */
export function pendingRequest(object: KubeObject): string | undefined {
  const requestedAt = object.metadata.annotations?.[REQUESTED_AT];
  return requestedAt === valueAt(object, 'status', 'lastHandledReconcileAt') ? undefined : requestedAt;
}

/** A run of an object whose status is ours. What it records is written when it ends, also if it fails. */
export class ReconcileContext<Status = unknown> extends RunContext {
  /** Someone asked for this run, with the `requestedAt` annotation, so caches of remote state shouldn't answer. */
  readonly requested: boolean;
  readonly #draft: StatusDraft;
  readonly #object: KubeObject;

  constructor(parts: RunParts, draft: StatusDraft) {
    super(parts);
    this.requested = pendingRequest(parts.object) !== undefined;
    this.#draft = draft;
    this.#object = parts.object;
  }

  /** Replaces each given field of the status whole; undefined removes it. The rest stays as stored. */
  record(fields: Partial<Status>): void {
    this.#draft.set(fields);
  }

  /** Records and writes now, for what must survive a crash in the next step. */
  async persist(fields: Partial<Status> = {}): Promise<void> {
    this.record(fields);
    if (!(await this.#draft.write())) throw new Superseded();
  }

  /**
   * Sets a condition beside Ready, Reconciling and Stalled, which are the runtime's. It stays until cleared.
   * With `warn`, a change in it is also a Warning event.
   */
  condition(
    type: string,
    status: Condition['status'],
    reason: string,
    message: string,
    { warn = false } = {},
  ): void {
    const clean =
      status === 'True' && !warn && !type.endsWith('Failed') ? this.mention(message) : this.describe(message);
    this.#draft.setCondition(type, { status, reason, message: clean });
    if (warn && this.#draft.isNews(type, this.#object)) this.event('Warning', reason, message);
  }

  clearCondition(...types: readonly string[]): void {
    for (const type of types) this.#draft.setCondition(type, undefined);
  }

  /** Shows Ready=Unknown now, with all that is recorded. It costs a write, so it is for steps that may take long. */
  async progress(message: string, fields: Partial<Status> = {}): Promise<void> {
    this.#draft.setCondition('Stalled', undefined);
    this.#draft.setCondition('Reconciling', { status: 'True', reason: 'Progressing', message });
    this.#draft.setCondition('Ready', { status: 'Unknown', reason: 'Progressing', message });
    await this.persist(fields);
  }
}
