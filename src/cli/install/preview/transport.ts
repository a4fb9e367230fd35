/**
 * A view of a cluster that keeps every write in memory, so that the real controllers can run against it. The API
 * server gets only reads, access reviews, and creates and applies with `dryRun=All`.
 */
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { kinds } from '../../../api/kinds.ts';
import { parseSelector } from '../../../api/selectors.ts';
import { Failure } from '../../../base/failure.ts';
import {
  jsonAsYaml,
  listAt,
  mergePatch,
  parseJson,
  stringifyJson,
  textAt,
  valueAt,
} from '../../../base/json.ts';
import { type KubeObject, timestamp } from '../../../base/objects.ts';
import type { ClusterConfig } from '../../../clients/kube/config.ts';
import { apiPath } from '../../../clients/kube/discovery.ts';
import { KubeError } from '../../../clients/kube/errors.ts';
import { readJson } from '../../../clients/kube/response.ts';
import { type KubeRequest, type KubeResponse, KubeTransport } from '../../../clients/kube/transport.ts';
import { NO_OBJECT } from '../../../engine/apply/ssa/write.ts';
import { type Address, Overlay, type OverlayEntry } from './overlay.ts';

const RESOURCE_PATH =
  /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+)(?:\/(.+))?)?$/;
const COLLECTION_PATH = /^\/(?:api|apis\/([^/]+))\/[^/]+\/([^/]+)$/;
const ACCESS_REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const EVENTS = '/api/v1/events';
const NAMESPACES = '/api/v1/namespaces';
const SECRETS = '/api/v1/secrets';

/** A running Flux keeps changing these, so each of their objects stays as it was first read. */
const OWN_COLLECTIONS = new Set(kinds.map(({ apiVersion, plural }) => `${apiPath(apiVersion)}/${plural}`));

export interface DryRunListener {
  /** Called in the context of the run that wrote. A write to a status doesn't count. */
  onWrite(entry: OverlayEntry): void;
  onSecretRead(secret: KubeObject): void;
}

interface Call extends Address {
  request: KubeRequest;
  url: URL;
  subresource: string | undefined;
}

export class DryRunTransport extends KubeTransport {
  readonly #overlay = new Overlay();
  readonly #listener: DryRunListener;

  constructor(config: ClusterConfig, listener: DryRunListener) {
    super(config);
    this.#listener = listener;
  }

  override async send(request: KubeRequest): Promise<KubeResponse> {
    const call = parseCall(request);
    const { method, headers } = request;
    if (method === 'GET') return call && !call.subresource ? this.#read(call) : super.send(request);
    if (method === 'POST' && call?.collection === ACCESS_REVIEWS) return super.send(request);
    if (method === 'POST' && call?.collection === EVENTS) return answer(201, {});
    if (method === 'DELETE' && call?.name && !call.subresource) return this.#delete(call);
    const isApply = method === 'POST' || headers?.['content-type'] === 'application/apply-patch+yaml';
    if (isApply && call && !call.subresource) return this.#apply(call);
    if (method === 'PATCH' && call && (call.subresource ?? 'status') === 'status')
      return this.#patch(call, isApply);
    throw cannotSimulate(request);
  }

  async #read(call: Call): Promise<KubeResponse> {
    const { request, collection, url } = call;
    if (url.searchParams.has('watch')) return this.#watch(call);
    const known = call.name ? this.#overlay.find(call) : undefined;
    if (known) return known.current ? answer(200, known.current) : notFound();

    const isPinned = OWN_COLLECTIONS.has(collection) && !request.headers?.accept?.includes('PartialObject');
    const needsBody = isPinned || collection === SECRETS || this.#overlay.covers(call);
    const response = await super.send(request);
    if (!needsBody || response.statusCode !== 200) return response;
    const seen = (object: KubeObject) => {
      const address = { collection, namespace: object.metadata.namespace, name: object.metadata.name };
      const entry = isPinned ? this.#overlay.add(address, object) : this.#overlay.find(address);
      return entry ? entry.current : object;
    };
    const body = (await readJson(response)) as KubeObject;
    if (!call.name)
      return answer(200, {
        ...body,
        items: (listAt(body, 'items') as KubeObject[]).flatMap((one) => seen(one) ?? []),
      });
    if (collection === SECRETS) this.#listener.onSecretRead(body);
    const object = seen(body);
    return object ? answer(200, object) : notFound();
  }

  /** It shows only our own writes, so the caches stay as they were listed. */
  #watch(call: Call): KubeResponse {
    const body = new Readable({ read() {}, signal: call.request.signal });
    const selector = parseSelector(call.url.searchParams.get('labelSelector') ?? '');
    const stop = this.#overlay.watch(call, selector, (event) => body.push(`${stringifyJson(event)}\n`));
    return responseOf(200, body.on('close', stop));
  }

  /** The API server says what would be stored. That is then kept here, unless the caller asked for a dry run too. */
  async #apply(call: Call): Promise<KubeResponse> {
    const sent = bodyOf(call) as KubeObject;
    const address = { ...call, name: call.name ?? sent.metadata.name };
    const isWrite = !call.url.searchParams.has('dryRun');
    const entry = isWrite ? await this.#load(call, address) : this.#overlay.find(address);
    const { resourceVersion, uid: _uid, ...metadata } = sent.metadata;
    const mustCreate = call.request.method === 'POST' || resourceVersion === NO_OBJECT;
    if (isWrite && mustCreate && entry?.current) return conflict();

    // The API server still has an object that we have deleted, and would refuse its replacement.
    let result: KubeObject = { ...sent, metadata: { ...metadata, uid: randomUUID(), generation: 1 } };
    if (!entry?.original || entry.original.metadata.uid === entry.current?.metadata.uid) {
      // The API server doesn't know our versions.
      const response = await this.#sendAsDryRun(call, entry ? { ...sent, metadata } : sent);
      if (!entry || response.statusCode >= 300) return response;
      result = withLocalChanges((await readJson(response)) as KubeObject, entry);
    } else await this.#authorize(call, entry.current ? 'patch' : 'create');
    const status = entry.current ? 200 : 201;
    if (!isWrite) return answer(status, result);
    const stored = this.#overlay.write(address, result);
    this.#listener.onWrite(entry);
    return answer(status, stored);
  }

  #sendAsDryRun({ request, url }: Call, object: KubeObject): Promise<KubeResponse> {
    const query = new URLSearchParams(url.searchParams);
    query.set('dryRun', 'All');
    const body = request.method === 'POST' ? stringifyJson(object) : jsonAsYaml(object);
    return super.send({ ...request, path: `${url.pathname}?${query}`, body });
  }

  async #patch(call: Call, isApply: boolean): Promise<KubeResponse> {
    await this.#authorize(call, 'patch');
    const entry = await this.#load(call, call);
    const { current } = entry;
    if (!current) return notFound();
    const patch = bodyOf(call);
    const guard = valueAt(patch, 'metadata', 'resourceVersion');
    if (guard !== undefined && guard !== current.metadata.resourceVersion) return conflict();
    const patched =
      isApply || Array.isArray(patch)
        ? { ...current, status: replacedStatus(patch, call) }
        : (mergePatch(current, patch) as KubeObject);
    const isFinalized = patched.metadata.deletionTimestamp && !patched.metadata.finalizers?.length;
    const stored = this.#overlay.write(call, patched, isFinalized ? 'DELETED' : 'MODIFIED');
    if (!call.subresource) {
      entry.metadataPatches.push({ metadata: valueAt(patch, 'metadata') ?? {} });
      this.#listener.onWrite(entry);
    }
    return answer(200, stored);
  }

  /** Only our own finalizers can run here, so no other kind waits for one. */
  async #delete(call: Call): Promise<KubeResponse> {
    await this.#authorize(call, 'delete');
    const entry = await this.#load(call, call);
    const { current } = entry;
    if (!current) return notFound();
    const waits = OWN_COLLECTIONS.has(call.collection) && current.metadata.finalizers?.length;
    const metadata = { ...current.metadata, deletionTimestamp: timestamp() };
    const stored = this.#overlay.write(call, { ...current, metadata }, waits ? 'MODIFIED' : 'DELETED');
    this.#listener.onWrite(entry);
    return answer(200, stored);
  }

  /** For a write that the API server doesn't see. Other runs act on it, so a tenant must have the right to it. */
  async #authorize({ request, collection, namespace, name, subresource }: Call, verb: string): Promise<void> {
    const { impersonate, signal } = request;
    if (!impersonate) return;
    const [, group = '', resource] = COLLECTION_PATH.exec(collection) ?? [];
    // The API server takes a Namespace to be inside itself.
    const scope = collection === NAMESPACES ? name : namespace;
    const review = {
      spec: { resourceAttributes: { verb, group, resource, subresource, name, namespace: scope } },
    };
    const response = await super.send({
      method: 'POST',
      path: ACCESS_REVIEWS,
      headers: { 'content-type': 'application/json' },
      body: stringifyJson(review),
      impersonate,
      repeatable: true,
      signal,
    });
    if (valueAt(await readJson(response), 'status', 'allowed') === true) return;
    const message = `${impersonate.user} may not ${verb} ${resource}${scope ? ` in ${scope}` : ''}`;
    throw new KubeError(403, { reason: 'Forbidden', message });
  }

  async #load({ request, url, name }: Call, address: Address): Promise<OverlayEntry> {
    const known = this.#overlay.find(address);
    if (known) return known;
    const path = name ? url.pathname.replace(/\/status$/, '') : `${url.pathname}/${address.name}`;
    const response = await super.send({ method: 'GET', path, repeatable: true, signal: request.signal });
    if (response.statusCode !== 404)
      return this.#overlay.add(address, (await readJson(response)) as KubeObject);
    await response.body.dump();
    return this.#overlay.add(address, undefined);
  }
}

function parseCall(request: KubeRequest): Call | undefined {
  const url = new URL(request.path, 'http://api.invalid');
  const [, api, namespace, plural, name, subresource] = RESOURCE_PATH.exec(url.pathname) ?? [];
  const collection = `${api}/${plural}`;
  return api
    ? { request, url, collection, namespace, name: name && decodeURIComponent(name), subresource }
    : undefined;
}

function bodyOf({ request }: Call): unknown {
  return parseJson(String(request.body));
}

/** What the API server would have answered, had it seen our earlier writes. */
function withLocalChanges(answered: KubeObject, { current, metadataPatches }: OverlayEntry): KubeObject {
  if (!current) return answered;
  const patched = metadataPatches.reduce<unknown>(mergePatch, answered) as KubeObject;
  const { uid, resourceVersion, deletionTimestamp } = current.metadata;
  const metadata = { ...patched.metadata, uid, resourceVersion, deletionTimestamp };
  return { ...patched, metadata, status: current.status };
}

/** From an apply of a status, or from the only JSON patch that the controllers send. */
function replacedStatus(patch: unknown, { request }: Call): unknown {
  if (!Array.isArray(patch)) return valueAt(patch, 'status');
  const [only, ...others] = patch;
  if (others.length > 0 || textAt(only, 'path') !== '/status') throw cannotSimulate(request);
  return valueAt(only, 'value');
}

function cannotSimulate({ method, path }: KubeRequest): Failure {
  return new Failure('NotSimulated', `a dry run can't simulate ${method} ${path}`, { terminal: true });
}

const notFound = () => answer(404, { reason: 'NotFound', message: 'a dry run has deleted it' });
const conflict = () => answer(409, { reason: 'Conflict', message: 'a dry run has changed it' });

function answer(statusCode: number, body: unknown): KubeResponse {
  return responseOf(statusCode, Readable.from([Buffer.from(stringifyJson(body))]));
}

/** With the part of undici's response that the client uses. */
function responseOf(statusCode: number, stream: Readable): KubeResponse {
  const body = Object.assign(stream, { dump: async () => void stream.destroy() });
  return { statusCode, headers: { 'content-type': 'application/json' }, body } as unknown as KubeResponse;
}
