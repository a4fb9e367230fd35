import { type GrantedNamespace, NamespaceGrant } from '../../../api/namespace-grant.ts';
import { sleep } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import {
  coveringGrants,
  hasRoom,
  type NamespaceRequest,
  type NamespaceRules,
  namespaceRefusal,
} from '../../../runtime/access/namespace-grants.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import type { ApplyContext } from '../applied-state.ts';
import { may } from '../rights.ts';
import { unlessConflict } from '../ssa/write.ts';
import { dropGone, editRecords, isRecordOf, readNamespace } from './namespace-records.ts';

export const GRANT_BINDING = 'fairlead-namespace-grant';

const GRANTED_BY = 'fairlead.dev/granted-by';
const RBAC = 'rbac.authorization.k8s.io';
const BINDING_GLANCES = 10;

export interface Granted extends GrantedNamespace {
  grant: string;
}

/** The records of these names, some of which may be about namespaces that are gone. A change in them wakes the run. */
async function recordsOf(names: ReadonlySet<string>, ctx: RunContext): Promise<Granted[]> {
  return ((await unlessForbidden(ctx.observeAll(NamespaceGrant, recordsAmong(names)))) ?? []).flat();
}

function recordsAmong(names: ReadonlySet<string>) {
  return ({ metadata, status }: NamespaceGrant) => {
    const records = (status.namespaces ?? []).filter(({ name }) => names.has(name));
    return records.length > 0 ? records.map((record) => ({ ...record, grant: metadata.name })) : undefined;
  };
}

/** Those of these namespaces that exist and were made under a NamespaceGrant. */
export async function grantedAmong(names: readonly string[], ctx: RunContext): Promise<Granted[]> {
  const granted: Granted[] = [];
  for (const record of await recordsOf(new Set(names), ctx)) {
    const namespace = await readNamespace(record.name, ctx.kube);
    const isOurMaking =
      record.uid !== undefined || namespace?.metadata.annotations?.[GRANTED_BY] === record.grant;
    if (isOurMaking && isRecordOf(record, namespace)) granted.push(record);
  }
  return granted;
}

/** For whom an object in `namespace` acts. */
export async function firstRequester(namespace: string, ctx: RunContext): Promise<string> {
  const [granted] = await grantedAmong([namespace], ctx);
  return granted?.requester ?? namespace;
}

/** Creates a namespace with our own rights, if a NamespaceGrant lets the tenant ask for it. False if it exists. */
export async function createUnderGrant(manifest: KubeObject, acting: ApplyContext): Promise<boolean> {
  const { ctx, target } = acting;
  const { name } = manifest.metadata;
  if (ctx.tenancy.adminNamespaces.matches(name)) throw adminNamespaceRefusal(name);
  const requester = await firstRequester(ctx.self.namespace, ctx);
  const labels = await unlessForbidden(
    ctx.observations.one(coreKinds.Namespace, { name: requester }, labelsOf),
  );
  const request = { name, requester, labels };
  const grant = await chooseGrant(request, ctx);
  const account = target.serviceAccount;
  const record = { name, requester, serviceAccount: account && `${account.namespace}/${account.name}` };

  // Reserved first: after a crash the namespace must not be one that merely exists, which is never bound.
  const isReserved = await editRecords(grant.name, ctx.kube, (namespaces) => {
    if (!hasRoom({ ...grant, namespaces }, request)) throw namespaceRefusal(request, grant);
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
  if (created) await complete({ ...record, grant: grant.name }, acting);
  else
    await editRecords(grant.name, ctx.kube, (namespaces) =>
      namespaces.filter((other) => other.name !== name || other.uid),
    );
  return created !== undefined;
}

/** Whoever ran objects in it could use every other namespace's sources and Secrets. */
function adminNamespaceRefusal(name: string): Failure {
  return new Failure(
    'AccessDenied',
    `the namespace ${name} matches --admin-namespaces, so no NamespaceGrant covers it`,
    {
      fix: 'Choose another name',
      terminal: true,
    },
  );
}

/** Binds the role in a namespace that was just made under a grant, and records its UID, which closes the matter. */
export async function complete({ grant, ...record }: Granted, { ctx, target }: ApplyContext): Promise<void> {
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
  const closed = { ...record, uid: namespace?.metadata.uid };
  await editRecords(grant, ctx.kube, (records) => [
    ...records.filter(({ name }) => name !== record.name),
    closed,
  ]);
  // The API server takes a moment to honour a new binding. If it takes longer, the apply fails and is retried.
  const sample = { apiVersion: 'v1', kind: 'ConfigMap', namespace: record.name };
  for (
    let glance = 0;
    clusterRole && glance < BINDING_GLANCES && !(await may(target.kube, 'get', sample));
    glance++
  ) {
    await sleep(50, ctx.signal);
  }
}

async function chooseGrant(request: NamespaceRequest, ctx: RunContext): Promise<NamespaceRules> {
  const covering = (await unlessForbidden(ctx.observeAll(NamespaceGrant, rulesCovering(request)))) ?? [];
  const grant = covering.find((candidate) => hasRoom(candidate, request));
  if (grant) return grant;
  // Dropping the record of a namespace that is gone wakes this run, with room.
  for (const { name, namespaces } of covering)
    await dropGone(
      name,
      namespaces.filter(({ uid }) => uid),
      ctx.kube,
    );
  throw namespaceRefusal(request, covering[0]);
}

function rulesCovering(request: NamespaceRequest) {
  return ({ metadata, spec, status }: NamespaceGrant): NamespaceRules | undefined => {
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
