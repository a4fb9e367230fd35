import type { Kind } from '../api/define-kind.ts';
import { Failure } from '../base/failure.ts';
import { isRecord } from '../base/json.ts';
import type { KubeError } from '../clients/kube/errors.ts';
import { defineMemory } from './memory.ts';
import type { Outcome } from './outcome.ts';
import { pendingRequest, type ReconcileContext } from './reconcile-context.ts';
import { failureReport, outcomeReport, type Report } from './report.ts';
import { FIX_SUGGESTED, GRANT_SUGGESTED, type StatusDraft } from './status.ts';
import type { Suspension } from './suspension.ts';

const lastFailure = defineMemory<{ revision?: string }>(() => ({}));

/** Writes how a run ended to the object's status, with the fields that the run recorded, and sends its event. */
export class Reporter<Spec, Status> {
  readonly #kind: Kind<Spec, Status>;
  readonly #ctx: ReconcileContext<Status>;
  readonly #draft: StatusDraft;

  constructor(kind: Kind<Spec, Status>, ctx: ReconcileContext<Status>, draft: StatusDraft) {
    this.#kind = kind;
    this.#ctx = ctx;
    this.#draft = draft;
  }

  async outcome(outcome: Outcome): Promise<void> {
    const report = outcomeReport(outcome, this.#ctx);
    if (report) return this.#write(report);
    this.#setConditions({});
    await this.#draft.write();
  }

  failure(failure: Failure): Promise<void> {
    return this.#write(failureReport(failure, this.#ctx));
  }

  /**
   * Reports that the API server refused the status, without this run's fields, which may have caused that.
   * Returns the Failure, or throws it if it can't be stored either.
   */
  async refusal(error: KubeError): Promise<Failure> {
    const fix =
      error.status === 429 || error.status >= 500
        ? 'If this lasts, check the health of the API server. If the status is too large, split the object'
        : "Check Fairlead's right to patch it, and that the CRDs are current. If it is too large, split the object";
    const message = `the API server refused the status: ${this.#ctx.describe(error)}`;
    const failure = new Failure('StatusNotStored', message, { fix });
    this.#draft.discard();
    await this.failure(failure).catch(() => Promise.reject(failure));
    return failure;
  }

  async suspension({ observed, restated, acknowledgesRequest }: Suspension): Promise<void> {
    if (observed) this.#observeGeneration();
    if (acknowledgesRequest) this.#acknowledgeRequest();
    for (const type of restated) this.#draft.restateCondition(type);
    await this.#draft.write();
  }

  async #write(report: Report): Promise<void> {
    const { ready, observed, event } = report;
    this.#setConditions(report);
    this.#acknowledgeRequest();
    if (observed) this.#observeGeneration();
    const readyChanged = this.#draft.conditionChanged('Ready', this.#ctx.object);
    if (!(await this.#draft.write()) || !event) return;
    const { summary, reason = ready.reason } = event;
    if (event.type === 'Warning') {
      const repeat = !this.#failsAtAnotherRevision() && !readyChanged;
      this.#ctx.event(event.type, reason, event.message, {}, { repeat, summary });
    } else if (readyChanged) this.#ctx.event(event.type, reason, event.message, {}, { summary });
  }

  #setConditions({ ready, stalled, reconciling, fixSuggested, grantSuggested }: Partial<Report>): void {
    this.#draft.setCondition('Ready', ready);
    this.#draft.setCondition('Stalled', stalled);
    this.#draft.setCondition('Reconciling', reconciling);
    this.#draft.setCondition(FIX_SUGGESTED, fixSuggested);
    this.#draft.setCondition(GRANT_SUGGESTED, grantSuggested);
  }

  /** A new commit that fails with the same message needs its own event, or it gets no commit status. */
  #failsAtAnotherRevision(): boolean {
    const last = this.#ctx.memory(lastFailure);
    const before = last.revision;
    last.revision = this.#ctx.eventMetadata.revision;
    return before !== undefined && before !== last.revision;
  }

  #observeGeneration(): void {
    this.#setIfSupported('observedGeneration', this.#ctx.object.metadata.generation);
  }

  #acknowledgeRequest(): void {
    this.#setIfSupported('lastHandledReconcileAt', pendingRequest(this.#ctx.object));
  }

  /** Not every kind's status has these fields. A field that the server drops would be written in every run. */
  #setIfSupported(field: string, value: string | number | undefined): void {
    if (value === undefined) return;
    const { data } = this.#kind.status.safeParse({ [field]: value });
    if (isRecord(data) && field in data) this.#draft.set({ [field]: value });
  }
}
