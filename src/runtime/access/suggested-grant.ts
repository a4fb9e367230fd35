import { Grant, type GrantedResource, grantedKinds } from '../../api/grant.ts';
import { fingerprint } from '../../base/digest.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject } from '../../base/objects.ts';
import { outermost } from '../../base/paths.ts';
import { isExactName } from '../../dialects/patterns.ts';
import { type AccessRequest, levelOf } from './decide.ts';
import { hasPaths, isLiteralPath } from './grants/grant.ts';

/** Long enough that no tenant can find a request whose Grant would replace another tenant's. */
export const HASH_LENGTH = 14;

/**
 * The least Grant that allows a request. Undefined if a Grant can't say exactly that: the request's texts are the
 * tenant's, and a Grant would read some of them as patterns.
 */
export function suggestedGrant(request: AccessRequest): KubeObject | undefined {
  const { from, to } = request;
  const resource = leastResource(request);
  if (!resource || !isDnsLabel(to.namespace) || !isDnsLabel(from.namespace)) return undefined;
  const words = `${to.name} for ${from.namespace}`.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const hash = fingerprint([from.namespace, resource]).slice(0, HASH_LENGTH);
  return {
    apiVersion: Grant.apiVersion,
    kind: Grant.kind,
    metadata: { name: `${words.join('-').slice(0, 200)}-${hash}`, namespace: to.namespace },
    spec: { to: { namespaces: [from.namespace] }, resources: [resource] },
  };
}

/** An Application's write-back target is the tenant's text, and a Grant for any other name could cover a whole folder. */
export function isValuesFile(path: string): boolean {
  return /\.(?:ya?ml|json)$/.test(path);
}

/** The paths that a request needs, without those that another of them includes. Undefined if it names none. */
export function neededPaths({ to, use, paths }: AccessRequest): string[] | undefined {
  if (!paths?.length || !hasPaths(to.kind) || levelOf(use) === 'status') return undefined;
  return outermost(paths);
}

/** Undefined for the GitRepository's own branch, which a Grant allows by naming none. */
function neededBranch({ push, branch }: AccessRequest): string | undefined {
  if (!push) return branch;
  return push.branch === push.ownBranch ? undefined : push.branch;
}

function leastResource(request: AccessRequest): Partial<GrantedResource> | undefined {
  const { to, use } = request;
  const access = levelOf(use);
  const [paths, branch] = [neededPaths(request), neededBranch(request)];
  const kind = grantedKinds.find((name) => name === to.kind);
  if (!kind || !isLiteralName(request) || !(paths ?? []).every(isLiteralPath)) return undefined;
  // Without this, a caller that forgot to name its paths would be offered the whole source.
  if (!paths && hasPaths(kind) && access !== 'status') return undefined;
  if (branch !== undefined && (!isExactName(branch) || !/^[^\s{]+$/.test(branch))) return undefined;
  return {
    kind,
    name: to.name,
    ...(access !== 'read' && { access }),
    ...(paths && !paths.includes('') && { paths }),
    ...(branch && { branches: [branch] }),
  };
}

/** Only an Alert, a Receiver or an ImageUpdater asks for many objects at once, and it does so with `*` or `?`. */
function isLiteralName({ from, to: { kind, name } }: AccessRequest): boolean {
  if (kind === 'Application') return /^[a-z\d.*?-]+$/.test(name);
  return isDnsSubdomain(name) || (['Alert', 'Receiver'].includes(from.kind) && name === '*');
}
