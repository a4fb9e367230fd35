import { GitRepository } from '../../../api/git-repository.ts';
import { Grant } from '../../../api/grant.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { FileRights, pathsIn } from '../../../engine/images/fields/file-rights.ts';
import type { PolicyName } from '../../../engine/images/fields/policy-claims.ts';
import {
  decideSteering,
  type SteeringCheck,
  type SteeringRequest,
} from '../../../engine/images/fields/steering.ts';
import { finalPushOf } from '../../../engine/writeback/destinations.ts';
import { liveReads, type Reads } from '../../../runtime/access/cached-access.ts';
import { type GrantRules, grantRulesOf, grantsTo } from '../../../runtime/access/grants/grant.ts';
import { observeOwnerships } from '../../../runtime/access/grants/granted-namespace.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { AutomationRepository } from './git-repository.ts';

/** It outlives the Grants, so that deleting the last of them doesn't open every file to every followed policy. */
const CONFINED = 'PoliciesConfined';

/** The steering decisions of one plan. */
export interface PlanSteering {
  check: SteeringCheck;
  /** Ends the run unless the API server's present Grants still allow whatever steered these files. */
  confirm(files: readonly string[]): Promise<void>;
}

/** A change in the Grants wakes the automation. */
export async function observeSteering(
  repository: AutomationRepository,
  policies: readonly PolicyName[],
  ctx: ReconcileContext,
): Promise<PlanSteering> {
  const rights = await readFileRights(ctx.observations, repository, policies, ctx);
  if (!ctx.tenancy.crossNamespaceRefsDisabled) ctx.clearCondition(CONFINED);
  else if (rights.isDivided)
    ctx.condition(
      CONFINED,
      'True',
      'PathsGranted',
      "a tenant's policies set values only in the files that Grants give it",
    );
  const allowed: SteeringRequest[] = [];
  return {
    check(request) {
      const refusal = decideSteering(request, rights);
      if (!refusal) allowed.push(request);
      return refusal;
    },
    async confirm(files) {
      const changed = new Set(files);
      // A symlink's target may be a folder.
      const used = allowed.filter(({ file, policy }) => !policy || changed.has(file));
      const steered = used.flatMap(({ policy }) => policy ?? []);
      const live = await readFileRights(liveReads(ctx.kube), repository, steered, ctx);
      if (used.some((request) => decideSteering(request, live))) throw new Superseded();
    },
  };
}

async function readFileRights(
  reads: Reads,
  { source, target }: AutomationRepository,
  policies: readonly PolicyName[],
  ctx: RunContext,
): Promise<FileRights> {
  const grantsIn = async (namespace: string, kind: string) =>
    (await unlessForbidden(reads.all(Grant, namespace, grantView(kind)))) ?? [];
  const onSource = ctx.tenancy.crossNamespaceRefsDisabled
    ? await grantsIn(source.namespace, GitRepository.kind)
    : [];
  const grants = new Map([[source.namespace, onSource]]);
  // A policy's Grants matter only for files that a tenant owns.
  if (onSource.some(({ spec }) => pathsIn(spec, source.name).length > 0)) {
    for (const { namespace } of policies)
      if (!grants.has(namespace)) grants.set(namespace, await grantsIn(namespace, ImagePolicy.kind));
  }
  const grantees =
    onSource.length > 0
      ? await unlessForbidden(reads.all(coreKinds.Namespace, undefined, granteeView(onSource)))
      : [];
  const labels = new Map(grantees?.map(({ name, labels }) => [name, labels]));
  const owners = await observeOwnerships(
    onSource.length > 0 ? [...labels.keys(), ...grants.keys()] : [],
    reads,
  );
  return new FileRights({
    settings: ctx.tenancy,
    reader: {
      grantsIn: (namespace) => grants.get(namespace) ?? [],
      labelsOf: (namespace) => labels.get(namespace),
      accessFromOf: () => undefined,
      ownershipOf: (namespace) => owners.get(namespace),
    },
    // An instance with only Roles can't list namespaces.
    namespaces: grantees ? [...labels.keys()] : [ctx.self.namespace, ...grants.keys()],
    source,
    pusher: ctx.self.namespace,
    push: finalPushOf(target),
    pushBranch: target.branch,
    wasDivided: storedCondition(ctx.object, CONFINED) !== undefined,
  });
}

// These views outlive the run, so they are no closures inside it.

function grantView(shared: string) {
  return (object: KubeObject) => {
    const grant = grantRulesOf(object);
    return grant?.spec.resources.some(({ kind }) => kind === shared) ? grant : undefined;
  };
}

function granteeView(grants: readonly GrantRules[]) {
  return ({ metadata: { name, labels } }: KubeObject) =>
    grants.some(({ spec }) => grantsTo(spec, name, labels)) ? { name, labels } : undefined;
}
