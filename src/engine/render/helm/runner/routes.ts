/** Parses and rewrites the URLs of Helm's requests to the proxy. */
import { HELM_CONTROLLER } from '../../../apply/conventions.ts';
import type { ReleasePlace } from '../release-place.ts';

const RESOURCE = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+)(?=\/))?\/([^/]+)(?:\/([^/]+))?$/;

/** An object, or without `name` a collection. */
export interface ApiTarget {
  group: string;
  namespace: string;
  plural: string;
  name?: string;
}

export interface ProxyRoute {
  path: string;
  /** Absent for Helm's records, discovery and subresources. */
  target?: ApiTarget;
  watch: boolean;
}

/** Sends Helm's records to the storage namespace, and gives its writes our field manager. */
export function routeHelmRequest(method: string, requested: string, place: ReleasePlace): ProxyRoute {
  const url = new URL(`http://helm${requested}`);
  const query = url.searchParams;
  const target = targetOf(url.pathname);
  const isRecord = target !== undefined && isRecordRequest(method, target, query, place);
  if (isRecord)
    url.pathname = url.pathname.replace(/(?<=^\/api\/v1\/namespaces\/)[^/]+/, place.storageNamespace);
  if (['POST', 'PUT', 'PATCH'].includes(method)) query.set('fieldManager', HELM_CONTROLLER);
  return {
    path: url.pathname + url.search,
    target: isRecord ? undefined : target,
    watch: query.get('watch') === 'true',
  };
}

function targetOf(path: string): ApiTarget | undefined {
  const [, group = '', namespace = '', plural, name] = RESOURCE.exec(path) ?? [];
  return plural ? { group, namespace, plural, name: name && decodeURIComponent(name) } : undefined;
}

function isRecordRequest(
  method: string,
  target: ApiTarget,
  query: URLSearchParams,
  place: ReleasePlace,
): boolean {
  if (target.group !== '' || target.plural !== 'secrets' || target.namespace !== place.namespace)
    return false;
  // Helm names a field manager when it writes a chart's Secret, and none when it writes a record.
  if (query.has('fieldManager')) return false;
  if (target.name !== undefined)
    return /^sh\.helm\.release\.v1\.(.+)\.v\d+$/.exec(target.name)?.[1] === place.name;
  const selector = query.get('labelSelector')?.split(',') ?? [];
  return method === 'POST' || (selector.includes('owner=helm') && selector.includes(`name=${place.name}`));
}
