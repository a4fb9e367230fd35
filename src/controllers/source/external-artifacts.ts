import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { conditionOf } from '../../api/conditions.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { referencesOf } from '../../api/spec-references.ts';
import type { Artifact } from '../../api/status.ts';
import { getOrInsert } from '../../base/collections.ts';
import { canonicalJson, fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, refOf, timestamp } from '../../base/objects.ts';
import { archiveEntries, entriesKey } from '../../engine/artifacts/archive.ts';
import type { GeneratorOutput } from '../../engine/artifacts/generator/outputs.ts';
import { contentRevision } from '../../engine/artifacts/generator/revision.ts';
import type { MemoryTree } from '../../engine/artifacts/memory-tree.ts';
import { declaredProvenance, type Provenance, refusalOfCopy } from '../../engine/artifacts/provenance.ts';
import type { ArtifactRevision, ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { laterThan } from './restore.ts';

export const GENERATOR_CONTROLLER = 'source-watcher';

/** An ExternalArtifact in the generator's namespace. `ours` is set only if this generator owns it. */
interface ObservedExternalArtifact {
  name: string;
  ours?: Pick<ExternalArtifact['metadata'], 'uid' | 'generation' | 'labels' | 'annotations'> & {
    status: ExternalArtifact['status'];
  };
}

/** What was last packed and applied for an output, so that a commit costs only the outputs that it changed. */
interface PublishedOutput {
  content?: string;
  manifest?: string;
  artifact?: Artifact;
}

type OutputFacts = Partial<ArtifactRevision> & { provenance: Provenance };

const READY = 'Artifact is ready';

const lastPublished = defineMemory(() => new Map<string, PublishedOutput>());

/** One generator's ExternalArtifacts. Found by their `sourceRef`, since a tenant can edit the inventory. */
export class ExternalArtifacts {
  readonly #generator: ArtifactGenerator;
  readonly #ctx: RunContext;
  readonly #store: ArtifactStore;
  readonly #observed: Map<string, ObservedExternalArtifact>;
  /** By this run, so what it observed of them is out of date. */
  readonly #published = new Set<string>();

  constructor(
    generator: ArtifactGenerator,
    ctx: RunContext,
    store: ArtifactStore,
    observed: ObservedExternalArtifact[],
  ) {
    this.#generator = generator;
    this.#ctx = ctx;
    this.#store = store;
    this.#observed = new Map(observed.map((artifact) => [artifact.name, artifact]));
  }

  static async observe(generator: ArtifactGenerator, ctx: RunContext, store: ArtifactStore) {
    const view = artifactSelector(generator.kind, ctx.self.name);
    const observed = await ctx.observeAll(ExternalArtifact, view, ctx.self.namespace);
    return new ExternalArtifacts(generator, ctx, store, observed);
  }

  /** Stores an output's files, and writes its object unless that is up to date. */
  async publish(output: GeneratorOutput, files: MemoryTree, facts: OutputFacts): Promise<Artifact> {
    const { name } = output;
    this.#refuseIfForeign(name);
    this.#published.add(name);
    const artifact = await this.#storeFiles(name, files, facts);
    const generation = await this.#applyObject(output);
    const live = this.#ours(name);
    const ready = conditionOf(live?.status, 'Ready');
    const isReady = ready?.status === 'True' && ready.observedGeneration === generation;
    if (!isReady || canonicalJson(artifact) !== canonicalJson(live?.status.artifact)) {
      await this.#writeStatus(name, generation, artifact, READY);
    }
    return artifact;
  }

  #ours(name: string): ObservedExternalArtifact['ours'] {
    return this.#observed.get(name)?.ours;
  }

  #refuseIfForeign(name: string): void {
    if (!this.#observed.has(name) || this.#ours(name)) return;
    const label = formatRef(this.#refTo(name));
    throw new Failure('ReconciliationFailed', `${label} exists, and this generator did not make it`, {
      fix: 'Choose another name, or delete that ExternalArtifact',
    });
  }

  async #storeFiles(name: string, files: MemoryTree, facts: OutputFacts): Promise<Artifact> {
    const ref = this.#refTo(name);
    const last = this.#lastPublished(name);
    this.#store.onLoss(ref, this.#ctx.wake);
    last.artifact ??= this.#ours(name)?.status.artifact;
    const before = await this.#store.findOnDisk(ref, last.artifact);
    // Clear the status first, so that the new artifact is a change that wakes its consumers.
    if (!before) await this.#withdraw(name, 'its artifact is being made again');

    const { provenance } = facts;
    const content = fingerprint([entriesKey(archiveEntries(files)), provenance]);
    const kept = last.content === content ? before : undefined;
    const stored =
      kept ?? (await this.#store.put(ref, files, { revision: '', provenance }, this.#ctx.signal));
    const { revision = contentRevision({ name, files, digest: stored.digest }, last.artifact), metadata } =
      facts;
    const wanted = { ...stored, revision, metadata, lastUpdateTime: before?.lastUpdateTime };
    const isSame = before && canonicalJson(wanted) === canonicalJson(before);
    last.content = content;
    last.artifact = isSame ? before : { ...wanted, lastUpdateTime: timestamp() };
    return last.artifact;
  }

  /** Resolves to the object's generation. */
  async #applyObject(output: GeneratorOutput): Promise<number | undefined> {
    const live = this.#ours(output.name);
    const last = this.#lastPublished(output.name);
    const manifest = this.#manifestOf(output);
    if (live && last.manifest === fingerprint(manifest) && hasMetadata(live, manifest.metadata))
      return live.generation;
    const { object } = await this.#ctx.kube.apply(manifest, {
      fieldManager: GENERATOR_CONTROLLER,
      force: true,
    });
    last.manifest = fingerprint(manifest);
    return object.metadata.generation;
  }

  #lastPublished(name: string): PublishedOutput {
    return getOrInsert(this.#ctx.memory(lastPublished), name, () => ({}));
  }

  /** Keeps the objects, but removes the artifact from each status. */
  async withdrawAll(why: string): Promise<void> {
    for (const name of this.#observed.keys()) await this.#withdraw(name, why);
  }

  /**
   * For a run that leaves the outputs as they are. Readers check each copy themselves, so this only makes Ready
   * say what they will find. The artifact stays, so that it is back with its Grant even if the generator isn't.
   */
  async reportAccess(): Promise<void> {
    for (const { name, ours } of this.#observed.values()) {
      if (!ours?.status.artifact || this.#published.has(name)) continue;
      const ref = this.#refTo(name);
      const adopted = await this.#adopt(name, ours.status.artifact);
      const artifact = adopted ?? ours.status.artifact;
      const refusal = await refusalOfCopy(ref, await this.#store.provenanceOf(ref, artifact), this.#ctx);
      const message = refusal ? this.#ctx.describe(refusal) : READY;
      const ready = conditionOf(ours.status, 'Ready');
      if (adopted || (ready?.message !== message && (refusal || ready?.reason === 'AccessDenied')))
        await this.#writeStatus(name, ours.generation, artifact, message, refusal?.reason);
    }
  }

  /** The artifact with a later time, which wakes those who found its archive without a record. */
  async #adopt(name: string, artifact: Artifact): Promise<Artifact | undefined> {
    const ref = this.#refTo(name);
    if (await this.#store.findOnDisk(ref, artifact)) return undefined;
    const declared = declaredProvenance(this.#ctx.self, referencesOf(ArtifactGenerator, this.#generator));
    const adopted = await this.#store.adopt(ref, artifact, declared);
    return adopted && { ...adopted, lastUpdateTime: laterThan(artifact) };
  }

  /** Deletes this generator's ExternalArtifacts that are not in `wanted`. */
  async prune(wanted: ReadonlySet<string>): Promise<void> {
    const unwanted = [...this.#observed.values()].filter(({ name, ours }) => ours && !wanted.has(name));
    if (unwanted.length > 0) await this.#ctx.confirmCurrent();
    for (const { name, ours } of unwanted) {
      await this.#ctx.kube.delete(this.#refTo(name), { preconditions: { uid: ours?.uid } });
      this.#observed.delete(name);
      await this.#store.remove(this.#refTo(name));
      this.#ctx.memory(lastPublished).delete(name);
    }
  }

  async #withdraw(name: string, why: string): Promise<void> {
    const live = this.#ours(name);
    if (!live?.status.artifact) return;
    await this.#writeStatus(name, live.generation, undefined, why);
    this.#observed.set(name, { name, ours: { ...live, status: {} } });
  }

  async #writeStatus(
    name: string,
    generation: number | undefined,
    artifact: Artifact | undefined,
    message: string,
    reason = artifact ? 'Succeeded' : 'NoArtifact',
  ) {
    const isReady = reason === 'Succeeded';
    const ready = {
      type: 'Ready',
      status: isReady ? 'True' : 'False',
      reason,
      message,
      observedGeneration: generation,
      lastTransitionTime: (isReady && artifact?.lastUpdateTime) || timestamp(),
    };
    const { apiVersion, kind, namespace } = this.#refTo(name);
    const options = { subresource: 'status', fieldManager: GENERATOR_CONTROLLER } as const;
    // Applied, since Flux applies it without force, and would conflict with any other kind of write.
    const { object } = await this.#ctx.kube.apply(
      { apiVersion, kind, metadata: { name, namespace }, status: { artifact, conditions: [ready] } },
      { ...options, force: true },
    );
    // An apply can't remove an artifact that was written in another way.
    if (!artifact && valueAt(object, 'status', 'artifact'))
      await this.#ctx.kube.patch(this.#refTo(name), 'merge', { status: { artifact: null } }, options);
  }

  #refTo(name: string) {
    const { apiVersion, kind } = ExternalArtifact;
    return { apiVersion, kind, name, namespace: this.#ctx.self.namespace };
  }

  #manifestOf(output: GeneratorOutput) {
    const { apiVersion, kind, name, namespace } = this.#refTo(output.name);
    const { spec, metadata } = this.#generator;
    const labels = {
      ...spec.commonMetadata?.labels,
      ...output.labels,
      'app.kubernetes.io/managed-by': GENERATOR_CONTROLLER,
      'source.extensions.fluxcd.io/generator': metadata.uid ?? '',
    };
    const { annotations } = spec.commonMetadata ?? {};
    return {
      apiVersion,
      kind,
      metadata: { name, namespace, labels, annotations },
      spec: { sourceRef: refOf(this.#generator) },
    };
  }
}

function artifactSelector(kind: string, generatorName: string) {
  return ({ metadata, spec: { sourceRef }, status }: ExternalArtifact): ObservedExternalArtifact => {
    const { name, namespace, uid, generation, labels, annotations } = metadata;
    const isOurs =
      sourceRef?.kind === kind &&
      sourceRef.name === generatorName &&
      (sourceRef.namespace ?? namespace) === namespace;
    return isOurs ? { name, ours: { uid, generation, labels, annotations, status } } : { name };
  };
}

type LabelsAndAnnotations = Partial<Record<'labels' | 'annotations', Record<string, string>>>;

function hasMetadata(live: LabelsAndAnnotations, wanted: LabelsAndAnnotations): boolean {
  const has = (field: keyof LabelsAndAnnotations) =>
    Object.entries(wanted[field] ?? {}).every(([key, value]) => live[field]?.[key] === value);
  return has('labels') && has('annotations');
}
