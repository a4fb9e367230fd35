import { z } from 'zod';
import { Failure } from '../base/failure.ts';
import type { KubeObject } from '../base/objects.ts';
import type { Watchable } from './caches.ts';

const OWNER_LABEL = /^(?:kustomize|helm)\.toolkit\.fluxcd\.io\/name(?:space)?$/;

function versionAndOwner({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion } = metadata;
  const owner = Object.entries(metadata.labels ?? {}).filter(([key]) => OWNER_LABEL.test(key));
  const labels = owner.length > 0 ? Object.fromEntries(owner) : undefined;
  return { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion, labels } };
}

/** Caches only the version and the owner labels. The content is read live when a run needs it. */
const versionOnlyKind = (kind: string): Watchable => ({
  apiVersion: 'v1',
  kind,
  namespaced: true,
  metadataOnly: true,
  mayBeForbidden: true,
  trim: versionAndOwner,
});

export const coreKinds = {
  Secret: versionOnlyKind('Secret'),
  ConfigMap: versionOnlyKind('ConfigMap'),
  ServiceAccount: versionOnlyKind('ServiceAccount'),
  Namespace: { apiVersion: 'v1', kind: 'Namespace', namespaced: false, metadataOnly: true },
} satisfies Record<string, Watchable>;

/** A manifest may hold a number where the API server wants a string. One such value must not hide the rest. */
const stringMap = z
  .record(
    z.string(),
    z.unknown().transform((value) => String(value ?? '')),
  )
  .catch({});

export interface DataOptions {
  /** False leaves out a ConfigMap's `binaryData`. */
  binaryData?: boolean;
}

/** The keys of a ConfigMap or Secret, live or as a manifest. */
export function dataOf(object: KubeObject, { binaryData = true }: DataOptions = {}): Record<string, Buffer> {
  const [text, binary] =
    object.kind === 'Secret'
      ? [object.stringData, object.data]
      : [object.data, binaryData ? object.binaryData : {}];
  const decode = (field: unknown, encoding: BufferEncoding) =>
    Object.entries(stringMap.parse(field)).map(
      ([key, value]) => [key, Buffer.from(value, encoding)] as const,
    );
  return Object.fromEntries([...decode(binary, 'base64'), ...decode(text, 'utf8')]);
}

const namedItems = z.array(z.object({ name: z.string() })).catch([]);

export function pullSecretNamesOf(serviceAccount: KubeObject | undefined): string[] {
  return namedItems.parse(serviceAccount?.imagePullSecrets).map(({ name }) => name);
}

export function secretNotFound(namespace: string, name: string): Failure {
  return new Failure('SecretNotFound', `the Secret ${namespace}/${name} doesn't exist`, {
    fix: 'Create it, or correct the reference to it',
  });
}
