import { Failure, unlessRejected } from '../../base/failure.ts';
import { jsonAsYaml, stringifyJson } from '../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, type ObjectType, refOf } from '../../base/objects.ts';
import type { ClusterConfig, Impersonation } from './config.ts';
import { type ApiResource, apiPath, Discovery } from './discovery.ts';
import { hasStatus, KubeError, UnknownKindError } from './errors.ts';
import { readJson, readJsonLines } from './response.ts';
import { type KubeRequest, type KubeResponse, KubeTransport } from './transport.ts';

const PAGE_SIZE = 250;

export interface ListOptions {
  /** Default: all. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
  /** Objects per page. */
  limit?: number;
}

export interface WriteOptions {
  fieldManager?: string;
  dryRun?: boolean;
  subresource?: string;
  fieldValidation?: 'Strict';
}

export interface DeleteOptions {
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  preconditions?: { uid?: string; resourceVersion?: string };
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: KubeObject;
}

interface ListBody {
  metadata: { resourceVersion: string; continue?: string };
  items: KubeObject[] | null;
}

const patchTypes = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
};

type Query = Record<string, string | number | boolean | undefined>;

interface ResourceRequest {
  method: string;
  subresource?: string;
  query?: Query;
  body?: unknown;
  contentType?: string;
  accept?: string;
  repeatable?: boolean;
  stream?: boolean;
}

interface KubeConnection {
  transport: KubeTransport;
  discovery: Discovery;
}

/** A thin client for any kind. It is bound to a signal and an identity; copies share connections. */
export class KubeClient {
  readonly signal: AbortSignal;
  readonly impersonation: Impersonation | undefined;
  readonly #connection: KubeConnection;

  private constructor(connection: KubeConnection, signal: AbortSignal, impersonation?: Impersonation) {
    this.#connection = connection;
    this.signal = signal;
    this.impersonation = impersonation;
  }

  static connect(
    config: ClusterConfig,
    signal: AbortSignal,
    transport = new KubeTransport(config),
  ): KubeClient {
    return new KubeClient({ transport, discovery: new Discovery(transport) }, signal);
  }

  get config(): ClusterConfig {
    return this.#connection.transport.config;
  }

  withSignal(signal: AbortSignal): KubeClient {
    return new KubeClient(this.#connection, signal, this.impersonation);
  }

  /** A copy that impersonates this user or, given undefined, uses the client's own identity. */
  as(impersonation: Impersonation | undefined): KubeClient {
    return new KubeClient(this.#connection, this.signal, impersonation);
  }

  close(): void {
    this.#connection.transport.close();
  }

  /** Also aborts discovery requests, which no signal cancels and which would keep the process alive. */
  destroy(): void {
    this.#connection.transport.destroy();
  }

  /** Throws UnknownKindError if the server doesn't serve it. */
  resolve(type: ObjectType): Promise<ApiResource> {
    return this.#connection.discovery.resolve(type, this.signal);
  }

  /** Every kind that the server has now, or those of one group. Fails if any group can't be read. */
  discover(group?: string): Promise<ApiResource[]> {
    return this.#connection.discovery.all(this.signal, group);
  }

  /** As kubectl and Helm do, leaves out the APIs that are down. Not for deciding that something is gone. */
  async discoverAvailable(group?: string): Promise<{ resources: ApiResource[]; unavailable: KubeError[] }> {
    const unavailable: KubeError[] = [];
    const resources = await this.#connection.discovery.all(this.signal, group, (error) =>
      unavailable.push(error),
    );
    return { resources, unavailable };
  }

  /** Undefined if the object, or its whole kind, is absent. */
  async get(ref: ObjectRef, { metadataOnly = false } = {}): Promise<KubeObject | undefined> {
    const accept = metadataOnly ? metadataAs('PartialObjectMetadata') : undefined;
    const object = await unlessAbsent(this.#json(ref, { method: 'GET', accept }));
    return object && withType(ref, object);
  }

  async list(type: ObjectType, options: ListOptions = {}): Promise<KubeObject[]> {
    const objects: KubeObject[] = [];
    for await (const { items } of this.pages(type, options)) objects.push(...items);
    return objects;
  }

  async *pages(
    type: ObjectType,
    options: ListOptions = {},
  ): AsyncGenerator<{ items: KubeObject[]; resourceVersion: string }> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, limit = PAGE_SIZE } = options;
    const accept = metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined;
    const collection = collectionOf(type, namespace);
    let next: string | undefined;
    do {
      const query = { labelSelector, fieldSelector, limit, continue: next };
      const page = await this.#json<ListBody>(collection, { method: 'GET', accept, query });
      next = page.metadata.continue || undefined;
      const items = (page.items ?? []).map((item) => withType(type, item));
      yield { items, resourceVersion: page.metadata.resourceVersion };
    } while (next);
  }

  /** One watch request, until the server ends it. An error inside the stream is thrown like any other. */
  async *watch(
    type: ObjectType,
    resourceVersion: string,
    options: ListOptions = {},
  ): AsyncGenerator<WatchEvent> {
    const { namespace, labelSelector, fieldSelector, metadataOnly } = options;
    // Spread out, so that all watches don't reconnect together.
    const timeoutSeconds = 300 + Math.floor(Math.random() * 300);
    const response = await this.#call(collectionOf(type, namespace), {
      method: 'GET',
      stream: true,
      accept: metadataOnly ? metadataAs('PartialObjectMetadata') : undefined,
      query: {
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        timeoutSeconds,
        labelSelector,
        fieldSelector,
      },
    });
    for await (const line of readJsonLines(response)) {
      const event = line as WatchEvent | { type: 'ERROR'; object: { code?: number } };
      if (event.type === 'ERROR') throw new KubeError(event.object.code ?? 500, event.object);
      yield { type: event.type, object: withType(type, event.object) };
    }
  }

  /** Never retried: after a connection reset, the caller must check whether the object was created. */
  async create(object: KubeObject, options: Omit<WriteOptions, 'subresource'> = {}): Promise<KubeObject> {
    const call = { method: 'POST', body: object, query: writeQuery(options), repeatable: false };
    return this.#json(collectionOf(object, object.metadata.namespace), call);
  }

  /** Server-side apply. `created` is true if the object didn't exist before. */
  async apply(
    object: KubeObject,
    options: WriteOptions & { fieldManager: string; force?: boolean },
  ): Promise<{ object: KubeObject; created: boolean }> {
    const response = await this.#call(refOf(object), {
      method: 'PATCH',
      subresource: options.subresource,
      contentType: patchTypes.apply,
      body: object,
      query: { ...writeQuery(options), force: options.force },
    });
    return { object: (await readJson(response)) as KubeObject, created: response.statusCode === 201 };
  }

  /** To guard a merge patch, put `metadata.resourceVersion` in it. */
  async patch(
    ref: ObjectRef,
    type: 'merge' | 'json',
    body: unknown,
    options: WriteOptions = {},
  ): Promise<KubeObject> {
    return this.#json(ref, {
      method: 'PATCH',
      subresource: options.subresource,
      contentType: patchTypes[type],
      body,
      query: writeQuery(options),
      repeatable: type !== 'json',
    });
  }

  /** False if it was already gone. */
  async delete(ref: ObjectRef, options: DeleteOptions = {}): Promise<boolean> {
    const { propagationPolicy = 'Background', preconditions } = options;
    const body = { propagationPolicy, preconditions };
    return (await unlessAbsent(this.#json(ref, { method: 'DELETE', body }))) !== undefined;
  }

  /** Any request, as this client's identity. The caller must read or dump the answer's body. */
  send(request: Omit<KubeRequest, 'impersonate' | 'signal'>): Promise<KubeResponse> {
    return this.#connection.transport.send({
      ...request,
      impersonate: this.impersonation,
      signal: this.signal,
    });
  }

  async #json<T = KubeObject>(target: RequestTarget, call: ResourceRequest): Promise<T> {
    return (await readJson(await this.#call(target, call))) as T;
  }

  async #call(target: RequestTarget, call: ResourceRequest): Promise<KubeResponse> {
    const { method, body, stream, repeatable = true } = call;
    const encode = call.contentType === patchTypes.apply ? jsonAsYaml : stringifyJson;
    const response = await this.send({
      method,
      path: pathOf(await this.resolve(target), target, call),
      body: body === undefined ? undefined : encode(body),
      headers: {
        ...(call.accept && { accept: call.accept }),
        ...(body !== undefined && { 'content-type': call.contentType ?? 'application/json' }),
      },
      repeatable,
      stream,
    });
    // A 404 for a missing object is JSON. A plain-text 404 means that the kind is no longer served.
    if (response.statusCode === 404 && !response.headers['content-type']?.includes('json')) {
      await response.body.dump();
      this.#connection.discovery.forget(target.apiVersion);
      throw new UnknownKindError(target);
    }
    return response;
  }
}

type RequestTarget = ObjectType & { name?: string; namespace?: string };

function collectionOf({ apiVersion, kind }: ObjectType, namespace: string | undefined): RequestTarget {
  return { apiVersion, kind, namespace };
}

function pathOf(
  resource: ApiResource,
  { name, namespace, kind }: RequestTarget,
  call: ResourceRequest,
): string {
  if (resource.namespaced && name !== undefined && !namespace) {
    throw new Failure('InvalidObject', `${formatRef({ kind, name })} has no namespace`, {
      fix: 'Set its metadata.namespace, or a targetNamespace',
    });
  }
  const segments = [
    ...(resource.namespaced && namespace ? ['namespaces', namespace] : []),
    resource.plural,
    ...(name === undefined ? [] : [name]),
    ...(call.subresource ? [call.subresource] : []),
  ];
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(call.query ?? {}))
    if (value !== undefined) query.set(key, `${value}`);
  return `${apiPath(resource.apiVersion)}/${segments.map(pathSegment).join('/')}${query.size > 0 ? `?${query}` : ''}`;
}

/** The server decodes a path before routing it, so escaping alone would let a name reach another resource. */
function pathSegment(segment: string): string {
  if (/^\.{0,2}$|[/%]/.test(segment)) {
    throw new Failure('InvalidObject', `${JSON.stringify(segment)} is not a Kubernetes name`, {
      fix: 'Use a name that is not empty, "." or "..", and has no "/" or "%"',
    });
  }
  return encodeURIComponent(segment);
}

function writeQuery({ fieldManager, dryRun, fieldValidation }: WriteOptions): Query {
  return { fieldManager, fieldValidation, dryRun: dryRun ? 'All' : undefined };
}

function metadataAs(kind: string): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
}

/** List items and metadata-only responses lack the object's own apiVersion and kind. */
function withType({ apiVersion, kind }: ObjectType, object: KubeObject): KubeObject {
  return Object.assign(object, { apiVersion, kind });
}

function unlessAbsent<T>(request: Promise<T>): Promise<T | undefined> {
  return unlessRejected(request, (error) => hasStatus(error, 404) || error instanceof UnknownKindError);
}
