import type { z } from 'zod';
import type { ObjectMeta, ObjectType } from '../base/objects.ts';
import type { WrittenReference } from './spec-references.ts';

export interface PrinterColumn {
  name: string;
  type: 'string' | 'date' | 'integer' | 'boolean';
  jsonPath: string;
  priority?: number;
}

interface KindDefinition<Spec, Status> {
  group: string;
  version: string;
  kind: string;
  plural: string;
  /** Default: true. */
  namespaced?: boolean;
  shortNames?: readonly string[];
  categories?: readonly string[];
  columns?: readonly PrinterColumn[];
  spec: z.ZodType<Spec>;
  /** Every field is optional, so `{}` is the status of a new object. */
  status: z.ZodType<Status>;
  /** False if the CRD has no status. Default: true. */
  hasStatus?: boolean;
  /** The objects that a spec refers to. Read them with `referencesOf`. */
  references?(spec: NoInfer<Spec>, metadata: Pick<ObjectMeta, 'annotations'>): WrittenReference[];
}

/** One definition gives a kind its types, its validation and its CRD. */
export interface Kind<Spec = unknown, Status = unknown> extends KindDefinition<Spec, Status>, ObjectType {
  namespaced: boolean;
  hasStatus: boolean;
}

export function defineKind<Spec, Status>(definition: KindDefinition<Spec, Status>): Kind<Spec, Status> {
  return {
    namespaced: true,
    hasStatus: true,
    ...definition,
    apiVersion: `${definition.group}/${definition.version}`,
  };
}

/** An object of one of our kinds, parsed, with its defaults filled in. */
export interface Resource<Spec = unknown, Status = unknown> extends ObjectType {
  /** `namespace` is '' for a cluster-scoped object. */
  metadata: ObjectMeta & { namespace: string };
  spec: Spec;
  status: Status;
}

export type ResourceOf<K> = K extends Kind<infer Spec, infer Status> ? Resource<Spec, Status> : never;
