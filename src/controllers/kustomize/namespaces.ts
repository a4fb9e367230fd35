import { annotationOf } from '../../api/annotations.ts';
import type { Kustomization } from '../../api/kustomization.ts';
import type { ObjectRef } from '../../base/objects.ts';
import type { ApplyContext } from '../../engine/apply/applied-state.ts';
import {
  type Namespaces,
  recordRequested,
  requestedNamespaces,
} from '../../engine/apply/namespaces/namespaces.ts';
import { groupKindOf } from '../../engine/apply/order.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { timeoutMsOf } from './spec.ts';

type Run = ApplyContext & { ctx: ReconcileContext<Kustomization['status']> };

/** The namespaces that a Kustomization with these objects puts things in, or declares. */
export function namespacesOf({ spec }: Kustomization, refs: readonly ObjectRef[]): string[] {
  const names = [spec.targetNamespace, ...refs.map(({ namespace }) => namespace), ...declaredIn(refs)];
  return [...new Set(names)].flatMap((name) => name || []);
}

function declaredIn(refs: readonly ObjectRef[]): string[] {
  return refs.filter((ref) => groupKindOf(ref) === 'Namespace').map(({ name }) => name);
}

/** One run's part of `create-namespace`: which namespaces this Kustomization asks for, and which it has left. */
export class RequestedNamespaces {
  readonly #self: Kustomization;
  readonly #run: Run;
  readonly #namespaces: Namespaces;
  #names: readonly string[];

  constructor(self: Kustomization, run: Run, namespaces: Namespaces) {
    this.#self = self;
    this.#run = run;
    this.#namespaces = namespaces;
    this.#names = requestedNamespaces(self.status);
  }

  /** Records what the build asks for, and returns the namespaces to create. One that it declares is simply applied. */
  async survey(refs: readonly ObjectRef[]): Promise<string[]> {
    if (!this.#asks) return [];
    const declared = declaredIn(refs);
    const wanted = namespacesOf(this.#self, refs).filter((name) => !declared.includes(name));
    const { missing, made } = await this.#namespaces.survey(wanted, this.#run);
    this.#record([...new Set([...this.#names, ...missing, ...made])]);
    return missing;
  }

  /** After a prune. With pruning off, or the annotation gone, a namespace is only forgotten. */
  async releaseUnused(inventory: readonly ObjectRef[]): Promise<void> {
    const { spec } = this.#self;
    const used = namespacesOf(this.#self, inventory);
    for (const name of this.#names.filter((requested) => !used.includes(requested))) {
      if (spec.prune && this.#asks) await this.#namespaces.release(name, this.#run, timeoutMsOf(spec));
      this.#record(this.#names.filter((other) => other !== name));
    }
    this.#record(this.#asks ? this.#names : []);
  }

  get #asks(): boolean {
    return annotationOf(this.#self, 'create-namespace') === 'true';
  }

  #record(names: readonly string[]): void {
    this.#names = names;
    recordRequested(this.#run.ctx, names);
  }
}
