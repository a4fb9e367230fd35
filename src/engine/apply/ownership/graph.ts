import { GitRepository } from '../../../api/git-repository.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { groupOf, type KubeObject, keyOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { asksTo, labelledOwner } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { deletesObjects, dependenciesOf, inputsOf, isData, isOwner, parsedAs } from './inputs.ts';
import type { OwnerRegistry } from './registry.ts';

/** An owner, a source, a ConfigMap or a Secret. */
export interface Node {
  id: string;
  ref: ObjectRef;
  /** Absent if it doesn't exist, or lies outside the watched namespaces. */
  object: KubeObject | undefined;
}

/** Who applies a node. */
export interface Supply {
  owners: readonly Node[];
  /** None of them wants it any longer, and this one is about to delete it. */
  remover?: Node | undefined;
}

/**
 * How a commit reaches each owner: through its inputs, and through the owners that apply those and the owner itself.
 * It is worked out as far as it is asked, and holds for one state of the registry.
 */
export class SupplyGraph {
  readonly #registry: OwnerRegistry;
  readonly #nodes = new Map<string, Node>();
  readonly #nodesByRef = new WeakMap<ObjectRef, Node>();
  readonly #supplies = new Map<Node, Supply>();
  readonly #upstreams = new Map<Node, ReadonlySet<Node>>();

  constructor(registry: OwnerRegistry) {
    this.#registry = registry;
  }

  node(ref: ObjectRef): Node {
    // Each of a thousand owners may ask about the blockers of all the others.
    const known = this.#nodesByRef.get(ref);
    if (known) return known;
    const id = idOf(ref);
    const node = this.#nodes.get(id) ?? { id, ref, object: this.#registry.get(ref) };
    this.#nodes.set(id, node);
    this.#nodesByRef.set(ref, node);
    return node;
  }

  owners(): Node[] {
    return this.#registry.owners().map((owner) => this.node(refOf(owner)));
  }

  inputsOf({ object }: Node): Node[] {
    return object ? inputsOf(object).map((input) => this.node(input)) : [];
  }

  supplyOf(node: Node): Supply {
    const known = this.#supplies.get(node);
    if (known) return known;
    const owners = this.#registry
      .ownersOf(node.id)
      .filter((owner) => this.#maySupply(owner, node))
      .map((owner) => this.node(refOf(owner)));
    // For an owner that applies itself, and so comes up again below.
    this.#supplies.set(node, { owners });
    const wanting = owners.filter(
      (owner) => owner.object && this.#registry.wants(owner.object, node.id) && !this.isLeaving(owner),
    );
    const remover = wanting.length === 0 ? owners.find((owner) => this.#removes(owner, node)) : undefined;
    const supply = wanting.length > 0 ? { owners: wanting } : { owners, remover };
    this.#supplies.set(node, supply);
    return supply;
  }

  /** Whether it is being deleted, or is about to be. */
  isLeaving(node: Node): boolean {
    return node.object?.metadata.deletionTimestamp !== undefined || this.supplyOf(node).remover !== undefined;
  }

  /** The node, and what it reads directly or through other sources. */
  readBy(node: Node): ReadonlySet<Node> {
    return reach(node, (next) => this.inputsOf(next));
  }

  /** As `readBy`, and on through the owners that apply each of those. */
  upstreamOf(node: Node): ReadonlySet<Node> {
    const upstream =
      this.#upstreams.get(node) ??
      reach(node, (next) => [...this.inputsOf(next), ...this.supplyOf(next).owners]);
    this.#upstreams.set(node, upstream);
    return upstream;
  }

  /** The repositories among the nodes. Two owners that share one are fed by the same commit. */
  repositoriesIn(nodes: Iterable<Node>): string[] {
    return [...nodes].flatMap(({ id, ref, object }) => {
      if (isOwner(ref) || isData(ref) || ref.kind === HelmRepository.kind) return [];
      return branchOf(object) ?? id;
    });
  }

  /** Whether `owner` can't get on until `awaited` has, so that the latter must not wait for it. */
  waitsFor(owner: Node, awaited: Node): boolean {
    const parentsOf = (node: Node) => this.supplyOf(node).owners;
    // Between an owner and one that it applies, each may supply the other. Then the child is the one that waits.
    const ancestors = reach(awaited, parentsOf);
    const needs = (node: Node): Node[] => [
      ...parentsOf(node),
      ...(ancestors.has(owner) ? [] : this.inputsOf(node)),
      ...(node.object ? dependenciesOf(node.object) : []).flatMap((ref) => {
        const dependency = this.node(ref);
        return checksHealthOf(dependency, ancestors) ? [dependency, awaited] : [dependency];
      }),
    ];
    // One that is leaving applies nothing more, so it needs only to be deleted.
    const next = (node: Node) => {
      if (node.object?.metadata.deletionTimestamp) return [];
      const { remover } = this.supplyOf(node);
      return remover && isOwner(node.ref) ? [remover] : needs(node);
    };
    return reach(owner, next).has(awaited);
  }

  /** An inventory or a manifest is a tenant's own word, and must not make others wait for it. */
  #maySupply(owner: KubeObject, { id, ref, object }: Node): boolean {
    const { cluster, serviceAccount } = this.#registry.identityOf(owner);
    if (cluster) return false;
    if (!serviceAccount || owner.metadata.namespace === ref.namespace) return true;
    const record = this.#registry.recordOf(owner);
    return (
      record?.applied.has(id) || record?.supplies.has(ref.namespace ?? '') || isLabelledFor(object, owner)
    );
  }

  #removes({ object: owner }: Node, { id, object }: Node): boolean {
    if (!owner || !object || !this.#registry.lists(owner, id) || !isLabelledFor(object, owner)) return false;
    if (asksTo('keep', { group: groupOf(owner.apiVersion) }, object)) return false;
    // It still wants the object only because it is leaving itself, so its finalizer will decide.
    const { deletionTimestamp = this.#registry.wants(owner, id) ? 'soon' : undefined } = owner.metadata;
    return deletesObjects({ ...owner, metadata: { ...owner.metadata, deletionTimestamp } });
  }
}

function reach(start: Node, next: (node: Node) => readonly Node[]): Set<Node> {
  const reached = new Set([start]);
  for (const node of reached) for (const other of next(node)) reached.add(other);
  return reached;
}

function isLabelledFor(object: KubeObject | undefined, owner: KubeObject): boolean {
  const named = object && labelledOwner(object, { group: groupOf(owner.apiVersion) });
  return named !== undefined && keyOf(named) === keyOf(owner.metadata);
}

/** Whether a Kustomization's health check covers one of `owners`, which are an owner and those that apply it. */
function checksHealthOf(dependency: Node, owners: ReadonlySet<Node>): boolean {
  const { wait, healthChecks = [] } = parsedAs(Kustomization, dependency.object)?.spec ?? {};
  if (owners.has(dependency) && (wait || dependency.ref.kind !== Kustomization.kind)) return true;
  return healthChecks.some(({ kind, name }) =>
    [...owners].some(({ ref }) => ref.kind === kind && ref.name === name),
  );
}

const branches = new WeakMap<KubeObject, string>();

/** Equal for GitRepositories that follow the same commits, and that only poll at different times. */
export function branchOf(source: KubeObject | undefined): string | undefined {
  const { url, ref } = parsedAs(GitRepository, source)?.spec ?? {};
  if (!source || !url) return undefined;
  const branch = branches.get(source) ?? `${url.replace(/(?:\.git)?\/?$/, '')} ${canonicalJson(ref ?? {})}`;
  branches.set(source, branch);
  return branch;
}
