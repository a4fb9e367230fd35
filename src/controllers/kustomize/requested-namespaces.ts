import { wantsNamespaces } from '../../api/annotations.ts';
import type { Kustomization } from '../../api/kustomization.ts';
import { groupKindOf, type ObjectRef } from '../../base/objects.ts';
import type { Applier } from '../../engine/apply/applier.ts';
import type { NamespaceManager } from '../../engine/apply/namespaces/namespaces.ts';
import { recordRequested, requestedNamespaces } from '../../engine/apply/namespaces/requested.ts';
import { timeoutMsOf } from './spec.ts';

/** The namespaces that a Kustomization with these objects applies to or declares. */
export function namespacesOf({ spec }: Kustomization, refs: readonly ObjectRef[]): string[] {
  const names = [spec.targetNamespace, ...refs.map(({ namespace }) => namespace), ...declaredIn(refs)];
  return [...new Set(names)].flatMap((name) => name || []);
}

function declaredIn(refs: readonly ObjectRef[]): string[] {
  return refs.filter((ref) => groupKindOf(ref) === 'Namespace').map(({ name }) => name);
}

/** Implements `create-namespace` for one run: tracks the requested namespaces, and releases unused ones. */
export class RequestedNamespaces {
  readonly #self: Kustomization;
  readonly #applier: Applier;
  readonly #namespaces: NamespaceManager;
  #names: readonly string[];

  constructor(self: Kustomization, applier: Applier, namespaces: NamespaceManager) {
    this.#self = self;
    this.#applier = applier;
    this.#namespaces = namespaces;
    this.#names = requestedNamespaces(self.status);
  }

  /** Records the namespaces that the build needs, and returns the missing ones. Skips declared Namespaces. */
  async findMissing(refs: readonly ObjectRef[]): Promise<string[]> {
    if (!wantsNamespaces(this.#self)) return [];
    const declared = declaredIn(refs);
    const wanted = namespacesOf(this.#self, refs).filter((name) => !declared.includes(name));
    const { missing, made } = await this.#namespaces.lookUp(wanted, this.#applier);
    this.#record([...new Set([...this.#names, ...missing, ...made])]);
    return missing;
  }

  /** Call after a prune. If pruning is off or the annotation is gone, namespaces are forgotten, not deleted. */
  async releaseUnused(inventory: readonly ObjectRef[]): Promise<void> {
    const { spec } = this.#self;
    const used = namespacesOf(this.#self, inventory);
    for (const name of this.#names.filter((requested) => !used.includes(requested))) {
      if (spec.prune && wantsNamespaces(this.#self))
        await this.#namespaces.release(name, this.#applier, timeoutMsOf(spec));
      this.#record(this.#names.filter((other) => other !== name));
    }
    this.#record(wantsNamespaces(this.#self) ? this.#names : []);
  }

  #record(names: readonly string[]): void {
    this.#names = names;
    recordRequested(this.#applier.ctx, names);
  }
}
