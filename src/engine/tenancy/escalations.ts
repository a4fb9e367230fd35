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
import { PushedRepositories, type SearchOptions } from './pushed-repositories.ts';
import { idOf, type MayRead, overlap, SourceFlows } from './source-flows.ts';
import { COMPARISON, COMPILATION, costOf } from './step-budget.ts';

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

interface Search extends ClusterIndex, SearchOptions {
  grant: Pick<Grant, 'metadata' | 'spec'>;
  /** Whether a namespace that no one has named yet can become a grantee. */
  isOpen: boolean;
}

/** The most dangerous first. An invalid Grant gives nothing, and so has none. */
export function findEscalations(
  grant: Search['grant'],
  cluster: ClusterIndex,
  options: SearchOptions,
): Escalation[] {
  const { namespaces = [], namespaceSelector } = grant.spec.to;
  const patterns = grant.spec.resources.flatMap(({ name, branches = [] }) => [name, ...branches]);
  if (!options.budget.spend(costOf(patterns, COMPILATION)) || !unlessInvalid(() => checkGrant(grant.spec)))
    return [];
  const isOpen = namespaceSelector !== undefined || !namespaces.every(isExactName);
  const search = { ...cluster, ...options, grant, isOpen };
  const known = granteesAmong([...cluster.namespaces, ...namespaces], search);
  return grant.spec.resources
    .flatMap((resource, rule) => (isPushRule(resource) ? escalationsOf(resource, rule, known, search) : []))
    .map((escalation) => ({
      escalation,
      key: `${identities.indexOf(escalation.identity)} ${formatRef(escalation.applier.id)}`,
    }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ escalation }) => escalation);
}

function escalationsOf(
  resource: GrantedResource,
  rule: number,
  known: readonly string[],
  search: Search,
): Escalation[] {
  const fetchersFor = fetchersOf(resource, search);
  return (resource.paths ?? ['']).flatMap((path) => {
    if (!search.budget.spend((1 + known.length) * (1 + COMPARISON * path.length))) return [];
    const named = fetchersFor(FUTURE_GRANTEE).flatMap((source) => namespacesNamedBy(path, source, search));
    const all = [...new Set([...known, ...granteesAmong(named, search)])];
    const byFetchers = groupBy(all.length === 0 && search.isOpen ? [FUTURE_GRANTEE] : all, fetchersFor);
    const reached = [...byFetchers].flatMap(([fetchers, some]) =>
      [...groupBy(some, (grantee) => grantedPath(path, grantee))].flatMap(([granted, grantees]) =>
        search.budget.spend(fetchers.length)
          ? fetchers.flatMap((repository) => escalationsAt(repository, granted, grantees, search))
          : [],
      ),
    );
    return [...groupBy(reached, ({ applier }) => applier).values()].map((group) => ({
      ...group[0],
      rule,
      path,
      grantees: [...new Set(group.flatMap(({ grantees }) => grantees))].sort(),
    }));
  });
}

/** The GitRepositories that fetch what a grantee pushes. Grantees for whom the rule reads alike get the same list. */
function fetchersOf(
  { kind, name, branches }: GrantedResource,
  search: Search,
): (grantee: string) => ObjectId[] {
  const { namespace } = search.grant.metadata;
  const isTemplate = [name, ...(branches ?? [])].some((text) => text.includes(FUTURE_GRANTEE));
  const cache = new Map<string, ObjectId[]>();
  return (grantee) =>
    getOrInsert(cache, isTemplate ? grantee : '', () => {
      if (!search.budget.spend(costOf([name, ...(branches ?? [])], COMPILATION))) return [];
      const rule = {
        namespace,
        kind,
        name: expandNamespace(name, grantee),
        branches: branches?.map((branch) => expandNamespace(branch, grantee)),
      };
      return search.repositories.of(rule, search).map(idOf);
    });
}

function escalationsAt(repository: ObjectId, path: string, writers: readonly string[], search: Search) {
  const { appliers, flows, mayRead, settings, budget } = search;
  return flows.locationsOf(repository, path, mayRead, budget).flatMap((location) =>
    (budget.isExceeded ? [] : appliers.of(location.source, location.path, location.ignored)).flatMap(
      (applier) => {
        if (!budget.spend(COMPARISON * (10 + writers.length))) return [];
        const identity = identityOf(applier, settings);
        // A namespace may already use each of its own accounts and kubeconfigs.
        const grantees = writers.filter(
          (writer) => identity === 'fairlead' || writer !== applier.id.namespace,
        );
        return grantees.length > 0 && mayRead(applier.id, location.source, location.path)
          ? { repository, applier, identity, grantees }
          : [];
      },
    ),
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
function granteesAmong(names: readonly string[], { grant, settings, access, budget }: Search): string[] {
  const { metadata, spec } = grant;
  if (names.length === 0 || !budget.spend(names.length * costOf(spec.to.namespaces ?? []))) return [];
  return [...new Set(names)].filter(
    (name) =>
      isDnsLabel(name) &&
      name !== metadata.namespace &&
      !settings.adminNamespaces.matches(name) &&
      grantsTo(spec, name, access.labelsOf(name)),
  );
}

/** With `teams/{namespace}`, an applied folder `teams/x` is open to whoever gets the namespace `x`. */
function namespacesNamedBy(template: string, source: ObjectId, { appliers, budget }: Search): string[] {
  if (!budget.spend(COMPARISON * template.length)) return [];
  const [, folder = '', before, after = ''] =
    /^(?:(.*?)\/)??([^/]*?)\{namespace\}([^/]*)/.exec(normalizePath(template)) ?? [];
  if (before === undefined) return [];
  const names = appliers.namesIn(source, folder);
  return (budget.spend(COMPARISON * names.length) ? names : [])
    .filter((name) => name.startsWith(before) && name.endsWith(after))
    .map((name) => name.slice(before.length, name.length - after.length));
}
