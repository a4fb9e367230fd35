import { REQUESTED_AT } from '../api/annotations.ts';
import type { Condition } from '../api/conditions.ts';
import { valueAt } from '../base/json.ts';
import type { KubeObject } from '../base/objects.ts';
import { RunContext, type RunParts, Superseded } from './context.ts';
import { FIX_SUGGESTED, GRANT_SUGGESTED, type StatusDraft } from './status.ts';

/** The `requestedAt` annotation, if it hasn't been handled yet. */
export function pendingRequest(object: KubeObject): string | undefined {
  const requestedAt = object.metadata.annotations?.[REQUESTED_AT];
  return requestedAt === valueAt(object, 'status', 'lastHandledReconcileAt') ? undefined : requestedAt;
}

/** A run that owns its object's status. Recorded fields are written when the run ends, even on failure. */
export class ReconcileContext<Status = unknown> extends RunContext {
  /** The `requestedAt` annotation triggered this run, so caches of remote state should be bypassed. */
  readonly requested: boolean;
  /** What Reconciling says if the run ends with work left. Default: ProgressingWithRetry, and Ready's message. */
  unfinished: Partial<Pick<Condition, 'reason' | 'message'>> = {};
  /** The Grants for refusals that don't fail the run, such as a marker's. The runtime stores them when it ends. */
  readonly suggestedGrants: KubeObject[] = [];
  readonly #draft: StatusDraft;

  constructor(parts: RunParts, draft: StatusDraft) {
    super(parts);
    this.requested = pendingRequest(parts.object) !== undefined;
    this.#draft = draft;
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
   * Sets a condition other than the runtime's Ready, Reconciling and Stalled. It stays until cleared.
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
      status === 'True' && !warn && !type.endsWith('Failed')
        ? this.redactInfo(message)
        : this.describe(message);
    this.#draft.setCondition(type, { status, reason, message: clean });
    if (warn && this.#draft.conditionChanged(type, this.object)) this.event('Warning', reason, message);
  }

  clearCondition(...types: readonly string[]): void {
    for (const type of types) this.#draft.setCondition(type, undefined);
  }

  /** Writes Ready=Unknown and the recorded fields now. It costs a write, so use it only before slow steps. */
  async progress(message: string, fields: Partial<Status> = {}): Promise<void> {
    this.clearCondition('Stalled', FIX_SUGGESTED, GRANT_SUGGESTED);
    this.#draft.setCondition('Reconciling', { status: 'True', reason: 'Progressing', message });
    this.#draft.setCondition('Ready', { status: 'Unknown', reason: 'Progressing', message });
    await this.persist(fields);
  }
}
