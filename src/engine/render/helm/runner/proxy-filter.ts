import { getOrInsert } from '../../../../base/collections.ts';
import { isRecord, parseJson, stringifyJson } from '../../../../base/json.ts';
import {
  groupOf,
  type KubeObject,
  keyOf,
  type ObjectRef,
  type ObjectType,
} from '../../../../base/objects.ts';
import type { KubeClient } from '../../../../clients/kube/client.ts';
import { KubeError } from '../../../../clients/kube/errors.ts';
import type { ApiTarget } from './routes.ts';

const NOT_FOUND = new KubeError(404, { reason: 'NotFound', message: 'NotFound' });

/** Maps an object in a list or watch to what Helm sees. Undefined hides the object. */
export type ObjectTransform = (object: KubeObject) => KubeObject | undefined;

/** Changes what one Helm run sees of the cluster, to get behaviour that Helm has no flag for. */
export class ProxyFilter {
  readonly #kube: KubeClient;
  /** These maps are keyed by `group/plural`. */
  readonly #hidden = new Map<string, Set<string>>();
  readonly #denied = new Map<string, Map<string, KubeError>>();
  readonly #transforms = new Map<string, (object: KubeObject) => KubeObject>();
  readonly #rewrites = new Map<string, (body: KubeObject) => KubeObject>();

  #applying: { resources: Set<string>; hasBegun: boolean; onApplied(): void } | undefined;

  constructor(kube: KubeClient) {
    this.#kube = kube;
  }

  /** Helm gets 404 for the object, so it neither deletes it nor waits for its deletion. */
  async hide(ref: ObjectRef): Promise<void> {
    getOrInsert(this.#hidden, await this.#resourceOf(ref), () => new Set()).add(keyOf(ref));
  }

  /** Every request for the object gets this error, even if RBAC starts to allow it during the run. */
  async deny(ref: ObjectRef, refusal: KubeError): Promise<void> {
    getOrInsert(this.#denied, await this.#resourceOf(ref), () => new Map()).set(keyOf(ref), refusal);
  }

  /** Transforms the objects of this kind in lists and watches, which Helm's wait reads. */
  async transform(type: ObjectType, transform: (object: KubeObject) => KubeObject): Promise<void> {
    this.#transforms.set(await this.#resourceOf(type), transform);
  }

  /** Rewrites what Helm writes to objects of this kind: a whole object, or a merge patch. */
  async rewrite(type: ObjectType, rewrite: (body: KubeObject) => KubeObject): Promise<void> {
    this.#rewrites.set(await this.#resourceOf(type), rewrite);
  }

  /** The body to send for a request. Helm sends JSON, also for a server-side apply. */
  bodyFor(method: string, target: ApiTarget | undefined, body: Buffer): Buffer {
    const rewrite = target && method !== 'DELETE' && this.#rewrites.get(`${target.group}/${target.plural}`);
    const parsed = rewrite && parseJson(body.toString());
    // A list is a JSON patch, with which Helm changes only managedFields.
    return rewrite && isRecord(parsed) ? Buffer.from(stringifyJson(rewrite(parsed as KubeObject))) : body;
  }

  /** Calls back at Helm's first watch after a write to one of `types`: Helm applies everything, then waits. */
  async onApplied(types: readonly ObjectType[], onApplied: () => void): Promise<void> {
    const resources = new Set<string>();
    // Let Helm itself fail on a kind that isn't served: its message is better.
    for (const type of types) resources.add(await this.#resourceOf(type).catch(() => ''));
    this.#applying = { resources, hasBegun: false, onApplied };
  }

  noteRequest(method: string, { group, plural }: ApiTarget, watch: boolean): void {
    const applying = this.#applying;
    if (!applying) return;
    applying.hasBegun ||=
      method !== 'GET' && method !== 'DELETE' && applying.resources.has(`${group}/${plural}`);
    if (!watch || !applying.hasBegun) return;
    this.#applying = undefined;
    applying.onApplied();
  }

  /** The error to return instead of forwarding the request, if any. */
  errorFor({ group, plural, namespace, name }: ApiTarget): KubeError | undefined {
    if (name === undefined) return undefined;
    const [resource, key] = [`${group}/${plural}`, keyOf({ namespace, name })];
    return this.#hidden.get(resource)?.has(key) ? NOT_FOUND : this.#denied.get(resource)?.get(key);
  }

  /** Undefined if the collection is not filtered. */
  transformFor({ group, plural }: ApiTarget): ObjectTransform | undefined {
    const hidden = this.#hidden.get(`${group}/${plural}`);
    const transform = this.#transforms.get(`${group}/${plural}`);
    if (!hidden && !transform) return undefined;
    return (object) => (hidden?.has(keyOf(object.metadata)) ? undefined : (transform?.(object) ?? object));
  }

  async #resourceOf(type: ObjectType): Promise<string> {
    return `${groupOf(type.apiVersion)}/${(await this.#kube.resolve(type)).plural}`;
  }
}
