/** Finds the files that Image Updater mounts, and makes its registries.conf fit Fairlead's Pod. */
import { isMap, parseDocument } from 'yaml';
import { unlessInvalid } from '../../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { parseRegistriesConf } from '../../../engine/argocd/registries-conf.ts';
import type { UpdaterProcess } from '../../../inspect/cluster/image-updater/process.ts';
import { dataOf } from '../../../runtime/core-kinds.ts';
import type { ClusterReader } from '../cluster.ts';
import { cloudOf } from '../file-findings.ts';
import type { KeyRef } from '../file-flags.ts';
import type { ReplacedUpdater } from './scope.ts';

export interface MountedFile extends KeyRef {
  kind: 'ConfigMap' | 'Secret';
}

/** The key that is mounted at a path. `elsewhere` means another kind of volume, or the image itself. */
export function fileAt(
  { deployment, container }: UpdaterProcess,
  path: string,
): MountedFile | 'elsewhere' | undefined {
  const folderOf = (mount: unknown) => textAt(mount, 'mountPath').replace(/\/+$/, '');
  const [mount] = listAt(container, 'volumeMounts')
    .filter((one) => `${path}/`.startsWith(`${folderOf(one)}/`))
    .sort((a, b) => folderOf(b).length - folderOf(a).length);
  const volume = listAt(deployment.spec, 'template', 'spec', 'volumes').find(
    (one) => textAt(one, 'name') === textAt(mount, 'name'),
  );
  const source = valueAt(volume, 'configMap') ?? valueAt(volume, 'secret');
  if (!source) return 'elsewhere';
  const inside = (textAt(mount, 'subPath') + path.slice(folderOf(mount).length)).replace(/^\//, '');
  const items = listAt(source, 'items');
  const key =
    items.length > 0
      ? textAt(
          items.find((one) => textAt(one, 'path') === inside),
          'key',
        )
      : inside;
  if (!key) return undefined;
  const name = textAt(source, 'secretName');
  return name ? { kind: 'Secret', name, key } : { kind: 'ConfigMap', name: textAt(source, 'name'), key };
}

/** Empty if the object or the key is missing, and undefined if the user may not read it. */
export function readMounted(kube: ClusterReader, namespace: string, { kind, name, key }: MountedFile) {
  const reading = kube.get({ apiVersion: 'v1', kind, name, namespace });
  return unlessForbidden(reading.then((object) => `${(object && dataOf(object)[key]) ?? ''}`));
}

/** The Secret and key from which Image Updater gets a variable. */
export function secretBehind({ container }: UpdaterProcess, variable: string): KeyRef | undefined {
  const entry = listAt(container, 'env').findLast((one) => textAt(one, 'name') === variable);
  const ref = valueAt(entry, 'valueFrom', 'secretKeyRef');
  return ref ? { name: textAt(ref, 'name'), key: textAt(ref, 'key') } : undefined;
}

/**
 * Replaces the credentials that rest on Image Updater's Pod: a login script for a cloud's registry, and a variable
 * from a Secret. `accounted` are the variables and scripts that the file names, which have findings of their own.
 */
export function portRegistriesConf(text: string, { process, namespaces }: ReplacedUpdater) {
  const [notes, accounted] = [[] as string[], [] as string[]];
  const endpoints = unlessInvalid(() => parseRegistriesConf(Buffer.from(text), () => undefined)) ?? [];
  const document = parseDocument(text);
  for (const [index, endpoint] of endpoints.entries()) {
    const source = endpoint.credentials;
    if (source?.type !== 'env' && source?.type !== 'ext') continue;
    accounted.push(source.name);
    // One that an alias or a merge key gives stays, and is then reported as lacking.
    const entry = document.getIn(['registries', index]);
    if (!isMap(entry) || entry.anchor || !entry.has('credentials')) continue;
    const secret = source.type === 'env' && secretBehind(process, source.name);
    const cloud = source.type === 'ext' && cloudOf(endpoint);
    const replaces = `takes the place of ${source.type}:${source.name} for ${endpoint.url.host}`;
    if (secret) {
      const credentials = `secret:${process.namespace}/${secret.name}#${secret.key}`;
      entry.set('credentials', credentials);
      notes.push(`In registries.conf, ${credentials} ${replaces}`);
    } else if (cloud) {
      entry.delete('credentials');
      entry.set('provider', cloud);
      // Those for which the script signed in.
      entry.set('namespaces', namespaces?.join(',') ?? '*');
      notes.push(
        `In registries.conf, Fairlead's identity in ${cloud} ${replaces}, and must be able to read it`,
      );
    }
  }
  return { text: notes.length > 0 ? document.toString({ lineWidth: 0 }) : text, notes, accounted };
}
