import type { Grant, GrantedResource, Grantees } from '../../api/grant.ts';
import { matchesSelector } from '../../api/selectors.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { confinePath } from '../../base/paths.ts';
import { isExactName, matchesPattern, Patterns } from '../../dialects/patterns.ts';

export type Labels = Readonly<Record<string, string>>;

/** What a decision needs of a Grant. */
export interface GrantRules {
  name: string;
  spec: Grant['spec'];
}

const kindsWithFiles = new Set(['GitRepository', 'OCIRepository', 'Bucket', 'ExternalArtifact', 'HelmChart']);

/** If `labels` are unknown, a selector matches no namespace. */
export function isGrantee(to: Grantees, namespace: string, labels: Labels | undefined): boolean {
  if (to.namespaces && new Patterns(to.namespaces).matches(namespace)) return true;
  return (
    to.namespaceSelector !== undefined &&
    labels !== undefined &&
    matchesSelector(labels, to.namespaceSelector)
  );
}

export function expandNamespace(template: string, namespace: string): string {
  return template.replaceAll('{namespace}', namespace);
}

/** A granted path, normalized by `confine`. A leading slash means the source's root. */
export function grantedPath(path: string, namespace: string): string {
  return confinePath(expandNamespace(path, namespace).replace(/^\/+/, ''));
}

/** Why a Grant is invalid. One error voids the whole Grant, since the bad part might be a restriction. */
export function grantFailure({ to, resources }: Grant['spec']): Failure | undefined {
  let field = 'spec.to';
  try {
    isGrantee({ namespaces: to.namespaces }, '', {});
    isGrantee({ namespaceSelector: to.namespaceSelector }, '', {});
    for (const [index, resource] of resources.entries()) {
      field = `spec.resources[${index}]`;
      checkResource(resource);
    }
    return undefined;
  } catch (error) {
    return asFailure(error, 'InvalidGrant').wrap(field, 'InvalidGrant');
  }
}

function checkResource({ kind, name, access, paths, branches }: GrantedResource): void {
  const invalid = (message: string, fix: string) =>
    new Failure('InvalidGrant', message, { fix, terminal: true });
  matchesPattern(expandNamespace(name, 'a'), '');
  if (kind === 'Secret' && !isExactName(name)) {
    throw invalid(`a Secret is shared by its exact name, not by ${JSON.stringify(name)}`, 'List each Secret');
  }
  if (paths && !kindsWithFiles.has(kind)) throw invalid(`a ${kind} has no paths`, 'Remove paths');
  for (const path of paths ?? []) {
    if (/[*?]|\{(?!namespace\})/.test(path)) {
      throw invalid(
        `the path ${JSON.stringify(path)} is a pattern`,
        'Name a folder or a file; only {namespace} is replaced',
      );
    }
    grantedPath(path, 'a');
  }
  if (branches && (kind !== 'GitRepository' || access !== 'write')) {
    throw invalid('branches apply only to GitRepository writes', 'Set access: write, or remove branches');
  }
  new Patterns((branches ?? []).map((branch) => expandNamespace(branch, 'a')));
}
