import { z } from 'zod';
import { abortable, mapLimited } from '../../base/concurrency.ts';
import type { ObjectType } from '../../base/objects.ts';
import { listOrEmpty } from '../../base/schemas.ts';
import { hasStatus, KubeError, UnknownKindError } from './errors.ts';
import { readJson } from './response.ts';
import type { KubeTransport } from './transport.ts';

const API_VERSION = /^(?:[a-z0-9][a-z0-9.-]*\/)?[a-z0-9][a-z0-9-]*$/;

export interface ApiResource extends ObjectType {
  plural: string;
  namespaced: boolean;
  verbs: readonly string[];
  shortNames: readonly string[];
}

const names = listOrEmpty(z.string());
const resourceList = z.object({
  resources: listOrEmpty(
    z.object({
      name: z.string(),
      kind: z.string(),
      namespaced: z.boolean(),
      verbs: names,
      shortNames: names,
    }),
  ),
});
const groupVersion = z.object({ groupVersion: z.string() });
const groupList = z.object({
  groups: z.array(
    z.object({ name: z.string(), versions: z.array(groupVersion), preferredVersion: groupVersion }),
  ),
});

export function apiPath(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

/** What an API server serves, read a group at a time and again whenever a kind is unknown. */
export class Discovery {
  readonly #transport: KubeTransport;
  readonly #known = new Map<string, readonly ApiResource[]>();
  readonly #loading = new Map<string, Promise<readonly ApiResource[]>>();

  constructor(transport: KubeTransport) {
    this.#transport = transport;
  }

  async resolve(type: ObjectType, signal: AbortSignal): Promise<ApiResource> {
    const find = (resources?: readonly ApiResource[]) => resources?.find(({ kind }) => kind === type.kind);
    const known = find(this.#known.get(type.apiVersion));
    if (known) return known;
    // A request that began before this call may predate the CRD, so a miss in it needs a new request.
    const earlier = this.#loading.get(type.apiVersion);
    const resource =
      (earlier && find(await abortable(earlier, signal))) ?? find(await this.#load(type.apiVersion, signal));
    if (!resource) throw new UnknownKindError(type);
    return resource;
  }

  forget(apiVersion: string): void {
    this.#known.delete(apiVersion);
  }

  /** Every kind, once, in its preferred version, bypassing the cache. Without `onUnavailable`, one API that is down fails it. */
  async all(
    signal: AbortSignal,
    onlyGroup?: string,
    onUnavailable?: (error: KubeError) => void,
  ): Promise<ApiResource[]> {
    const load = (apiVersion: string) =>
      this.#load(apiVersion, signal).catch((error: unknown) => {
        if (!onUnavailable || !(error instanceof KubeError) || error.status === 401) throw error;
        onUnavailable(error);
        return [];
      });
    const { groups } = groupList.parse(await this.#get('/apis', signal));
    const versionsByGroup = [
      { name: '', apiVersions: ['v1'] },
      ...groups.map(({ name, preferredVersion, versions }) => ({
        name,
        apiVersions: [...new Set([preferredVersion, ...versions].map((version) => version.groupVersion))],
      })),
    ].filter(({ name }) => onlyGroup === undefined || name === onlyGroup);
    const perGroup = await mapLimited(versionsByGroup, 8, async ({ apiVersions }) => {
      const resources = (await Promise.all(apiVersions.map(load))).flat();
      return resources.filter(
        (resource) => resources.find(({ kind }) => kind === resource.kind) === resource,
      );
    });
    return perGroup.flat();
  }

  #load(apiVersion: string, signal: AbortSignal): Promise<readonly ApiResource[]> {
    const loading =
      this.#loading.get(apiVersion) ?? this.#read(apiVersion).finally(() => this.#loading.delete(apiVersion));
    this.#loading.set(apiVersion, loading);
    return abortable(loading, signal);
  }

  async #read(apiVersion: string): Promise<readonly ApiResource[]> {
    if (!API_VERSION.test(apiVersion)) return [];
    try {
      // Shared by many callers, so none may cancel it; the transport's timeouts bound it.
      const { resources } = resourceList.parse(
        await this.#get(apiPath(apiVersion), new AbortController().signal),
      );
      const served = resources
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, ...resource }) => ({ ...resource, plural: name, apiVersion }));
      this.#known.set(apiVersion, served);
      return served;
    } catch (error) {
      if (error instanceof KubeError && error.status >= 500) {
        const message = `the API ${apiVersion} is unavailable: ${error.message}`;
        throw new KubeError(error.status, { reason: error.reason, message });
      }
      if (!hasStatus(error, 404)) throw error;
      this.forget(apiVersion);
      return [];
    }
  }

  async #get(path: string, signal: AbortSignal): Promise<unknown> {
    return readJson(await this.#transport.send({ method: 'GET', path, repeatable: true, signal }));
  }
}
