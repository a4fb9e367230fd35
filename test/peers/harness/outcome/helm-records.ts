import { gunzipSync } from 'node:zlib';
import type { LiveObject } from '../../../../lab/kube-client.ts';
import { parseManifests } from '../../../../lab/manifests.ts';
import { fingerprint } from '../../../../src/base/digest.ts';
import { listAt, textAt, valueAt } from '../../../../src/base/json.ts';
import { scrub } from '../placeholders.ts';
import type { World } from '../world.ts';

const decoded = new WeakMap<LiveObject, object>();

/** One revision of a release, from the Secret in which Helm stores it. */
export function helmRecordOf(world: World, secret: LiveObject): object {
  const record = decoded.get(secret) ?? decode(world, secret);
  decoded.set(secret, record);
  return record;
}

function decode(world: World, { data, metadata }: LiveObject): object {
  const release: unknown = JSON.parse(
    gunzipSync(Buffer.from(atob(data?.release ?? ''), 'base64')).toString(),
  );
  const { createdAt: _created, modifiedAt: _modified, ...labels } = metadata.labels ?? {};
  const chart = valueAt(release, 'chart', 'metadata');
  const objectsIn = (manifest: string) =>
    parseManifests(manifest).map((object) => [
      `${object.kind}/${object.metadata?.name}`,
      fingerprint(scrub(world, object)).slice(0, 8),
    ]);
  const hooks = listAt(release, 'hooks').map((hook) => [
    textAt(hook, 'name'),
    `${listAt(hook, 'events').join(',')} ${textAt(hook, 'last_run', 'phase')}`.trim(),
  ]);
  return {
    labels,
    namespace: valueAt(release, 'namespace'),
    chart: `${textAt(chart, 'name')}@${textAt(chart, 'version')}`,
    values: valueAt(release, 'config'),
    applyMethod: valueAt(release, 'apply_method'),
    message: textAt(release, 'info', 'description'),
    notes: valueAt(release, 'info', 'notes'),
    manifest: Object.fromEntries(objectsIn(textAt(release, 'manifest'))),
    hooks: Object.fromEntries(hooks),
  };
}
