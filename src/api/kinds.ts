import { groupOf, type ObjectType } from '../base/objects.ts';
import { GitRepository } from './git-repository.ts';
import { Grant } from './grant.ts';
import { ImagePolicy } from './image-policy.ts';
import { ImageRepository } from './image-repository.ts';
import { ImageUpdateAutomation } from './image-update-automation.ts';
import type { Kind } from './kind.ts';
import { Kustomization } from './kustomization.ts';
import { NamespaceGrant } from './namespace-grant.ts';

/** Every kind that Fairlead has a CRD for. */
export const kinds: readonly Kind[] = [
  GitRepository,
  Kustomization,
  ImageRepository,
  ImagePolicy,
  ImageUpdateAutomation,
  Grant,
  NamespaceGrant,
];

/** The kind that a person means by its name, plural or short name, in any case. */
export function findKind(name: string): Kind | undefined {
  const wanted = name.toLowerCase();
  return kinds.find(({ kind, plural, shortNames = [] }) =>
    [kind.toLowerCase(), plural, ...shortNames].includes(wanted),
  );
}

/** The kind of an object, in any version. The group counts: kustomize has a Kustomization of its own. */
export function kindOf({ apiVersion, kind }: ObjectType): Kind | undefined {
  return kinds.find((entry) => entry.kind === kind && entry.group === groupOf(apiVersion));
}
