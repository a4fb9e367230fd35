/**
 * Finds where a write Grant gives more than it seems to: whoever may push to a file has the rights of everything that
 * applies that file. The controller and `check` both ask here.
 */

import { AppProject } from '../../api/application.ts';
import { GitRepository } from '../../api/git-repository.ts';
import type { Grant, GrantedResource } from '../../api/grant.ts';
import { getOrInsert, groupBy } from '../../base/collections.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { formatRef, isDnsLabel, type KubeObject } from '../../base/objects.ts';
import { normalizePath } from '../../base/paths.ts';
import { compareText } from '../../base/text.ts';
import { isExactName } from '../../dialects/patterns.ts';
import { type AccessReader, decideAccess, type ObjectId } from '../../runtime/access/decide.ts';
import { checkGrant, expandNamespace, grantedPath, grantsTo } from '../../runtime/access/grants/grant.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { tryParse } from '../../runtime/observations.ts';
import { type Applier, AppliersByPath, type ReadsOf } from './appliers.ts';
import { PushedRepositories } from './pushed-repositories.ts';
import { idOf, type MayRead, overlap, SourceFlows } from './source-flows.ts';

/** Stands for the grantees while no known namespace is one. Filling it in changes no template. */
export const FUTURE_GRANTEE = '{namespace}';

/** The most dangerous first. */
const identities = ['fairlead', 'admin', 'kubeconfig', 'tenant'] as const;

export interface Escalation {
  /** The index of the rule in `spec.resources`. */
  rule: number;
  /** As the rule writes it; '' if the rule has no `paths`. */
  path: string;
  grantees: string[];
  /** The GitRepository that fetches the pushed files. */
  repository: ObjectId;
  applier: Applier;
  identity: (typeof identities)[number];
}

export interface ClusterFacts {
  /** GitRepositories, HelmCharts, ArtifactGenerators, Kustomizations and HelmReleases. */
  objects: readonly KubeObject[];
  namespaces: readonly string[];
  readsOf: ReadsOf;
  settings: TenancySettings;
  access: AccessReader;
}

/** What `findEscalations` needs of a cluster, prepared once for all Grants. */
export function indexCluster(facts: ClusterFacts) {
  const appliers = new AppliersByPath(facts.objects, facts.readsOf);
  const flows = new SourceFlows(facts.objects, appliers.sources.values());
  const repositories = new PushedRepositories(
    facts.objects.flatMap((object) => tryParse(GitRepository, object) ?? []),
  );
  const { namespaces, settings, access } = facts;
  return {
    appliers,
    flows,
    repositories,
    namespaces,
    settings,
    access,
    mayRead: readCheck(settings, access),
  };
}
export type ClusterIndex = ReturnType<typeof indexCluster>;

/** An object that is refused a path applies nothing from it, so a tenant can't raise an alarm by naming one. */
function readCheck(settings: TenancySettings, access: AccessReader): MayRead {
  const decisions = new Map<string, ReturnType<typeof decideAccess>>();
  return (from, to, path) => {
    const decide = () => decideAccess({ from, to, use: 'read' }, settings, access);
    const decision = getOrInsert(decisions, `${from.namespace} ${formatRef(to)}`, decide);
    return (
      decision.allowed &&
      (decision.paths === 'all' || decision.paths.some((granted) => overlap(granted, path)))
    );
  };
}

export function isPushRule({ kind, access }: GrantedResource): boolean {
  return access === 'write' && (kind === GitRepository.kind || kind === AppProject.kind);
}

/** `projects` are the AppProjects in the Grant's namespace. An invalid Grant gives nothing, and so has none. */
export function findEscalations(
  grant: Pick<Grant, 'metadata' | 'spec'>,
  cluster: ClusterIndex,
  projects: readonly KubeObject[],
): Escalation[] {
  if (!unlessInvalid(() => checkGrant(grant.spec))) return [];
  const { namespace } = grant.metadata;
  const found = grant.spec.resources.flatMap((resource, rule) =>
    (isPushRule(resource) ? (resource.paths ?? ['']) : []).flatMap((path) => {
      const ruleFor = (grantee: string) => ({
        namespace,
        kind: resource.kind,
        name: expandNamespace(resource.name, grantee),
        branches: resource.branches?.map((branch) => expandNamespace(branch, grantee)),
      });
      const fetchers = new Map<string, ObjectId[]>();
      const fetchersFor = (grantee: string) =>
        getOrInsert(fetchers, JSON.stringify(ruleFor(grantee)), () =>
          cluster.repositories.of(ruleFor(grantee), projects).map(idOf),
        );
      const named = fetchersFor(FUTURE_GRANTEE).flatMap((source) => namespacesNamedBy(path, source, cluster));
      const alike = groupBy(granteesOf(grant, named, cluster), (grantee) =>
        JSON.stringify([ruleFor(grantee), expandNamespace(path, grantee)]),
      );
      const reached = [...alike.values()].flatMap((grantees) =>
        fetchersFor(grantees[0]).flatMap((repository) =>
          escalationsAt(repository, grantedPath(path, grantees[0]), grantees, cluster),
        ),
      );
      return [...groupBy(reached, ({ applier }) => applier).values()].map((group) => ({
        ...group[0],
        rule,
        path,
        grantees: [...new Set(group.flatMap(({ grantees }) => grantees))].sort(),
      }));
    }),
  );
  return found
    .map((escalation) => ({
      escalation,
      key: `${identities.indexOf(escalation.identity)} ${formatRef(escalation.applier.id)}`,
    }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ escalation }) => escalation);
}

function escalationsAt(
  repository: ObjectId,
  path: string,
  writers: readonly string[],
  cluster: ClusterIndex,
) {
  const { appliers, flows, mayRead, settings } = cluster;
  return flows.locationsOf(repository, path, mayRead).flatMap((location) =>
    appliers.of(location.source, location.path, location.ignored).flatMap((applier) => {
      const identity = identityOf(applier, settings);
      // A namespace may already use each of its own accounts and kubeconfigs.
      const grantees = writers.filter((writer) => identity === 'fairlead' || writer !== applier.id.namespace);
      return grantees.length > 0 && mayRead(applier.id, location.source, location.path)
        ? { repository, applier, identity, grantees }
        : [];
    }),
  );
}

function identityOf(
  { id, serviceAccountName, isRemote }: Applier,
  settings: TenancySettings,
): Escalation['identity'] {
  if (isRemote) return 'kubeconfig';
  if (!(serviceAccountName || settings.defaultServiceAccount)) return 'fairlead';
  return settings.adminNamespaces.matches(id.namespace) ? 'admin' : 'tenant';
}

/** The Grant's own namespace and the admin namespaces may push without it. */
function granteesOf(
  { metadata, spec }: Pick<Grant, 'metadata' | 'spec'>,
  named: readonly string[],
  cluster: ClusterIndex,
): string[] {
  const { namespaces, settings, access } = cluster;
  const patterns = spec.to.namespaces ?? [];
  const matching = [...new Set([...namespaces, ...patterns, ...named])].filter(
    (name) => isDnsLabel(name) && grantsTo(spec, name, access.labelsOf(name)),
  );
  const grantees = matching.filter(
    (name) => name !== metadata.namespace && !settings.adminNamespaces.matches(name),
  );
  const isOpen = spec.to.namespaceSelector !== undefined || !patterns.every(isExactName);
  return grantees.length === 0 && isOpen ? [FUTURE_GRANTEE] : grantees;
}

/** With `teams/{namespace}`, an applied folder `teams/x` is open to whoever gets the namespace `x`. */
function namespacesNamedBy(template: string, source: ObjectId, { appliers }: ClusterIndex): string[] {
  const [, folder = '', before, after = ''] =
    /^(?:(.*?)\/)??([^/]*?)\{namespace\}([^/]*)/.exec(normalizePath(template)) ?? [];
  if (before === undefined) return [];
  return appliers
    .namesIn(source, folder)
    .filter((name) => name.startsWith(before) && name.endsWith(after))
    .map((name) => name.slice(before.length, name.length - after.length));
}
