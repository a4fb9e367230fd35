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

/** What Helm sees of an object in a list or a watch; undefined if it doesn't see it. */
export type View = (object: KubeObject) => KubeObject | undefined;

/** Changes what one run of Helm sees of the cluster, for what it has no flag for. */
export class Lens {
  readonly #kube: KubeClient;
  /** All by `group/plural`. */
  readonly #hidden = new Map<string, Set<string>>();
  readonly #barred = new Map<string, Map<string, KubeError>>();
  readonly #alterations = new Map<string, (object: KubeObject) => KubeObject>();

  #applying: { resources: Set<string>; hasBegun: boolean; onApplied(): void } | undefined;

  constructor(kube: KubeClient) {
    this.#kube = kube;
  }

  /** Helm finds the object gone, so it neither deletes it nor waits for it to go. */
  async hide(ref: ObjectRef): Promise<void> {
    const resource = await this.#resourceOf(ref);
    this.#hidden.set(resource, (this.#hidden.get(resource) ?? new Set<string>()).add(keyOf(ref)));
  }

  /** Helm gets this refusal whatever it asks of the object, also if the right to it comes during the run. */
  async bar(ref: ObjectRef, refusal: KubeError): Promise<void> {
    const resource = await this.#resourceOf(ref);
    const barred = this.#barred.get(resource) ?? new Map<string, KubeError>();
    this.#barred.set(resource, barred.set(keyOf(ref), refusal));
  }

  /** For the objects of a kind that Helm waits on. */
  async alter(type: ObjectType, alteration: (object: KubeObject) => KubeObject): Promise<void> {
    this.#alterations.set(await this.#resourceOf(type), alteration);
  }

  /** Helm applies all of a release before it waits, so its first watch after a write to one of `types` says that it has. */
  async onApplied(types: readonly ObjectType[], onApplied: () => void): Promise<void> {
    const resources = new Set<string>();
    // A kind that isn't served fails Helm itself, with a better message.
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

  /** The answer to give in place of the API server's, if any. */
  refusalOf({ group, plural, namespace, name }: ApiTarget): KubeError | undefined {
    if (name === undefined) return undefined;
    const [resource, key] = [`${group}/${plural}`, keyOf({ namespace, name })];
    return this.#hidden.get(resource)?.has(key) ? NOT_FOUND : this.#barred.get(resource)?.get(key);
  }

  /** Undefined if Helm sees the collection as it is. */
  viewOf({ group, plural }: ApiTarget): View | undefined {
    const [hidden, alter] = [
      this.#hidden.get(`${group}/${plural}`),
      this.#alterations.get(`${group}/${plural}`),
    ];
    if (!hidden && !alter) return undefined;
    return (object) => (hidden?.has(keyOf(object.metadata)) ? undefined : (alter?.(object) ?? object));
  }

  async #resourceOf(type: ObjectType): Promise<string> {
    return `${groupOf(type.apiVersion)}/${(await this.#kube.resolve(type)).plural}`;
  }
}
