import type { ImageRef } from '../../../api/image-policy.ts';
import type { Failure } from '../../../base/failure.ts';
import type { ObjectIdentity, Step } from '../../yaml-edit/yaml-file.ts';

export interface PolicyName {
  namespace: string;
  name: string;
}

/** An ImagePolicy, as far as an automation cares. */
export interface Policy extends PolicyName {
  /** Absent until it has chosen. */
  latest?: ImageRef;
  /** `policySelector` leaves it out. */
  excluded?: boolean;
}

export type ChosenPolicy = Policy & { latest: ImageRef };

export interface Position {
  /** From the root of the repository. */
  file: string;
  line: number;
}

/** One value that a marker or an annotation ties to a policy. */
export interface Claim extends Position {
  document: number;
  path: readonly Step[];
  /** Its position in `YamlFile.leaves`, if the value exists. */
  leaf?: number;
  by: 'marker' | 'annotation';
  /** For a digest, the path of the tag that it belongs with: the two are one place. */
  place?: readonly Step[];
  object: ObjectIdentity;
  /** `namespace:name`. */
  policy: string;
  /** The policy and the part of its choice, as in a marker. */
  setter: string;
  /** What is there now; '' if nothing is. */
  current: string;
  /** Absent if the policy isn't followed or has not chosen. */
  wanted?: string;
}

export type Change = Claim & { wanted: string };

/** Why a marker or an annotation has no effect. */
export interface Fault extends Position {
  failure: Failure;
  /** It refuses the policy's namespace, and says nothing of the automation's own rights. */
  steering?: boolean;
}

export function policyKey({ namespace, name }: PolicyName): string {
  return `${namespace}:${name}`;
}

export function placeOf({ file, document, path, place = path }: Claim): string {
  return JSON.stringify([file, document, place]);
}
