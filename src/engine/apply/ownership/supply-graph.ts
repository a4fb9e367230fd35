import { GitRepository } from '../../../api/git-repository.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { groupOf, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { hasBehaviour, isLabelledFor } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { deletesObjects, dependenciesOf, inputsOf, isConfigMapOrSecret, isOwner } from './inputs.ts';
import type { OwnerRegistry } from './registry.ts';

/** An owner, a source, a ConfigMap or a Secret. */
export interface SupplyNode {
  id: string;
  ref: ObjectRef;
  /** Absent if it doesn't exist, or lies outside the watched namespaces. */
  object: KubeObject | undefined;
}

/** The owners that apply a node. */
export interface Suppliers {
  owners: readonly SupplyNode[];
  /** Set if no owner declares the node any longer: the owner that is about to delete it. */
  remover?: SupplyNode | undefined;
}

/**
 * How a commit reaches each owner: through its inputs, and through the owners that apply those and the owner itself.
 * It is computed lazily, and is valid for one version of the registry.
 */
export class SupplyGraph {
  readonly #registry: OwnerRegistry;
  readonly #nodes = new Map<string, SupplyNode>();
  readonly #nodesByRef = new WeakMap<ObjectRef, SupplyNode>();
  readonly #supplies = new Map<SupplyNode, Suppliers>();
  readonly #upstreams = new Map<SupplyNode, ReadonlySet<SupplyNode>>();

  constructor(registry: OwnerRegistry) {
    this.#registry = registry;
  }

  node(ref: ObjectRef): SupplyNode {
    // Each of a thousand owners may ask about the blockers of all the others.
    const known = this.#nodesByRef.get(ref);
    if (known) return known;
    const id = idOf(ref);
    const node = this.#nodes.get(id) ?? { id, ref, object: this.#registry.get(ref) };
    this.#nodes.set(id, node);
    this.#nodesByRef.set(ref, node);
    return node;
  }

  owners(): SupplyNode[] {
    return this.#registry.owners().map((owner) => this.node(refOf(owner)));
  }

  inputsOf({ object }: SupplyNode): SupplyNode[] {
    return object ? inputsOf(object).map((input) => this.node(input)) : [];
  }

  suppliersOf(node: SupplyNode): Suppliers {
    const known = this.#supplies.get(node);
    if (known) return known;
    const owners = this.#registry
      .ownersOf(node.id)
      .filter((owner) => this.#maySupply(owner, node))
      .map((owner) => this.node(refOf(owner)));
    // Stops the recursion below for an owner that applies itself.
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
  isLeaving(node: SupplyNode): boolean {
    return (
      node.object?.metadata.deletionTimestamp !== undefined || this.suppliersOf(node).remover !== undefined
    );
  }

  /** The node, and what it reads directly or through other sources. */
  readBy(node: SupplyNode): ReadonlySet<SupplyNode> {
    return reachable(node, (next) => this.inputsOf(next));
  }

  /** As `readBy`, but also follows the owners that apply each node. */
  upstreamOf(node: SupplyNode): ReadonlySet<SupplyNode> {
    return getOrInsert(this.#upstreams, node, () =>
      reachable(node, (next) => [...this.inputsOf(next), ...this.suppliersOf(next).owners]),
    );
  }

  /** The repositories among the nodes. Two owners that share one are fed by the same commit. */
  repositoriesIn(nodes: Iterable<SupplyNode>): string[] {
    return [...nodes].flatMap(({ id, ref, object }) => {
      if (isOwner(ref) || isConfigMapOrSecret(ref) || ref.kind === HelmRepository.kind) return [];
      return branchOf(object) ?? id;
    });
  }

  /** Whether `owner` is blocked by `awaited`. If so, `awaited` must not wait for `owner`. */
  waitsFor(owner: SupplyNode, awaited: SupplyNode): boolean {
    const parentsOf = (node: SupplyNode) => this.suppliersOf(node).owners;
    // A parent and the child that it applies may supply each other. Then the child waits.
    const ancestors = reachable(awaited, parentsOf);
    const needs = (node: SupplyNode): SupplyNode[] => [
      ...parentsOf(node),
      ...(ancestors.has(owner) ? [] : this.inputsOf(node)),
      ...(node.object ? dependenciesOf(node.object) : []).flatMap((ref) => {
        const dependency = this.node(ref);
        return checksHealthOf(dependency, ancestors) ? [dependency, awaited] : [dependency];
      }),
    ];
    // An owner that is being deleted applies nothing more, so it waits only for its deletion.
    const next = (node: SupplyNode) => {
      if (node.object?.metadata.deletionTimestamp) return [];
      const { remover } = this.suppliersOf(node);
      return remover && isOwner(node.ref) ? [remover] : needs(node);
    };
    return reachable(owner, next).has(awaited);
  }

  /** A tenant controls its inventory and manifests, so those alone must not make other tenants wait. */
  #maySupply(owner: KubeObject, { id, ref, object }: SupplyNode): boolean {
    const { cluster, serviceAccount } = this.#registry.identityOf(owner);
    if (cluster) return false;
    if (!serviceAccount || this.#registry.hasApplied(owner, id) || isLabelledFor(object, owner)) return true;
    return this.#registry.recordOf(owner)?.mayWrite?.get(id) ?? owner.metadata.namespace === ref.namespace;
  }

  #removes({ object: owner }: SupplyNode, { id, object }: SupplyNode): boolean {
    if (!owner || !object || !this.#registry.lists(owner, id) || !isLabelledFor(object, owner)) return false;
    if (hasBehaviour('keep', { group: groupOf(owner.apiVersion) }, object)) return false;
    // If the owner still declares the object, the owner is about to be deleted, and its finalizer decides.
    const isDeleted = owner.metadata.deletionTimestamp || this.#registry.wants(owner, id);
    return deletesObjects(owner, isDeleted ? 'finalize' : 'prune');
  }
}

function reachable(start: SupplyNode, next: (node: SupplyNode) => readonly SupplyNode[]): Set<SupplyNode> {
  const reached = new Set([start]);
  for (const node of reached) for (const other of next(node)) reached.add(other);
  return reached;
}

/** Whether a Kustomization's health check covers one of `owners`, which are an owner and those that apply it. */
function checksHealthOf(dependency: SupplyNode, owners: ReadonlySet<SupplyNode>): boolean {
  const { wait, healthChecks = [] } = tryParse(Kustomization, dependency.object)?.spec ?? {};
  if (owners.has(dependency) && (wait || dependency.ref.kind !== Kustomization.kind)) return true;
  return healthChecks.some(({ kind, name }) =>
    [...owners].some(({ ref }) => ref.kind === kind && ref.name === name),
  );
}

const branches = new WeakMap<KubeObject, string>();

/** Equal for GitRepositories that follow the same commits, and that only poll at different times. */
export function branchOf(source: KubeObject | undefined): string | undefined {
  const { url, ref } = tryParse(GitRepository, source)?.spec ?? {};
  if (!source || !url) return undefined;
  const branch = branches.get(source) ?? `${url.replace(/(?:\.git)?\/?$/, '')} ${canonicalJson(ref ?? {})}`;
  branches.set(source, branch);
  return branch;
}
