import { LRUCache } from 'lru-cache';
import { conditionOf, isDeployed } from '../../api/conditions.ts';
import { Kustomization, sourceOf } from '../../api/kustomization.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { keyOf, type ObjectName } from '../../base/objects.ts';
import { dependencyReferences, unmetDependency } from '../../engine/apply/health/depends-on.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { lapsedRight, type Provenance } from '../../engine/artifacts/provenance.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

const MAX_DEPENDENCIES = 10_000;

/** One artifact of a source. */
export interface SourceRevision {
  revision: string;
  metadata: Readonly<Record<string, string>>;
  unrestricted: FileTree;
  provenance: Provenance;
  /** A time at which this was the source's latest artifact. */
  latestAt: number;
}

interface DeployProgress {
  /** The version of the spec and variables, and the first revision that was seen with that version. */
  settings?: { version: string | undefined; revision: string; at: number };
  deployedAt?: number;
  forget?(): void;
}

const progress = defineMemory<DeployProgress>(
  () => ({}),
  ({ forget }) => forget?.(),
);

/**
 * A dependent waits until its dependencies have the source's latest revision, which never happens if commits
 * arrive faster than the chain deploys. So each dependency keeps its last deployed files for its dependents.
 */
export class DeployedRevisions {
  /** The Kustomizations that are, or were, named in a `dependsOn`. */
  readonly #dependencies = new LRUCache<string, true>({ max: MAX_DEPENDENCIES });
  readonly #deployed = new Map<string, SourceRevision>();

  isDependency({ metadata }: Kustomization): boolean {
    return this.#dependencies.get(keyOf(metadata)) ?? false;
  }

  /** Call once the inputs of a run are settled. */
  noteSettled(
    self: Kustomization,
    { revision, latestAt }: SourceRevision,
    ctx: RunContext,
    run: OwnerRun,
  ): void {
    if (!self.spec.dependsOn?.length) return;
    for (const name of dependenciesOf(self)) this.#dependencies.set(keyOf(name), true);
    const memory = ctx.memory(progress);
    const version = run.record.attempted?.rest;
    if (!memory.settings || memory.settings.version !== version)
      memory.settings = { version, revision, at: latestAt };
  }

  noteDeployed(self: Kustomization, source: SourceRevision, ctx: RunContext): void {
    const memory = ctx.memory(progress);
    memory.deployedAt = source.latestAt;
    if (!this.isDependency(self)) return;
    const { revision, metadata, unrestricted, provenance, latestAt } = source;
    this.#deployed.set(keyOf(self.metadata), { revision, metadata, unrestricted, provenance, latestAt });
    memory.forget ??= deleteCallback(this.#deployed, keyOf(self.metadata));
  }

  /** The oldest revision that a dependency has deployed, if it is new and fits the spec and variables. */
  async nextFor(self: Kustomization, ctx: RunContext): Promise<SourceRevision | undefined> {
    const source = sourceOf(self);
    const dependsOn = self.spec.dependsOn ?? [];
    const deployed: SourceRevision[] = [];
    const others = [];
    for (const [index, name] of dependenciesOf(self).entries()) {
      const dependency = dependsOn[index];
      const revision =
        !dependency?.readyExpr &&
        (await ctx.observe(Kustomization, name, deployedOf(source), { use: 'wait' }));
      const kept = this.#deployed.get(keyOf(name));
      if (revision && revision !== kept?.revision) return undefined;
      if (revision && kept) deployed.push(kept);
      else if (dependency) others.push(dependency);
    }
    const [oldest] = deployed.sort((a, b) => a.latestAt - b.latestAt);
    const { settings, deployedAt = -Infinity } = ctx.memory(progress);
    if (!oldest || !settings || oldest.revision === self.status.lastAppliedRevision) return undefined;
    const fits = oldest.revision === settings.revision || oldest.latestAt >= settings.at;
    if (!fits || oldest.latestAt <= deployedAt || (await lapsedRight(oldest.provenance, ctx)))
      return undefined;
    const rest = { ...self, spec: { ...self.spec, dependsOn: others } };
    return (await unmetDependency(Kustomization, rest, ctx)) ? undefined : oldest;
  }
}

function dependenciesOf(self: Kustomization): ObjectName[] {
  return dependencyReferences(Kustomization, self).map(({ to }) => to);
}

// These closures outlive the run. They are defined here so that they can't capture its context and secrets.

/** The revision of `source` at which a dependency was last healthy, unless it has failed since. */
function deployedOf(source: string) {
  return (dependency: Kustomization | undefined) => {
    if (!dependency || sourceOf(dependency) !== source) return undefined;
    const { reason = '' } = conditionOf(dependency.status, 'Ready') ?? {};
    const hasNotFailed = isDeployed(dependency) || ['DependencyNotReady', 'Progressing'].includes(reason);
    return hasNotFailed ? dependency.status.lastAppliedRevision : undefined;
  };
}

function deleteCallback(map: Map<string, unknown>, key: string): () => void {
  return () => void map.delete(key);
}
