import { Grant, type GrantedResource, type Grantees } from '../../../api/grant.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { Failure, inField, unlessInvalid } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { confinePath } from '../../../base/paths.ts';
import { isExactName, matchesPattern, Patterns } from '../../../dialects/patterns.ts';
import { tryParse } from '../../observations.ts';

export type Labels = Readonly<Record<string, string>>;

/** What a decision needs of a Grant. */
export interface GrantRules {
  name: string;
  spec: Grant['spec'];
}

/** The paths of a HelmRepository are the names of its charts. */
const kindsWithPaths = new Set([
  'HelmRepository',
  'GitRepository',
  'OCIRepository',
  'Bucket',
  'ExternalArtifact',
  'HelmChart',
  'AppProject',
]);

export function hasPaths(kind: string): boolean {
  return kindsWithPaths.has(kind);
}

/** Whether a Grant would take this text for the path itself. */
export function isLiteralPath(path: string): boolean {
  return !/[*?{]/.test(path) && unlessInvalid(() => confinePath(path)) === path;
}

/** Undefined for a Grant that is being deleted, or that doesn't parse. */
export function grantRulesOf(object: KubeObject): GrantRules | undefined {
  const spec = object.metadata.deletionTimestamp ? undefined : tryParse(Grant, object)?.spec;
  return spec && { name: object.metadata.name, spec };
}

/** Throws for a malformed pattern or selector. If `labels` are unknown, a selector matches no namespace. */
export function compileGrantees({ namespaces = [], namespaceSelector }: Grantees) {
  const named = new Patterns(namespaces);
  if (namespaceSelector) matchesSelector({}, namespaceSelector);
  return (namespace: string, labels: Labels | undefined): boolean =>
    named.matches(namespace) ||
    Boolean(namespaceSelector && labels && matchesSelector(labels, namespaceSelector));
}

const compiled = new WeakMap<Grant['spec'], ReturnType<typeof compileGrantees>>();

/** Whether a valid Grant names this namespace. Compiled once, since thousands of references may ask. */
export function grantsTo(spec: Grant['spec'], namespace: string, labels: Labels | undefined): boolean {
  const compile = () => unlessInvalid(() => checkGrant(spec)) ?? (() => false);
  return getOrInsert(compiled, spec, compile)(namespace, labels);
}

export function expandNamespace(template: string, namespace: string): string {
  return template.replaceAll('{namespace}', namespace);
}

/** A granted path, normalized by `confinePath`. A leading slash means the source's root. */
export function grantedPath(path: string, namespace: string): string {
  return confinePath(expandNamespace(path, namespace).replace(/^\/+/, ''));
}

/** One error voids the whole Grant, since the bad part might be a restriction. */
export function checkGrant({ to, resources }: Grant['spec']) {
  const matches = inField(['spec', 'to'], () => compileGrantees(to), 'InvalidGrant');
  for (const [index, resource] of resources.entries())
    inField(['spec', 'resources', index], () => checkResource(resource), 'InvalidGrant');
  return matches;
}

export function invalidGrant(message: string, fix: string): Failure {
  return new Failure('InvalidGrant', message, { fix, terminal: true });
}

function checkResource({ kind, name, access, paths, branches }: GrantedResource): void {
  matchesPattern(expandNamespace(name, 'a'), '');
  if (kind === 'Secret' && !isExactName(name)) {
    throw invalidGrant(
      `a Secret is shared by its exact name, not by ${JSON.stringify(name)}`,
      'List each Secret',
    );
  }
  if (paths && !hasPaths(kind)) throw invalidGrant(`a ${kind} has no paths`, 'Remove paths');
  if (paths && access === 'status')
    throw invalidGrant(
      'access: status shares no files, so it takes no paths',
      'Remove paths, or set access: read',
    );
  if (kind === 'AppProject' && access !== 'write')
    throw invalidGrant('an AppProject is shared only for pushing', 'Set access: write');
  for (const path of paths ?? []) {
    if (/[*?]|\{(?!namespace\})/.test(path)) {
      throw invalidGrant(
        `the path ${JSON.stringify(path)} is a pattern`,
        'Name a folder or a file; only {namespace} is replaced',
      );
    }
    grantedPath(path, 'a');
  }
  if (branches && (!['GitRepository', 'AppProject'].includes(kind) || access !== 'write')) {
    throw invalidGrant(
      'branches apply only to writes to a GitRepository or AppProject',
      'Set access: write, or remove branches',
    );
  }
  new Patterns((branches ?? []).map((branch) => expandNamespace(branch, 'a')));
}
