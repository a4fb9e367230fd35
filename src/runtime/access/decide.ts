import type { GrantedResource } from '../../api/grant.ts';
import { matchesSelector } from '../../api/selectors.ts';
import type { PathScope } from '../../base/paths.ts';
import { matchesPattern, Patterns } from '../../dialects/patterns.ts';
import { admits, faultOf, forNamespace, type GrantRules, grantedPath, type Labels } from './grants.ts';
import type { TenancySettings } from './settings.ts';

export interface Party {
  kind: string;
  namespace: string;
  name: string;
}

/**
 * - `read`: use its content or status. Sources, policies, shared values, a `readyExpr`, Alerts and Receivers.
 * - `write`: change it. A push to a GitRepository, an update of an Application.
 * - `adopt`: take objects or a release from it.
 * - `wait`: only learn whether it is Ready, as a plain `dependsOn` does.
 */
export type Use = 'read' | 'write' | 'adopt' | 'wait';

export interface Reference {
  from: Party;
  to: Party;
  use: Use;
  /** For a push: where it goes, and the GitRepository's own branch. Without it any branch's rules count. */
  push?: { branch: string; ownBranch: string | undefined };
}

/** All that a decision may depend on. None of it is the requester's to edit. */
export interface Evidence {
  settings: TenancySettings;
  /** Those in the target's namespace. */
  grants: readonly GrantRules[];
  /** Of the requester's Namespace, if they could be read. */
  namespaceLabels?: Labels;
  /** The target ImageRepository's own consent. */
  accessFrom?: { namespaceSelectors: ReadonlyArray<{ matchLabels?: Record<string, string> }> };
}

export interface Permission {
  allowed: true;
  by: 'own namespace' | 'admin namespace' | 'open references' | 'accessFrom' | 'Grant';
  /** The names of the Grants that allow it. */
  grants: readonly string[];
  paths: PathScope;
}

export type Decision = Permission | { allowed: false };

/** Flux has no reference to these from another namespace, so there is no open default to keep. */
const alwaysGuarded = new Set(['ConfigMap', 'Secret', 'Application']);

/** The one function that decides a reference. It never learns whether the target exists. */
export function decide(reference: Reference, evidence: Evidence): Decision {
  const outright = allowedOutright(reference, evidence.settings);
  if (outright) return outright;
  if (takesAccessFrom(reference, evidence.settings) && consents(evidence)) return everything('accessFrom');

  const { namespace } = reference.from;
  const matches = evidence.grants
    .filter(({ spec }) => !faultOf(spec) && admits(spec.to, namespace, evidence.namespaceLabels))
    .flatMap(({ name, spec }) =>
      spec.resources.filter((rule) => covers(rule, reference)).map((rule) => ({ name, rule })),
    );
  if (matches.length === 0) return { allowed: false };
  const paths = matches.flatMap(({ rule }) =>
    (rule.paths ?? ['']).map((path) => grantedPath(path, namespace)),
  );
  return {
    allowed: true,
    by: 'Grant',
    grants: [...new Set(matches.map(({ name }) => name))].sort(),
    paths: paths.includes('') ? 'all' : [...new Set(paths)].sort(),
  };
}

/** The part of `decide` that needs no evidence, so that callers can skip gathering it. */
export function allowedOutright(reference: Reference, settings: TenancySettings): Permission | undefined {
  const { from, to, use } = reference;
  if (from.namespace === to.namespace) return everything('own namespace');
  if (settings.adminNamespaces.matches(from.namespace)) return everything('admin namespace');
  if (use === 'wait') return everything('open references');
  const guarded = use === 'adopt' || alwaysGuarded.has(to.kind) || takesAccessFrom(reference, settings);
  return guarded || settings.referencesClosed ? undefined : everything('open references');
}

/** As in Flux, closing references also overrides `accessFrom`. */
export function takesAccessFrom({ from, to }: Reference, settings: TenancySettings): boolean {
  return from.kind === 'ImagePolicy' && to.kind === 'ImageRepository' && !settings.referencesClosed;
}

export function needsWrite(use: Use): boolean {
  return use === 'write' || use === 'adopt';
}

function everything(by: Permission['by']): Permission {
  return { allowed: true, by, grants: [], paths: 'all' };
}

function consents({ accessFrom, namespaceLabels }: Evidence): boolean {
  return (
    accessFrom?.namespaceSelectors.some((selector) => matchesSelector(namespaceLabels, selector)) ?? false
  );
}

function covers(rule: GrantedResource, { from, to, use, push }: Reference): boolean {
  if (rule.kind !== to.kind || !matchesPattern(forNamespace(rule.name, from.namespace), to.name))
    return false;
  if (needsWrite(use) && rule.access !== 'write') return false;
  if (!push) return true;
  if (!rule.branches) return push.branch === push.ownBranch;
  return new Patterns(rule.branches.map((branch) => forNamespace(branch, from.namespace))).matches(
    push.branch,
  );
}
