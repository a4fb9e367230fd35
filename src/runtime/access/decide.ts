import type { GrantedResource } from '../../api/grant.ts';
import type { ImageRepository } from '../../api/image-repository.ts';
import { matchesSelector } from '../../api/selectors.ts';
import type { AccessMode } from '../../api/spec-references.ts';
import type { PathScope } from '../../base/paths.ts';
import { matchesPattern, Patterns } from '../../dialects/patterns.ts';
import { isMeantFor } from './grants/chosen-names.ts';
import { expandNamespace, type GrantRules, grantedPath, grantsTo, type Labels } from './grants/grant.ts';
import type { Ownership } from './grants/granted-namespace.ts';
import type { TenancySettings } from './settings.ts';

export interface ObjectId {
  kind: string;
  namespace: string;
  name: string;
}

export interface AccessRequest {
  from: ObjectId;
  to: ObjectId;
  use: AccessMode;
  /** For a push: the target branch, and the GitRepository's own. If absent, branches are not checked. */
  push?: { branch: string; ownBranch: string | undefined };
  /** The paths that the requester is about to use; '' is all. They shape a refusal, and not the decision. */
  paths?: readonly string[];
  /** Likewise, the branch that a spec names, for a refusal that comes before `push` is known. */
  branch?: string;
}

/**
 * Everything that a decision may depend on, from the controller's caches, a snapshot of a cluster or a checkout.
 * The requester can edit none of it.
 */
export interface AccessReader {
  grantsIn(namespace: string): readonly GrantRules[];
  /** Undefined if the Namespace can't be read. */
  labelsOf(namespace: string): Labels | undefined;
  accessFromOf(imageRepository: ObjectId): ImageRepository['spec']['accessFrom'];
  /** For a namespace that was created under a NamespaceGrant. A checkout has no such records. */
  ownershipOf?(namespace: string): Ownership | undefined;
}

export interface Permission {
  allowed: true;
  by: 'own namespace' | 'admin namespace' | 'open references' | 'accessFrom' | 'Grant';
  /** The names of the Grants that allow it. */
  grants: readonly string[];
  /** For `status`, the paths that the requester may read, which can be none. */
  paths: PathScope;
}

export interface Refusal {
  allowed: false;
  /** The paths that Grants on the target name for the requester, at a lower level or for other branches. */
  otherPaths?: readonly string[];
}

export type AccessDecision = Permission | Refusal;

/** Flux has no cross-namespace references to these kinds, so compatibility needs no permissive default. */
const kindsThatNeedGrant = new Set(['ConfigMap', 'Secret', 'Application', 'AppProject', 'ImageUpdater']);

/** Each includes those before it. */
const levels = ['status', 'read', 'write'] as const;

/** Every access decision is made here. It doesn't depend on whether the target exists. */
export function decideAccess(
  reference: AccessRequest,
  settings: TenancySettings,
  reader: AccessReader,
): AccessDecision {
  const permission = allowedWithoutGrant(reference, settings);
  if (permission) return permission;
  const { namespace } = reference.from;
  const labels = reader.labelsOf(namespace);
  const accessFrom = usesAccessFrom(reference, settings) ? reader.accessFromOf(reference.to) : undefined;
  if (accessFrom?.namespaceSelectors.some((selector) => matchesSelector(labels, selector)))
    return allowAllPaths('accessFrom');

  const home = reference.to.namespace;
  const owners = [reader.ownershipOf?.(namespace), reader.ownershipOf?.(home)] as const;
  const onTarget = reader
    .grantsIn(home)
    .filter(
      ({ spec }) => grantsTo(spec, namespace, labels) && isMeantFor({ spec, namespace: home }, ...owners),
    )
    .flatMap(({ name, spec }) =>
      spec.resources.filter((rule) => namesTarget(rule, reference)).map((rule) => ({ name, rule })),
    );
  const matches = onTarget.filter(({ rule }) => allowsUse(rule, reference));
  if (matches.length === 0) {
    const named = onTarget
      .flatMap(({ rule }) => rule.paths ?? [])
      .map((path) => grantedPath(path, namespace));
    const otherPaths = [...new Set(named)].filter(Boolean).sort();
    return { allowed: false, ...(otherPaths.length > 0 && { otherPaths }) };
  }
  const paths = matches.flatMap(({ rule }) =>
    (rule.paths ?? (rule.access === 'status' ? [] : [''])).map((path) => grantedPath(path, namespace)),
  );
  return {
    allowed: true,
    by: 'Grant',
    grants: [...new Set(matches.map(({ name }) => name))].sort(),
    paths: paths.includes('') ? 'all' : [...new Set(paths)].sort(),
  };
}

/** The part of `decideAccess` that needs only the settings, so that callers can skip reading Grants. */
export function allowedWithoutGrant(
  reference: AccessRequest,
  settings: TenancySettings,
): Permission | undefined {
  const { from, to, use } = reference;
  // Argo CD keeps the Applications of all teams in its own namespace by default, so being there proves nothing.
  if (from.namespace === to.namespace && to.kind !== 'AppProject') return allowAllPaths('own namespace');
  if (settings.adminNamespaces.matches(from.namespace)) return allowAllPaths('admin namespace');
  if (use === 'wait') return allowAllPaths('open references');
  const needsConsent =
    use === 'adopt' || kindsThatNeedGrant.has(to.kind) || usesAccessFrom(reference, settings);
  return needsConsent || settings.crossNamespaceRefsDisabled ? undefined : allowAllPaths('open references');
}

/** As in Flux, disabling cross-namespace references also disables `accessFrom`. */
export function usesAccessFrom({ from, to }: AccessRequest, settings: TenancySettings): boolean {
  return from.kind === 'ImagePolicy' && to.kind === 'ImageRepository' && !settings.crossNamespaceRefsDisabled;
}

/** The lowest `access` of a Grant that allows this use. */
export function levelOf(use: AccessMode): GrantedResource['access'] {
  return use === 'adopt' ? 'write' : use === 'wait' ? 'status' : use;
}

function allowAllPaths(by: Permission['by']): Permission {
  return { allowed: true, by, grants: [], paths: 'all' };
}

function namesTarget(rule: GrantedResource, { from, to }: AccessRequest): boolean {
  return rule.kind === to.kind && matchesPattern(expandNamespace(rule.name, from.namespace), to.name);
}

function allowsUse(rule: GrantedResource, { from, use, push }: AccessRequest): boolean {
  if (levels.indexOf(rule.access) < levels.indexOf(levelOf(use))) return false;
  if (!push) return true;
  if (!rule.branches) return push.branch === push.ownBranch;
  return new Patterns(rule.branches.map((branch) => expandNamespace(branch, from.namespace))).matches(
    push.branch,
  );
}
