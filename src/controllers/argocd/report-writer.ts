/** Keeps the ApplicationReports in the cluster. Updates never wait for that, and go on where it fails. */
import { Application } from '../../api/application.ts';
import { ApplicationReport, isReportOf, type ReportStatus } from '../../api/application-report.ts';
import { holdsLastingRequest, requestsOn } from '../../api/application-requests.ts';
import { backoffMs, Semaphore, sleep } from '../../base/concurrency.ts';
import { messageOf, unlessRejected } from '../../base/failure.ts';
import { type KubeObject, keyOf, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus, UnknownKindError, unlessForbidden } from '../../clients/kube/errors.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { RunContext } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { FIELD_MANAGER, watchedApplications } from './watched-applications.ts';

/** Reports are for people, so they must not compete with the updates for the API server. */
const CONCURRENCY = 4;
const MAX_RETRIES = 5;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
const NO_REPORTS =
  'No ApplicationReports are written, so faults show only in events. Run "fairlead install" again, which adds their CRD and the rights to them, and check any quota or admission policy on them';

interface PendingWrite extends Pick<RunContext, 'kube' | 'log' | 'object'> {
  status: ReportStatus | undefined;
}

export class ReportWriter {
  /** By `namespace/name`. An entry stays until it is written, so that one report's writes keep their order. */
  readonly #pending = new Map<string, PendingWrite>();
  readonly #cache: Cache;
  readonly #writes = new Semaphore(CONCURRENCY);
  #hasWarned = false;

  constructor(cache: Cache) {
    this.#cache = cache;
  }

  /** The report under the Application's name, and the requests on it. A change in those wakes the Application. */
  async read(ctx: RunContext): Promise<{ report: KubeObject | undefined; requests: Record<string, string> }> {
    const view = requestsView(ctx.object);
    const requests = await unlessForbidden(ctx.observations.one(ApplicationReport, ctx.self, view));
    return { report: this.#cache.get(ctx.self), requests: requests ?? {} };
  }

  /** Returns at once, and replaces a write that is still waiting. Without a status, it removes the report. */
  write({ kube, log, object }: RunContext, status: ReportStatus | undefined): void {
    const key = keyOf(object.metadata);
    const [isWriting, stored] = [this.#pending.has(key), this.#cache.get(object.metadata)];
    const isStored = stored ? isReportOf(stored, object) && status && !statusPatch(stored, status) : !status;
    if (isStored && !isWriting) return;
    this.#pending.set(key, { kube, log, object, status });
    if (!isWriting) void this.#drain(key);
  }

  async #drain(key: string): Promise<void> {
    for (let failures = 0; ; ) {
      const done = await this.#writes.run(() => this.#attempt(key, failures >= MAX_RETRIES));
      if (!done) await sleep(backoffMs(failures++, FIRST_RETRY_MS, MAX_RETRY_MS));
      else if (this.#pending.get(key) === done) return void this.#pending.delete(key);
    }
  }

  /** The write that it is done with, or undefined to try again. After the last try, the next check does that. */
  async #attempt(key: string, isLast: boolean): Promise<PendingWrite | undefined> {
    const write = this.#pending.get(key) as PendingWrite;
    try {
      await this.#store(write);
      this.#hasWarned = false;
    } catch (error) {
      const fields = { error: messageOf(error) };
      if (error instanceof UnknownKindError || hasStatus(error, 403)) {
        if (!this.#hasWarned) write.log.warn(fields, NO_REPORTS);
        this.#hasWarned = true;
      } else if (!write.kube.signal.aborted) {
        if (!isLast) return undefined;
        write.log.warn(fields, 'The ApplicationReport was not written');
      }
    }
    return write;
  }

  async #store({ kube, object, status }: PendingWrite): Promise<void> {
    let report = this.#cache.get(object.metadata);
    const isWanted = (one: KubeObject) => isReportOf(one, object) && (status || holdsLastingRequest(one));
    if (report && !isWanted(report)) {
      await remove(kube, report);
      report = undefined;
    }
    report ??= status && (await create(kube, object));
    if (!report) return;
    if (!isReportOf(report, object))
      throw new Error('an earlier Application still has a report of this name');
    const options = { subresource: 'status', fieldManager: FIELD_MANAGER };
    const written = await guardedPatch(kube, report, (latest) => statusPatch(latest, status ?? {}), options);
    if (written) this.#cache.offer(written);
  }
}

/** Not a closure inside the run, because the view outlives the run and would keep it in memory. */
function requestsView(application: KubeObject) {
  return (report: KubeObject | undefined) => requestsOn(report, application);
}

function statusPatch(report: KubeObject, status: ReportStatus) {
  const patch = mergePatchOf(report.status ?? {}, status);
  return patch === undefined ? undefined : { status: patch };
}

/** It has none of the Application's labels, or a parent would take it for its own. Its owner's deletion never waits for it. */
function create(kube: KubeClient, application: KubeObject): Promise<KubeObject | undefined> {
  const { name, namespace, uid = '' } = application.metadata;
  const { apiVersion, kind } = ApplicationReport;
  const ownerReferences = [{ ...refTo(Application, { name }), uid }];
  const report = { apiVersion, kind, metadata: { name, namespace, ownerReferences } };
  return kube
    .create(report, { fieldManager: FIELD_MANAGER })
    .catch((error: unknown) => (hasStatus(error, 409) ? kube.get(refOf(report)) : Promise.reject(error)));
}

/** It leaves a report that has changed meanwhile, which may hold a new request. */
async function remove(kube: KubeClient, report: KubeObject): Promise<void> {
  const { uid, resourceVersion } = report.metadata;
  await kube.delete(refOf(report), { preconditions: { uid, resourceVersion } });
}

/** Removes a report whose Application is gone. The garbage collector doesn't after `--cascade=orphan`. */
export const orphanedReportsLoop: LoopDefinition = {
  type: ApplicationReport,
  controller: FIELD_MANAGER,
  concurrency: CONCURRENCY,
  unsharded: true,
  optional: true,
  // A report's state is in the metrics of its Application.
  stateOf: () => undefined,
  trigger: ({ metadata }) => [metadata.uid, metadata.ownerReferences],
  async run({ env, object, observations }) {
    const isOwned = ownerView(object);
    if (await observations.one(watchedApplications, object.metadata, isOwned)) return {};
    // Another shard may have seen a new Application first.
    if (isOwned(await env.kube.get(refTo(Application, object.metadata), { metadataOnly: true }))) return {};
    const preconditions = { uid: object.metadata.uid };
    await unlessRejected(env.kube.delete(refOf(object), { preconditions }), (error) => hasStatus(error, 409));
    return {};
  },
};

function ownerView({ apiVersion, kind, metadata }: KubeObject) {
  const report = { apiVersion, kind, metadata };
  return (application: KubeObject | undefined) =>
    application !== undefined && isReportOf(report, application);
}
