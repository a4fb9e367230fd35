import { type GrantedNamespace, NamespaceGrant } from '../../../api/namespace-grant.ts';
import { sleep } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import {
  coveringGrants,
  isBelowLimit,
  type NamespaceGrantRules,
  type NamespaceRequest,
  namespaceDenied,
} from '../../../runtime/access/grants/namespace-grant.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { unlessConflict } from '../ssa/write.ts';
import { dropStaleRecords, editGrantRecords, isRecordOf, readNamespace } from './namespace-records.ts';

export const GRANT_BINDING = 'fairlead-namespace-grant';

const GRANTED_BY = 'fairlead.dev/granted-by';
const RBAC = 'rbac.authorization.k8s.io';
const MAX_BINDING_POLLS = 10;

export interface GrantRecord extends GrantedNamespace {
  grant: string;
}

function recordsAmong(names: ReadonlySet<string>) {
  return ({ metadata, status }: NamespaceGrant) => {
    const records = (status.namespaces ?? []).filter(({ name }) => names.has(name));
    return records.length > 0 ? records.map((record) => ({ ...record, grant: metadata.name })) : undefined;
  };
}

/** The records of the named namespaces that exist and were created under a NamespaceGrant. */
export async function grantedAmong(names: readonly string[], ctx: RunContext): Promise<GrantRecord[]> {
  const granted: GrantRecord[] = [];
  // The records may be stale. A change in them wakes the run.
  const records = (await unlessForbidden(ctx.observeAll(NamespaceGrant, recordsAmong(new Set(names))))) ?? [];
  for (const record of records.flat()) {
    const namespace = await readNamespace(record.name, ctx.kube);
    const wasCreatedByUs =
      record.uid !== undefined || namespace?.metadata.annotations?.[GRANTED_BY] === record.grant;
    if (wasCreatedByUs && isRecordOf(record, namespace)) granted.push(record);
  }
  return granted;
}

/** The requester that `namespace` was granted to, or else `namespace` itself. */
export async function originalRequester(namespace: string, ctx: RunContext): Promise<string> {
  const [granted] = await grantedAmong([namespace], ctx);
  return granted?.requester ?? namespace;
}

/** Creates a namespace with our own rights, if a NamespaceGrant lets the tenant ask for it. False if it exists. */
export async function createUnderGrant(manifest: KubeObject, applyCtx: ApplyContext): Promise<boolean> {
  const { ctx, target } = applyCtx;
  const { name } = manifest.metadata;
  // A tenant with objects in an admin namespace could use every other namespace's sources and Secrets.
  if (ctx.tenancy.adminNamespaces.matches(name)) {
    const message = `the namespace ${name} matches --admin-namespaces, so no NamespaceGrant covers it`;
    throw new Failure('AccessDenied', message, { fix: 'Choose another name', terminal: true });
  }
  const requester = await originalRequester(ctx.self.namespace, ctx);
  const labels = await unlessForbidden(
    ctx.observations.one(coreKinds.Namespace, { name: requester }, labelsOf),
  );
  const request = { name, requester, labels };
  const grant = await chooseGrant(request, ctx);
  const account = target.serviceAccount;
  const record = { name, requester, serviceAccount: account && `${account.namespace}/${account.name}` };

  // Reserve first: after a crash, an unrecorded namespace would look preexisting and never get its binding.
  const isReserved = await editGrantRecords(grant.name, ctx.kube, (namespaces) => {
    if (!isBelowLimit({ ...grant, namespaces }, request)) throw namespaceDenied(request, grant);
    const rival = namespaces.find(
      (other) => other.name === name && !other.uid && other.requester !== requester,
    );
    if (rival)
      throw new Failure('AccessDenied', `the namespace ${name} is being created for someone else`, {
        fix: 'Choose another name',
      });
    return [...namespaces.filter((other) => other.name !== name), record];
  });
  if (!isReserved) throw new Superseded();
  const metadata = {
    name,
    labels: grant.spec.labels,
    annotations: { ...manifest.metadata.annotations, [GRANTED_BY]: grant.name },
  };
  const created = await unlessConflict(() =>
    ctx.kube.create({ ...manifest, metadata }, { fieldManager: 'fairlead' }),
  );
  if (created) await finishGrantedNamespace({ ...record, grant: grant.name }, applyCtx);
  else
    await editGrantRecords(grant.name, ctx.kube, (namespaces) =>
      namespaces.filter((other) => other.name !== name || other.uid),
    );
  return created !== undefined;
}

/** Binds the role in a newly granted namespace, then records its UID to mark the creation as finished. */
export async function finishGrantedNamespace(
  { grant, ...record }: GrantRecord,
  { ctx, target }: ApplyContext,
): Promise<void> {
  const namespace = await readNamespace(record.name, ctx.kube);
  const clusterRole = await ctx.observe(NamespaceGrant, { name: grant }, clusterRoleOf);
  const [accountNamespace, account] = record.serviceAccount?.split('/') ?? [];
  if (clusterRole && account) {
    const binding = {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { name: GRANT_BINDING, namespace: record.name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: clusterRole },
      subjects: [{ kind: 'ServiceAccount', name: account, namespace: accountNamespace }],
    };
    await ctx.kube.apply(binding, { fieldManager: 'fairlead', force: true });
  }
  const finished = { ...record, uid: namespace?.metadata.uid };
  await editGrantRecords(grant, ctx.kube, (records) => [
    ...records.filter(({ name }) => name !== record.name),
    finished,
  ]);
  // The API server takes a moment to honour a new binding. If it takes longer, the apply fails and is retried.
  const sample = { apiVersion: 'v1', kind: 'ConfigMap', namespace: record.name };
  for (let poll = 0; clusterRole && poll < MAX_BINDING_POLLS; poll++) {
    if (await canI(target.kube, 'get', sample)) return;
    await sleep(50, ctx.signal);
  }
}

async function chooseGrant(request: NamespaceRequest, ctx: RunContext): Promise<NamespaceGrantRules> {
  const covering = (await unlessForbidden(ctx.observeAll(NamespaceGrant, rulesCovering(request)))) ?? [];
  const grant = covering.find((candidate) => isBelowLimit(candidate, request));
  if (grant) return grant;
  // Dropping a stale record frees room under the limit, and wakes this object.
  for (const { name, namespaces } of covering) {
    const created = namespaces.filter(({ uid }) => uid);
    await dropStaleRecords(name, created, ctx.kube);
  }
  throw namespaceDenied(request, covering[0]);
}

function rulesCovering(request: NamespaceRequest) {
  return ({ metadata, spec, status }: NamespaceGrant): NamespaceGrantRules | undefined => {
    const namespaces = (status.namespaces ?? []).filter(({ requester }) => requester === request.requester);
    return metadata.deletionTimestamp
      ? undefined
      : coveringGrants([{ name: metadata.name, spec, namespaces }], request)[0];
  };
}

function labelsOf(namespace: KubeObject | undefined) {
  return namespace?.metadata.labels;
}

function clusterRoleOf(grant: NamespaceGrant | undefined) {
  return grant?.spec.clusterRole;
}
