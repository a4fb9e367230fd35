import { kindOf } from '../../api/kinds.ts';
import { referencesOf, type SpecReference } from '../../api/spec-references.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import { tryParse } from '../observations.ts';
import type { AccessRequest, ObjectId } from './decide.ts';

/** Empty for an object that is of none of our kinds, or that doesn't parse. */
export function referencesIn(object: KubeObject): SpecReference[] {
  const kind = kindOf(object);
  const resource = kind && tryParse(kind, object);
  return kind && resource ? referencesOf(kind, resource) : [];
}

export function requestFor(from: ObjectId, { to, use, paths, branch }: SpecReference): AccessRequest {
  return { from, to, use, paths, branch };
}

/** Adds the paths and the branch that `object` declares for the target, so that no caller can forget them. */
export function withDeclaredNeeds(request: AccessRequest, object: KubeObject): AccessRequest {
  const declared = referencesIn(object).filter(({ to }) => formatRef(to) === formatRef(request.to));
  return {
    ...request,
    paths: request.paths ?? declared.flatMap(({ paths = [] }) => paths),
    branch: declared.find(({ use }) => use === request.use)?.branch,
  };
}
