/**
 * Keeps a TenantReport in each tenant's namespace. RBAC can share only whole objects, and a source or a Grant holds
 * more than its grantees may know, so developers read this copy and get no right in other namespaces.
 */

import { TENANT_REPORT_NAME, TenantReport } from '../../api/tenant-report.ts';
import { fingerprint } from '../../base/digest.ts';
import { refOf, refTo, timestamp } from '../../base/objects.ts';
import type { Watchable } from '../../runtime/caches.ts';
import { RunContext, type RunParts } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition, Requeue } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { reportContent } from './report-content.ts';

const DIGEST = 'fairlead.dev/digest';
/** Reports are for people, so they must not compete with the deployments of the same commit. */
const CONCURRENCY = 2;
const MISSING_CRD_RETRY_MS = 30_000;
/** A report expires, since no one corrects it once its namespace has left the instance. */
const RENEWAL_MS = 20 * 60_000;
const RENEWALS_PER_LIFETIME = 3;

const reports: Watchable = { ...TenantReport, metadataOnly: true };
/** The cache may not show the last write yet. */
const lastWrite = defineMemory<{ uid?: string | undefined; digest?: string }>(() => ({}));

export function tenantReportLoops({ settings, tenancy }: Environment): LoopDefinition[] {
  const isReported = (namespace = '') =>
    tenancy.crossNamespaceRefsDisabled &&
    settings.namespaces.matches(namespace) &&
    !tenancy.adminNamespaces.matches(namespace);
  const writer: LoopDefinition = {
    type: coreKinds.Namespace,
    controller: 'fairlead',
    concurrency: CONCURRENCY,
    handles: ({ metadata }) => isReported(metadata.name) && !metadata.deletionTimestamp,
    run: writeReport,
  };
  // Once for each namespace, so that this can't fight an instance with other flags.
  const cleaned = new Set<string | undefined>();
  const remover: LoopDefinition = {
    type: reports,
    controller: 'fairlead',
    handles: ({ metadata }) => !isReported(metadata.namespace) && !cleaned.has(metadata.namespace),
    async run({ env, object }) {
      await env.kube.delete(refOf(object));
      cleaned.add(object.metadata.namespace);
      return {};
    },
  };
  return tenancy.crossNamespaceRefsDisabled ? [writer, remover] : [remover];
}

async function writeReport(parts: RunParts): Promise<Requeue> {
  const ctx = new RunContext(parts);
  const ref = refTo(TenantReport, { name: TENANT_REPORT_NAME, namespace: ctx.self.name });
  // Only its existence is observed, so that two instances that watch one namespace don't undo each other forever.
  const uid = await ctx.observations.one(reports, ref, (report) => report?.metadata.uid);
  const cache = parts.env.caches.of(reports);
  if (!cache.installed) return { afterMs: MISSING_CRD_RETRY_MS };

  const period = Math.floor(Date.now() / RENEWAL_MS);
  const expires = timestamp(new Date((period + RENEWALS_PER_LIFETIME) * RENEWAL_MS));
  const spec = { ...(await reportContent(ctx)), expires };
  const [digest, written] = [fingerprint(spec), ctx.memory(lastWrite)];
  const stored = written.uid === uid ? written.digest : cache.get(ref)?.metadata.annotations?.[DIGEST];
  if (!uid || stored !== digest) {
    const { apiVersion, kind, name, namespace } = ref;
    const report = {
      apiVersion,
      kind,
      metadata: { name, namespace, annotations: { [DIGEST]: digest } },
      spec,
    };
    const { object } = await ctx.kube.apply(report, { fieldManager: 'fairlead', force: true });
    Object.assign(written, { uid: object.metadata.uid, digest });
  }
  return { afterMs: RENEWAL_MS };
}
