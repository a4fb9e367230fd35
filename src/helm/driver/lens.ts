import { groupOf, type KubeObject, keyOf, type ObjectRef, type ObjectType } from '../../base/objects.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { ApiTarget } from './routes.ts';

/** What Helm sees of an object in a list or a watch; undefined if it doesn't see it. */
export type View = (object: KubeObject) => KubeObject | undefined;

/** Changes what one run of Helm sees of the cluster, for what it has no flag for. */
export class Lens {
  readonly #kube: KubeClient;
  /** Both by `group/plural`. */
  readonly #hidden = new Map<string, Set<string>>();
  readonly #alterations = new Map<string, (object: KubeObject) => KubeObject>();

  constructor(kube: KubeClient) {
    this.#kube = kube;
  }

  /** Helm finds the object gone, so it neither deletes it nor waits for it to go. */
  async hide(ref: ObjectRef): Promise<void> {
    const resource = await this.#resourceOf(ref);
    this.#hidden.set(resource, (this.#hidden.get(resource) ?? new Set<string>()).add(keyOf(ref)));
  }

  /** For the objects of a kind that Helm waits on. */
  async alter(type: ObjectType, alteration: (object: KubeObject) => KubeObject): Promise<void> {
    this.#alterations.set(await this.#resourceOf(type), alteration);
  }

  hides({ group, plural, namespace, name }: ApiTarget): boolean {
    return (
      name !== undefined && this.#hidden.get(`${group}/${plural}`)?.has(keyOf({ namespace, name })) === true
    );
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
