import type { ImageRef } from '../../../api/image-policy.ts';
import type { Failure } from '../../../base/failure.ts';
import type { ObjectIdentity, PathStep } from '../../yaml-edit/yaml-file.ts';

export interface PolicyName {
  namespace: string;
  name: string;
}

/** The parts of an ImagePolicy that an automation uses. */
export interface PolicySummary extends PolicyName {
  /** Absent until the policy has chosen a tag. */
  latest?: ImageRef;
  /** `policySelector` leaves it out. */
  excluded?: boolean;
}

export type ChosenPolicy = PolicySummary & { latest: ImageRef };

export interface ClaimPosition {
  /** From the root of the repository. */
  file: string;
  line: number;
}

/** One value that a marker or an annotation ties to a policy. */
export interface PolicyClaim extends ClaimPosition {
  document: number;
  path: readonly PathStep[];
  /** Its position in `YamlFile.leaves`, if the value exists. */
  leaf?: number;
  by: 'marker' | 'annotation';
  /** Where the annotation is, and so where its problems are reported. */
  annotation?: ClaimPosition;
  /** For a digest, the path of its tag. The two count as one field when policies conflict. */
  tagPath?: readonly PathStep[];
  object: ObjectIdentity;
  /** `namespace:name`. */
  policy: string;
  /** `namespace:name[:field]`, as in a marker. */
  setter: string;
  /** The current value; '' if there is none. */
  current: string;
  /** Absent if the policy isn't followed or has not chosen. */
  wanted?: string;
}

export type PolicyChange = PolicyClaim & { wanted: string };

/** Why a marker or an annotation has no effect. */
export interface MarkerProblem extends ClaimPosition {
  failure: Failure;
  /** The access error is about the tenant whose text it is, not the automation's own rights. */
  deniedToTenant?: boolean;
}

/** How many problems an automation's status lists. */
export const MAX_REPORTED_PROBLEMS = 10;

export function policyKey({ namespace, name }: PolicyName): string {
  return `${namespace}:${name}`;
}

export function claimedFieldKey({ file, document, path, tagPath: place = path }: PolicyClaim): string {
  return JSON.stringify([file, document, place]);
}
