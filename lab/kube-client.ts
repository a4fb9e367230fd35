import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Condition } from '../src/api/conditions.ts';
import { sleep } from '../src/base/concurrency.ts';
import type { KubeObject, ObjectName } from '../src/base/objects.ts';

const WAIT_MS = 90_000;

export interface KubeAccess {
  server: string;
  ca: string;
  token: string;
}

export interface LiveObject extends KubeObject {
  spec?: Record<string, unknown>;
  data?: Record<string, string>;
  status?: { conditions?: Condition[]; observedGeneration?: number; [field: string]: unknown };
}

/** Without `apiVersion`, the kind is looked up in every group. */
export interface Kind {
  kind: string;
  apiVersion?: string;
}

/** Any manifest fits this type. The namespace of a cluster-scoped kind is ignored. */
export interface Target extends Kind {
  metadata: ObjectName;
}

export interface Selection extends Kind {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface WriteOptions {
  fieldManager?: string;
  subresource?: string;
}

interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: LiveObject;
}

interface Resource extends Required<Kind> {
  plural: string;
  namespaced: boolean;
}

interface Discovery {
  items: {
    metadata: { name?: string };
    versions: {
      version: string;
      resources?: { resource: string; scope: string; responseKind?: { kind: string } }[];
    }[];
  }[];
}

interface Call {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The lab's own client. It shares no code with the product's, so tests check the product independently. */
export class KubeClient {
  readonly access: KubeAccess;
  readonly #agent: Agent;
  #resources: Resource[] = [];

  constructor(access: KubeAccess) {
    this.access = access;
    this.#agent = new Agent({ ca: access.ca, keepAlive: true });
  }

  /** Server-side apply, with conflicts forced. */
  apply(object: KubeObject, options: WriteOptions = {}): Promise<LiveObject> {
    return this.#write(object, object, 'application/apply-patch+yaml', options, { force: 'true' });
  }

  /** A server-side apply that is validated but not stored. */
  dryRun(object: KubeObject): Promise<LiveObject> {
    return this.#write(object, object, 'application/apply-patch+yaml', {}, { force: 'true', dryRun: 'All' });
  }

  /** A merge patch, or a JSON patch if given a list. */
  patch(target: Target, patch: object, options: WriteOptions = {}): Promise<LiveObject> {
    const type = Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
    return this.#write(target, patch, type, options);
  }

  async get(target: Target): Promise<LiveObject> {
    return this.request('GET', await this.#pathOf(target));
  }

  find(target: Target): Promise<LiveObject | undefined> {
    return this.get(target).catch(ignoreNotFound);
  }

  /** Asks for the deletion, and doesn't wait for it. */
  async delete(target: Target, options: object = {}): Promise<void> {
    const body = { propagationPolicy: 'Background', ...options };
    await this.request('DELETE', await this.#pathOf(target), { body }).catch(ignoreNotFound);
  }

  async list(selection: Selection): Promise<LiveObject[]> {
    return (await this.#list(selection)).items;
  }

  /** Yields the selected objects now and after each change, until `signal` aborts. Survives restarts. */
  async *observe(selection: Selection, signal: AbortSignal): AsyncGenerator<Observation> {
    for (;;) {
      try {
        yield* this.#observeOnce(selection, signal);
      } catch (error) {
        if (!signal.aborted && !isTransientError(error)) throw error;
      }
      if (signal.aborted) return;
      await sleep(100);
    }
  }

  /** Resolves to the first defined result of `pick` on the selected objects, or undefined on timeout. */
  async waitFor<T>(selection: Selection, pick: (all: LiveObject[]) => T | undefined): Promise<T | undefined> {
    for await (const { objects } of this.observe(selection, AbortSignal.timeout(WAIT_MS))) {
      const picked = pick([...objects.values()]);
      if (picked !== undefined) return picked;
    }
    return undefined;
  }

  async request<T = LiveObject>(method: string, path: string, call: Call = {}): Promise<T> {
    const response = await this.#open(method, path, call);
    const body = await text(response);
    return response.headers['content-type']?.includes('json') ? JSON.parse(body) : (body as T);
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.#lookUp(kind)) !== undefined;
  }

  close(): void {
    this.#agent.destroy();
  }

  async *#observeOnce(selection: Selection, signal: AbortSignal): AsyncGenerator<Observation> {
    const { items, version, path } = await this.#list(selection, signal);
    const objects = new Map(items.map((object) => [object.metadata.uid, object]));
    yield { objects, changed: items };
    const response = await this.#open('GET', `${path}&watch=true&resourceVersion=${version}`, { signal });
    try {
      for await (const line of createInterface({ input: response })) {
        const { type, object }: WatchEvent | { type: 'ERROR'; object: never } = JSON.parse(line);
        if (type === 'ERROR') return;
        if (type === 'DELETED') objects.delete(object.metadata.uid);
        else objects.set(object.metadata.uid, object);
        yield { objects, changed: type === 'DELETED' ? [] : [object] };
      }
    } finally {
      response.on('error', () => {}).destroy();
    }
  }

  async #list(selection: Selection, signal?: AbortSignal) {
    const { namespace, labelSelector = '', fieldSelector = '' } = selection;
    const resource = await this.#resourceOf(selection);
    const path = `${collectionPath(resource, namespace)}?${new URLSearchParams({ labelSelector, fieldSelector })}`;
    const list = await this.request<LiveObject & { items: LiveObject[] }>('GET', path, { signal });
    const items = list.items.map((item) => ({
      ...item,
      apiVersion: resource.apiVersion,
      kind: resource.kind,
    }));
    return { items, version: list.metadata.resourceVersion, path };
  }

  async #write(target: Target, body: object, type: string, options: WriteOptions, query = {}) {
    const { fieldManager = 'lab', subresource } = options;
    const path = [await this.#pathOf(target), subresource].filter(Boolean).join('/');
    const search = new URLSearchParams({ fieldManager, fieldValidation: 'Strict', ...query });
    return this.request('PATCH', `${path}?${search}`, { body, headers: { 'content-type': type } });
  }

  async #pathOf(target: Target): Promise<string> {
    const { name, namespace } = target.metadata;
    return `${collectionPath(await this.#resourceOf(target), namespace)}/${encodeURIComponent(name)}`;
  }

  /** A kind appears in discovery a moment after its CRD is created. */
  async #resourceOf(kind: Kind): Promise<Resource> {
    for (let attempt = 0; attempt < 50; attempt++) {
      const resource = await this.#lookUp(kind);
      if (resource) return resource;
      await sleep(200);
    }
    throw new Error(`the API server does not serve ${kind.kind} ${kind.apiVersion ?? ''}`);
  }

  async #lookUp({ kind, apiVersion }: Kind): Promise<Resource | undefined> {
    const matches = (resource: Resource) =>
      resource.kind === kind && (!apiVersion || resource.apiVersion === apiVersion);
    if (!this.#resources.some(matches)) {
      this.#resources = (await Promise.all([this.#discover('/api'), this.#discover('/apis')])).flat();
    }
    return this.#resources.find(matches);
  }

  async #discover(path: string): Promise<Resource[]> {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    const { items } = await this.request<Discovery>('GET', path, { headers: { accept } });
    return items.flatMap(({ metadata, versions }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map(({ resource, scope, responseKind }) => ({
          apiVersion: metadata.name ? `${metadata.name}/${version}` : version,
          kind: responseKind?.kind ?? '',
          plural: resource,
          namespaced: scope === 'Namespaced',
        })),
      ),
    );
  }

  async #open(method: string, path: string, { body, headers, signal }: Call): Promise<IncomingMessage> {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const allHeaders = {
      authorization: `Bearer ${this.access.token}`,
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'lab',
      ...headers,
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method, headers: allHeaders, agent: this.#agent, signal };
      request(`${this.access.server}${path}`, options, resolve).on('error', reject).end(payload);
    });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    throw new KubeError(status, `${method} ${path} answered ${status}: ${await text(response)}`);
  }
}

interface Observation {
  /** All that is selected, by UID. */
  objects: ReadonlyMap<string | undefined, LiveObject>;
  /** What was added or modified since the last observation. */
  changed: readonly LiveObject[];
}

export function selectOne({ apiVersion, kind, metadata }: Target): Selection {
  return { apiVersion, kind, namespace: metadata.namespace, fieldSelector: `metadata.name=${metadata.name}` };
}

function collectionPath({ apiVersion, plural, namespaced }: Resource, namespace?: string): string {
  const root = apiVersion.includes('/') ? '/apis' : '/api';
  return `${root}/${apiVersion}${namespaced && namespace ? `/namespaces/${namespace}` : ''}/${plural}`;
}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof KubeError && error.status === 404) return undefined;
  throw error;
}

/** Errors from a server that is down or starting: a socket error, a truncated line, or a busy status. */
export function isTransientError(error: unknown): boolean {
  if (error instanceof KubeError) return error.status === 410 || error.status === 429 || error.status >= 500;
  return error instanceof SyntaxError || (error instanceof Error && 'code' in error);
}

/** A kubeconfig, as JSON. `user` replaces the token, say with a client certificate or an exec plugin. */
export function kubeconfigOf(
  access: KubeAccess,
  options: { namespace?: string; user?: object } = {},
): string {
  const { namespace, user = { token: access.token } } = options;
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab', namespace } }],
    clusters: [
      { name: 'lab', cluster: { server: access.server, 'certificate-authority-data': btoa(access.ca) } },
    ],
    users: [{ name: 'lab', user }],
  });
}
