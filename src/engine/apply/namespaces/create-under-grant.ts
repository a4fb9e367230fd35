/** Creates a namespace with Fairlead's own rights, for a tenant that a NamespaceGrant lets ask for it. */

import { FINALIZER } from '../../../api/annotations.ts';
import { type CopyEntry, NamespaceGrant } from '../../../api/namespace-grant.ts';
import { sleep } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { decideNamespace } from '../../../runtime/access/grants/decide-namespace.ts';
import {
  cachedNamespaces,
  factsOf,
  GRANTED_BY,
  type GrantRecord,
  observeRecords,
} from '../../../runtime/access/grants/granted-namespace.ts';
import {
  isFull,
  limitingGrant,
  type NamespaceGrantRules,
  type NamespaceRequest,
  namespaceGrantRulesOf,
  type Requester,
} from '../../../runtime/access/grants/namespace-grant.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { unlessConflict } from '../ssa/write.ts';
import { wantedBindings } from './bindings.ts';
import { copiedKinds, originalsOf, readOriginal, usableOriginal } from './copies.ts';
import {
  accountHomeOf,
  accountNamespaceOf,
  liveNamespaces,
  originalRequester,
  uidOf,
} from './granted-namespaces.ts';
import { AS_FAIRLEAD } from './managed-objects.ts';
import { dropStaleRecords, editGrantRecords, readNamespace } from './namespace-records.ts';
import { provision, revoke } from './provision.ts';

const MAX_BINDING_POLLS = 10;

/** False if the namespace exists. */
export async function createUnderGrant(manifest: KubeObject, applyCtx: ApplyContext): Promise<boolean> {
  const { ctx, target } = applyCtx;
  const { name } = manifest.metadata;
  const request = await requestFor(name, ctx);
  const { requester } = request;
  const grants =
    (await unlessForbidden(ctx.observations.all(NamespaceGrant, undefined, rulesFor(requester)))) ?? [];
  const grant = await chooseGrant(request, grants, ctx);
  const account = target.serviceAccount;
  const serviceAccount = account && `${account.namespace}/${account.name}`;
  const record = { name, requester: requester.name, requesterUid: requester.uid, serviceAccount };
  await checkCanProvision({ record, grant }, ctx);

  // Reserve first: after a crash, an unrecorded namespace would look preexisting and never get its binding.
  await reserve({ record, grant }, request, grants, ctx);
  const annotations = { ...manifest.metadata.annotations, [GRANTED_BY]: grant.name };
  const metadata = { name, labels: grant.spec.labels, annotations };
  const created = await unlessConflict(() => ctx.kube.create({ ...manifest, metadata }, AS_FAIRLEAD));
  if (created) await finishGrantedNamespace({ record, grant }, requester, applyCtx);
  else await dropReservation({ record, grant }, ctx);
  return created !== undefined;
}

/** Makes the copies, then the bindings, and then records the UID to mark the creation as finished. */
export async function finishGrantedNamespace(
  granted: GrantRecord,
  requester: Requester,
  { ctx, target }: ApplyContext,
): Promise<void> {
  const { record, grant } = granted;
  const namespace = await readNamespace(record.name, ctx.kube);
  const records = await observeRecords([accountNamespaceOf(record)], ctx.observations);
  const accountHome = await accountHomeOf(granted, requester, records, liveNamespaces(ctx));
  const bindings = wantedBindings(granted, requester, accountHome);
  const options = {
    kube: ctx.kube,
    readOriginal: (entry: CopyEntry) => observeOriginal(entry, grant.name, ctx),
  };
  const [failure] = await provision(granted, bindings, options);
  if (failure) throw failure;
  const finished = { ...record, uid: namespace?.metadata.uid, requesterUid: requester.uid };
  const isRecorded = await editGrantRecords(grant.name, ctx.kube, (all) => [
    ...all.filter(({ name }) => name !== record.name),
    finished,
  ]);
  if (!isRecorded) {
    // The grant was deleted meanwhile, and its finalizer may have run before these writes.
    await revoke(record.name, ctx.kube);
    throw new Superseded();
  }
  // The API server takes a moment to honour a new binding. If it takes longer, the apply fails and is retried.
  const sample = { apiVersion: 'v1', kind: 'ConfigMap', namespace: record.name };
  for (let poll = 0; bindings.length > 0 && poll < MAX_BINDING_POLLS; poll++) {
    if (await canI(target.kube, 'get', sample)) return;
    await sleep(50, ctx.signal);
  }
}

async function requestFor(name: string, ctx: RunContext): Promise<NamespaceRequest> {
  // A tenant with objects in an admin namespace could use every other namespace's sources and Secrets.
  if (ctx.tenancy.adminNamespaces.matches(name)) {
    const message = `the namespace ${name} matches --admin-namespaces, so no NamespaceGrant covers it`;
    throw new Failure('AccessDenied', message, { fix: 'Choose another name', terminal: true });
  }
  const requester = await originalRequester(ctx.self.namespace, ctx);
  if (!requester) {
    const message = `the namespace ${ctx.self.namespace} may not create the namespace ${name}: the namespace that it was created for has been deleted`;
    throw new Failure('AccessDenied', message, {
      fix: 'Ask an administrator to hand it over',
      terminal: true,
    });
  }
  // A change of its labels wakes the run.
  await cachedNamespaces(ctx.observations)(requester.name);
  const namesakes =
    (await unlessForbidden(ctx.observations.all(coreKinds.Namespace, undefined, partOf(name)))) ?? [];
  const records = await observeRecords(
    namesakes.map((other) => other.name),
    ctx.observations,
  );
  const others = namesakes.filter((other) => other.name !== requester.name && !records.has(other.name));
  return { name, requester, others };
}

async function chooseGrant(
  request: NamespaceRequest,
  grants: readonly NamespaceGrantRules[],
  ctx: RunContext,
): Promise<NamespaceGrantRules> {
  const decision = decideNamespace(request, grants);
  if (!(decision instanceof Failure)) return decision;
  // Dropping a stale record frees room under the limit, and wakes this object.
  for (const { name, namespaces } of grants.filter((grant) => limitingGrant(grant, grants, request))) {
    const created = namespaces.filter(({ uid }) => uid);
    await dropStaleRecords(name, created, ctx.kube);
  }
  throw decision;
}

/** Fails before anything is created, so that no namespace is left without its quota or NetworkPolicy. */
async function checkCanProvision(granted: GrantRecord, ctx: RunContext): Promise<void> {
  const { name, spec } = granted.grant;
  const needsUpkeep = Boolean(spec.copy?.length || spec.subjects?.length);
  // This instance doesn't reconcile NamespaceGrants. The finalizer shows that another one does.
  if (
    needsUpkeep &&
    ctx.settings.namespaces.exactNames &&
    !(await ctx.observe(NamespaceGrant, { name }, isKeptUp))
  ) {
    throw new Failure(
      'CopyFailed',
      `NamespaceGrant/${name} has copy or subjects, and no instance keeps them up to date`,
      {
        fix: 'Ask an administrator to run an instance whose --watch-namespaces is not a plain list of names',
      },
    );
  }
  for (const entry of originalsOf(granted)) {
    const original = usableOriginal(await observeOriginal(entry, name, ctx), entry, name);
    if (original instanceof Failure) throw original;
  }
}

async function observeOriginal(entry: CopyEntry, grant: string, ctx: RunContext) {
  await unlessForbidden(ctx.observations.one(copiedKinds[entry.kind], entry, uidOf));
  return readOriginal(entry, grant, ctx.kube);
}

/** Ends the run if the caches were behind, as when another request has just taken the last place. */
async function reserve(
  granted: GrantRecord,
  request: NamespaceRequest,
  grants: readonly NamespaceGrantRules[],
  ctx: RunContext,
): Promise<void> {
  const { record, grant } = granted;
  const isReservation = (other: GrantRecord['record']) => other.name === record.name && !other.uid;
  const isReserved = await editGrantRecords(grant.name, ctx.kube, (namespaces) => {
    if (isFull({ ...grant, namespaces }, grants, request)) throw new Superseded();
    if (namespaces.some((other) => isReservation(other) && other.requester !== record.requester)) {
      throw new Failure('AccessDenied', `the namespace ${record.name} is being created for someone else`, {
        fix: 'Choose another name',
      });
    }
    return [...namespaces.filter((other) => !isReservation(other)), record];
  });
  if (!isReserved) throw new Superseded();
  if (grants.every(({ countsTowards }) => countsTowards.length === 0)) return;
  // No write spans two grants. Of two requests that race, at least one sees the other's reservation here.
  const latest = (await ctx.kube.list(NamespaceGrant)).flatMap(
    (object) => namespaceGrantRulesOf(object) ?? [],
  );
  if (!limitingGrant(grant, latest, request)) return;
  await dropReservation(granted, ctx);
  throw new Superseded();
}

async function dropReservation({ record, grant }: GrantRecord, ctx: RunContext): Promise<void> {
  await editGrantRecords(grant.name, ctx.kube, (namespaces) =>
    namespaces.filter((other) => other.name !== record.name || other.uid),
  );
}

function rulesFor({ name }: Requester) {
  return (object: KubeObject): NamespaceGrantRules | undefined => {
    const grant = namespaceGrantRulesOf(object);
    return grant && { ...grant, namespaces: grant.namespaces.filter(({ requester }) => requester === name) };
  };
}

function partOf(name: string) {
  return (namespace: KubeObject) =>
    name !== namespace.metadata.name && name.includes(namespace.metadata.name)
      ? factsOf(namespace)
      : undefined;
}

function isKeptUp(grant: NamespaceGrant | undefined): boolean {
  return grant?.metadata.finalizers?.includes(FINALIZER) ?? false;
}
