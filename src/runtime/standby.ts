import { type LabelSelector, matchesSelector } from '../api/selectors.ts';
import { groupBy } from '../base/collections.ts';
import type { KubeObject } from '../base/objects.ts';

/** The objects that a running controller of another program reconciles. */
export interface Rival {
  kinds: readonly string[];
  /** Default: all. */
  namespace?: string | undefined;
  shard: LabelSelector;
  /** Its `namespace/name`, where a Deployment shows that the rival runs. */
  deployment?: string;
}

export interface DescribedRival extends Rival {
  /** A sentence that says what Fairlead leaves to it, and why. */
  message: string;
}

export function reconciles({ kinds, namespace, shard }: Rival, { kind, metadata }: KubeObject): boolean {
  return (
    kinds.includes(kind) &&
    (namespace === undefined || namespace === metadata.namespace) &&
    matchesSelector(metadata.labels, shard)
  );
}

type Covers = (object: KubeObject) => boolean;

/** Says which objects this instance leaves to rivals. */
export class Standby {
  rivalFor: (object: KubeObject) => Rival | undefined = () => undefined;
  covers: Covers = () => false;
  readonly #rivals = new Map<string, readonly Rival[]>();
  readonly #listeners = new Set<(coveredBefore: Covers) => void>();

  /** Replaces the rivals that belong to one program. */
  replace(rivals: readonly Rival[], program = 'Flux'): void {
    this.#rivals.set(program, rivals);
    // By namespace, so that a tenant's Leases cost other namespaces nothing.
    const byNamespace = groupBy([...this.#rivals.values()].flat(), ({ namespace }) => namespace);
    const coveredBefore = this.covers;
    const rivalFor = (object: KubeObject) => {
      const findIn = (namespace?: string) =>
        byNamespace.get(namespace)?.find((rival) => reconciles(rival, object));
      return findIn() ?? findIn(object.metadata.namespace);
    };
    this.rivalFor = rivalFor;
    this.covers = (object) => rivalFor(object) !== undefined;
    for (const listener of this.#listeners) listener(coveredBefore);
  }

  subscribe(listener: (coveredBefore: Covers) => void): void {
    this.#listeners.add(listener);
  }
}
