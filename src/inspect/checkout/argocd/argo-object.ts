import { ApplicationSet } from '../../../api/application.ts';
import { hasImageList } from '../../../api/application-annotations.ts';
import { Grant } from '../../../api/grant.ts';
import type { Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { isRecord, textAt } from '../../../base/json.ts';
import { groupKindOf, type KubeObject, type ObjectType } from '../../../base/objects.ts';
import type { SourceFiles } from '../../../engine/render/argocd/source-files.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { intendedTypeOf } from '../walk/argo-kinds.ts';
import type { DeclaredObject } from '../walk/cluster.ts';
import { fieldAt } from '../walk/locate.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';

export const Namespace = { apiVersion: 'v1', kind: 'Namespace' };
export const Secret = { apiVersion: 'v1', kind: 'Secret' };
export const Deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };

/** An object that decides how Applications are updated. */
export interface ArgoObject {
  id: ObjectId;
  object: KubeObject;
  /** With the fields that the API server would drop. */
  written: KubeObject;
  origin: Origin;
}

/** What declares objects: a file or folder that is applied by hand, a parent, an ApplicationSet or a Flux build. */
export interface Origin {
  folder: string;
  /** The YAML files that it may read. */
  files: string[];
  /** Those of `files` that it builds, which are therefore not applied by hand. */
  builds?: readonly string[];
  /** The Application that applies the objects, or the ApplicationSet that generates them. */
  parent?: ArgoObject;
  /** The parent's field that leads to them. */
  at?: FieldPath;
  /** The file or folder, if nothing is known to apply it. */
  root?: string;
  /** Whether it is built with made-up inputs, so that a failure proves nothing. */
  isGuess?: boolean;
  /** The Flux Kustomization that applies them. */
  kustomization?: DeclaredObject;
  /** Its objects if the checkout had these files. */
  produce(checkout: SourceFiles): Promise<KubeObject[]>;
}

/** Why an origin's objects are unknown. */
export interface OriginFault {
  origin: Origin;
  failure: Failure;
  /** Whether it would fail in the cluster too. */
  isCertain: boolean;
}

export function isOfType(object: ObjectType, type: ObjectType): boolean {
  return groupKindOf(object) === groupKindOf(type);
}

export function isRelevant(document: unknown): document is KubeObject {
  const type = { apiVersion: textAt(document, 'apiVersion'), kind: textAt(document, 'kind') };
  if (!textAt(document, 'metadata', 'name')) return false;
  if (hasImageList(Object(fieldAt(document, annotationsFieldOf(document))))) return true;
  if (isOfType(type, Deployment)) return isFairlead(document);
  return intendedTypeOf(type) !== undefined || [Grant, Namespace, Secret].some((it) => isOfType(type, it));
}

/** Argo CD's own variables, such as `${ARGOCD_APP_NAME}`, are known. */
export function hasUnknownPart(value: unknown): boolean {
  return hasUnknownValue(JSON.stringify(value ?? null).replaceAll('${ARGOCD_', ''));
}

/** People also put an image list on a workload's Pods. An ApplicationSet's template is a right place for one. */
export function annotationsFieldOf(document: unknown): FieldPath {
  const ofPods = ['spec', 'template', 'metadata', 'annotations'];
  const isOnPods =
    textAt(document, 'kind') !== ApplicationSet.kind && hasImageList(Object(fieldAt(document, ofPods)));
  return isOnPods ? ofPods : ['metadata', 'annotations'];
}

/** Wherever it is, and under any prefix. A source's values may have one for a child. */
export function imageListFieldOf(value: unknown): FieldPath | undefined {
  for (const [key, item] of isRecord(value) ? Object.entries(value) : []) {
    const rest =
      key.endsWith('image-list') && item !== null
        ? []
        : key === 'source'
          ? undefined
          : imageListFieldOf(item);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

export function isFairlead(deployment: unknown): boolean {
  return textAt(deployment, 'metadata', 'labels', 'app.kubernetes.io/name') === 'fairlead';
}

/** The API server drops a key that has no value. In Helm's values, such a key deletes a default. */
export function asStored(object: KubeObject): KubeObject {
  const pruned = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(pruned);
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, key === 'valuesObject' ? item : pruned(item)]),
    );
  };
  const { metadata, ...rest } = pruned(object) as KubeObject;
  const [labels, annotations] = [metadata.labels, metadata.annotations].map((map) =>
    isRecord(map) ? map : undefined,
  );
  const namespace = textAt(metadata, 'namespace') || undefined;
  return { ...rest, metadata: { name: metadata.name, namespace, labels, annotations } };
}
