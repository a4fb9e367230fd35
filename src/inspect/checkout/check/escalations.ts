import { AppProject } from '../../../api/application.ts';
import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { Grant } from '../../../api/grant.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { Failure } from '../../../base/failure.ts';
import { groupOf, isDnsSubdomain, type KubeObject, keyOf } from '../../../base/objects.ts';
import { APPLIED_WITH_MORE_RIGHTS, describeEscalation } from '../../../engine/tenancy/escalation-words.ts';
import { findEscalations, indexCluster, isPushRule } from '../../../engine/tenancy/escalations.ts';
import { StepBudget } from '../../../engine/tenancy/step-budget.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { BOOTSTRAP_SOURCE } from '../walk/sources.ts';
import type { FindingCollector } from './findings.ts';

/** For each Grant. A Grant for a whole repository has one for every Kustomization. */
const MAX_FINDINGS = 10;

/** Warns of each write Grant that covers files which are applied with more rights than the grantee's. */
export function checkEscalations(index: CheckoutIndex, findings: FindingCollector): void {
  const grants = index.cluster.all(Grant).filter(({ resource: { spec } }) => spec.resources.some(isPushRule));
  if (grants.length === 0) return;
  const cluster = indexCheckout(
    index,
    grants.map(({ resource }) => resource),
  );
  for (const grant of grants) {
    const options = { projects: projectsFor(grant.resource, index), budget: new StepBudget(Infinity) };
    const found = findEscalations(grant.resource, cluster, options);
    for (const [at, escalation] of found.slice(0, MAX_FINDINGS).entries()) {
      const { message, fix } = describeEscalation(escalation, index.settings);
      const more =
        at === MAX_FINDINGS - 1 && found.length > MAX_FINDINGS
          ? `, and ${found.length - MAX_FINDINGS} more are not shown`
          : '';
      const problem = { reason: APPLIED_WITH_MORE_RIGHTS, message: message + more, fix };
      findings.addAtField(grant, ['spec', 'resources', escalation.rule], 'warning', problem);
    }
  }
}

function indexCheckout(index: CheckoutIndex, grants: readonly Grant[]) {
  const declared = [GitRepository, HelmChart, ArtifactGenerator, Kustomization, HelmRelease].flatMap((kind) =>
    index.ofType(kind),
  );
  const root = undeclaredRoot(index);
  const builds = index.clusters.flatMap((cluster) => cluster.builds).filter(({ owner }) => owner);
  const outcomes = new Map(builds.map(({ self, outcome }) => [keyOf(self.metadata), outcome]));
  if (root) outcomes.set(keyOf(root.object.metadata), root.outcome);
  const namespaces = [
    ...index.ofType({ group: '', kind: 'Namespace' }).map(({ id }) => id.name),
    ...declared.map(({ id }) => id.namespace),
  ];
  return indexCluster({
    objects: [
      ...declared.map(({ object }) => object),
      ...undeclaredRepositories(grants, index),
      ...(root ? [root.object] : []),
    ],
    namespaces,
    readsOf({ metadata }) {
      const outcome = outcomes.get(keyOf(metadata));
      return outcome instanceof Failure ? undefined : outcome?.inputs.reads;
    },
    settings: index.settings,
    access: index,
  });
}

/** The Flux Operator creates the Kustomization that applies the entry point, so no file declares it. */
function undeclaredRoot(index: CheckoutIndex) {
  const { entryPoint, builds } = index.cluster;
  if (
    !entryPoint.bootstrapped ||
    !builds[0] ||
    builds[0].owner ||
    index.find(Kustomization, BOOTSTRAP_SOURCE)
  )
    return undefined;
  const { apiVersion, kind } = Kustomization;
  const sourceRef = { kind: GitRepository.kind, name: BOOTSTRAP_SOURCE.name };
  const spec = { interval: '1m', prune: true, sourceRef, path: entryPoint.path };
  return { object: { apiVersion, kind, metadata: BOOTSTRAP_SOURCE, spec }, outcome: builds[0].outcome };
}

/** A granted GitRepository that is created elsewhere has no known URL, so only its own users count. */
function undeclaredRepositories(grants: readonly Grant[], index: CheckoutIndex): KubeObject[] {
  const { apiVersion, kind } = GitRepository;
  return grants
    .flatMap(({ metadata: { namespace }, spec }) =>
      spec.resources.filter((rule) => rule.kind === kind).map(({ name }) => ({ name, namespace })),
    )
    .filter((metadata) => isDnsSubdomain(metadata.name) && !index.find(GitRepository, metadata))
    .map((metadata) => ({
      apiVersion,
      kind,
      metadata,
      spec: { interval: '1m', url: `https://undeclared.invalid/${keyOf(metadata)}`, ref: { branch: 'main' } },
    }));
}

/** A project that the checkout doesn't declare may allow any repository, as Argo CD's `default` does. */
function projectsFor({ metadata: { namespace }, spec }: Grant, index: CheckoutIndex): KubeObject[] {
  const type = { group: groupOf(AppProject.apiVersion), kind: AppProject.kind };
  const declared = index.ofType(type).filter(({ id }) => id.namespace === namespace);
  const undeclared = spec.resources
    .filter(
      ({ kind, name }) =>
        kind === AppProject.kind && isDnsSubdomain(name) && !index.find(type, { name, namespace }),
    )
    .map(({ name }) => ({ ...AppProject, metadata: { name }, spec: { sourceRepos: ['*'] } }));
  return [...declared.map(({ object }) => object), ...undeclared];
}
