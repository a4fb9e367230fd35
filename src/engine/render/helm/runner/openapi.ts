/**
 * Helm spends most of each run downloading and parsing megabytes of OpenAPI, only to learn that the API
 * server validates fields itself. The proxy serves just the part that says so. Validation stays as strict.
 */

import { LRUCache } from 'lru-cache';
import { isRecord, valueAt } from '../../../../base/json.ts';
import { readJson } from '../../../../clients/kube/response.ts';
import type { TargetCluster } from '../../../credentials/cluster.ts';

const KIND = 'x-kubernetes-group-version-kind';
const documents = new LRUCache<string, string>({
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: ({ length }) => length,
});

/** With a hash in its URL, a document never changes. */
export function isOpenApiDocument(path: string): boolean {
  return /^\/openapi\/v3\/[^?]+\?(?:.*&)?hash=\w/.test(path);
}

export async function trimmedOpenApiDocument(
  path: string,
  { kube, connection }: Pick<TargetCluster, 'kube' | 'connection'>,
) {
  const key = `${connection} ${path}`;
  const known = documents.get(key);
  if (known) return known;
  // Drop the hash: the API server answers an outdated one with a redirect.
  const document = await readJson(
    await kube.send({ method: 'GET', path: path.replace(/\?.*/, ''), repeatable: true }),
  );
  const paths = valueAt(document, 'paths');
  const patches = Object.entries(isRecord(paths) ? paths : {}).flatMap(([url, operations]) => {
    const patch = valueAt(operations, 'patch');
    const parameters = valueAt(patch, 'parameters');
    return patch ? [[url, { patch: { [KIND]: valueAt(patch, KIND), parameters } }]] : [];
  });
  const components = { parameters: valueAt(document, 'components', 'parameters') };
  const trimmed = { openapi: valueAt(document, 'openapi'), paths: Object.fromEntries(patches), components };
  const text = JSON.stringify(trimmed);
  documents.set(key, text);
  return text;
}
