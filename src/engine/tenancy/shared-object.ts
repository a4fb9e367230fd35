/** The part of an object that a namespace may know, when a Grant shares that object with it. */

import { isRecord, listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import { FIX_SUGGESTED } from '../../runtime/status.ts';

/** Marks a copy whose original signs in to its server, so that a failed fetch can say why. */
const CREDENTIALS = 'fairlead.dev/credentials';
const credentialFields = ['secretRef', 'certSecretRef', 'proxySecretRef', 'serviceAccountName'];

const WITHHELD = 'its message can quote files that no Grant shares with you, so ask its owner for it';

/** These say why an object has no conditions, or old ones. */
const statusLevelFields = ['spec.suspend', 'spec.type'];
const sourceFields = ['spec.interval', 'spec.url', 'spec.insecure', 'status.artifact.revision'];

/** What `read` adds. Only listed fields are copied, so a new field of a kind stays private. */
const readLevelFields: Partial<Record<string, readonly string[]>> = {
  GitRepository: [...sourceFields, 'spec.ref', 'spec.ignore', 'spec.include', 'spec.recurseSubmodules'],
  OCIRepository: [...sourceFields, 'spec.ref', 'spec.ignore', 'spec.layerSelector'],
  HelmRepository: sourceFields,
  Bucket: [...sourceFields, 'spec.ignore'],
  ExternalArtifact: sourceFields,
  HelmChart: [
    ...sourceFields,
    'spec.chart',
    'spec.version',
    'spec.sourceRef',
    'spec.reconcileStrategy',
    'spec.valuesFiles',
    'spec.ignoreMissingValuesFiles',
  ],
  ImageRepository: [
    ...sourceFields,
    'spec.image',
    'spec.exclusionList',
    'status.lastScanResult.latestTags',
    'status.lastScanResult.revision',
    'status.lastScanResult.tagCount',
  ],
  ImagePolicy: ['spec.imageRepositoryRef', 'spec.policy', 'spec.filterTags', 'status.latestRef'],
  ConfigMap: ['data', 'binaryData'],
};

export type SharedLevel = 'status' | 'read';

/** Labels and annotations are left out too: kubectl keeps a whole copy of the object in one. */
export function sharedPartOf(object: KubeObject, level: SharedLevel): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace, generation } = metadata;
  const { url, secrets } = splitUrl(textAt(object.spec, 'url'));
  const signsIn =
    secrets.length > 0 ||
    valueAt(metadata.annotations, CREDENTIALS) ||
    credentialFields.some((field) => valueAt(object.spec, field));
  const annotations = level === 'read' && signsIn ? { [CREDENTIALS]: 'withheld' } : undefined;
  const shared: KubeObject = { apiVersion, kind, metadata: { name, namespace, generation, annotations } };
  for (const field of [...statusLevelFields, ...((level === 'read' && readLevelFields[kind]) || [])]) {
    const path = field.split('.');
    setAt(shared, path, field === 'spec.url' ? url : valueAt(object, ...path));
  }
  const conditions = listAt(object.status, 'conditions')
    .filter(isRecord)
    .filter(({ type }) => type === 'Ready' || type === FIX_SUGGESTED)
    .map((condition) => ({ ...condition, message: redact(textAt(condition, 'message'), secrets) }));
  if (conditions.length > 0) setAt(shared, ['status', 'conditions'], conditions);
  return shared;
}

/** For a namespace that may not read an object's messages. The status and the reason remain. */
export function withoutMessages(shared: KubeObject): KubeObject {
  if (!isRecord(shared.status)) return shared;
  const conditions = listAt(shared.status, 'conditions')
    .filter(isRecord)
    .filter(({ type }) => type === 'Ready')
    .map((condition) => ({ ...condition, message: condition.status === 'True' ? '' : WITHHELD }));
  return { ...shared, status: { ...shared.status, conditions } };
}

export function lacksCredentials({ metadata }: Pick<KubeObject, 'metadata'>): boolean {
  return metadata.annotations?.[CREDENTIALS] !== undefined;
}

/** A token can be the user name, the password or a query. A URL that doesn't parse may hold one anywhere. */
function splitUrl(text: string): { url: string | undefined; secrets: string[] } {
  if (!URL.canParse(text)) return { url: undefined, secrets: text ? [text] : [] };
  const url = new URL(text);
  const username = url.protocol === 'ssh:' ? '' : url.username;
  const secrets = [username, url.password, url.search, url.hash].filter(Boolean);
  if (secrets.length === 0) return { url: text, secrets };
  Object.assign(url, { password: '', search: '', hash: '' }, username && { username: '' });
  return { url: url.href, secrets };
}

function setAt(target: object, [key = '', ...rest]: readonly string[], value: unknown): void {
  if (value === undefined) return;
  const child = rest.length === 0 ? value : (valueAt(target, key) ?? {});
  Reflect.set(target, key, child);
  if (rest.length > 0 && isRecord(child)) setAt(child, rest, value);
}
