/** Keeps the ApplicationReports in the cluster. Updates never wait for that, and go on where it fails. */
import { ownAnnotationsOf } from '../../api/annotations.ts';
import { Application } from '../../api/application.ts';
import { ApplicationReport, isReportOf, type ReportStatus } from '../../api/application-report.ts';
import { requestsOn } from '../../api/application-requests.ts';
import { Semaphore } from '../../base/concurrency.ts';
import { messageOf, unlessRejected } from '../../base/failure.ts';
import { type KubeObject, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus, UnknownKindError, unlessForbidden } from '../../clients/kube/errors.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { RunContext } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { FIELD_MANAGER, watchedApplications } from './watched-applications.ts';

/** Reports are for people, so they must not compete with the updates for the API server. */
const CONCURRENCY = 4;
const NO_REPORTS =
  'No ApplicationReports are written, so faults show only in events. Run "fairlead install" again, which adds their CRD and the rights to them';

export class ReportWriter {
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

  /** Without a status, it removes the report. False if that failed, and another try may help. */
  async write(ctx: RunContext, status: ReportStatus | undefined): Promise<boolean> {
    const stored = this.#cache.get(ctx.self);
    if (stored ? isReportOf(stored, ctx.object) && status && !statusPatch(stored, status) : !status)
      return true;
    try {
      // A change that is waiting goes first, and its run writes the report.
      await ctx.idle(() => this.#writes.run(() => this.#store(ctx, status), ctx.superseded));
      this.#hasWarned = false;
      return true;
    } catch (error) {
      if (ctx.superseded.aborted || ctx.signal.aborted) return true;
      const isUnavailable = error instanceof UnknownKindError || hasStatus(error, 403);
      if (!isUnavailable) ctx.log.warn({ error: messageOf(error) }, 'The ApplicationReport was not written');
      else if (!this.#hasWarned) ctx.log.warn({ error: messageOf(error) }, NO_REPORTS);
      this.#hasWarned ||= isUnavailable;
      return isUnavailable;
    }
  }

  async #store({ kube, object }: RunContext, status: ReportStatus | undefined): Promise<void> {
    let report = this.#cache.get(object.metadata);
    // A suspension outlasts a time in which the Application isn't followed.
    const isWanted = (one: KubeObject) =>
      isReportOf(one, object) && (status || Object.keys(ownAnnotationsOf(one)).length > 0);
    if (report && !isWanted(report)) {
      await remove(kube, report);
      report = undefined;
    }
    report ??= status && (await create(kube, object));
    if (!report || !isReportOf(report, object)) return;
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
