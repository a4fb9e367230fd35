import type { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { conditionOf } from '../../api/conditions.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import type { Artifact } from '../../api/status.ts';
import { canonicalJson, fingerprint, sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { labelOf, refOf, timestamp } from '../../base/objects.ts';
import type { Output } from '../../engine/artifacts/generator/outputs.ts';
import { type Snapshot, walk } from '../../engine/artifacts/snapshot.ts';
import type { ArtifactFacts, ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

export const CONTROLLER = 'source-watcher';

/** An ExternalArtifact in the generator's namespace. Of one that isn't ours, only the name. */
interface Sibling {
  name: string;
  ours?: Pick<ExternalArtifact['metadata'], 'uid' | 'generation' | 'labels' | 'annotations'> & {
    status: ExternalArtifact['status'];
  };
}

/** What was last packed and applied for an output, so that a commit costs only the outputs that it changed. */
interface Made {
  content?: string;
  manifest?: string;
  artifact?: Artifact;
}

const lastMade = defineMemory(() => new Map<string, Made>());

/** The ExternalArtifacts of one generator. They are found by what they say, since a tenant can edit an inventory. */
export class ExternalArtifacts {
  readonly #generator: ArtifactGenerator;
  readonly #ctx: RunContext;
  readonly #store: ArtifactStore;
  readonly #siblings: Map<string, Sibling>;

  constructor(generator: ArtifactGenerator, ctx: RunContext, store: ArtifactStore, siblings: Sibling[]) {
    this.#generator = generator;
    this.#ctx = ctx;
    this.#store = store;
    this.#siblings = new Map(siblings.map((sibling) => [sibling.name, sibling]));
  }

  static async observe(generator: ArtifactGenerator, ctx: RunContext, store: ArtifactStore) {
    const view = siblingOf(generator.kind, ctx.self.name);
    return new ExternalArtifacts(
      generator,
      ctx,
      store,
      await ctx.observeAll(ExternalArtifact, view, ctx.self.namespace),
    );
  }

  /** Stores an output's files, and writes its object unless that is already right. */
  async publish(output: Output, files: Snapshot, facts: Partial<ArtifactFacts>): Promise<Artifact> {
    const { name } = output;
    this.#claim(name);
    const artifact = await this.#stored(name, files, facts);
    const generation = await this.#applied(output);
    const live = this.#ours(name);
    const ready = conditionOf(live?.status, 'Ready');
    const isReady = ready?.status === 'True' && ready.observedGeneration === generation;
    if (!isReady || canonicalJson(artifact) !== canonicalJson(live?.status.artifact)) {
      await this.#writeStatus(name, generation, artifact, 'Artifact is ready');
    }
    return artifact;
  }

  #ours(name: string): Sibling['ours'] {
    return this.#siblings.get(name)?.ours;
  }

  #claim(name: string): void {
    if (!this.#siblings.has(name) || this.#ours(name)) return;
    const label = labelOf(this.#refTo(name));
    throw new Failure('ReconciliationFailed', `${label} exists, and this generator did not make it`, {
      fix: 'Choose another name, or delete that ExternalArtifact',
    });
  }

  async #stored(name: string, files: Snapshot, facts: Partial<ArtifactFacts>): Promise<Artifact> {
    const ref = this.#refTo(name);
    const last = this.#lastMade(name);
    this.#store.onLoss(ref, this.#ctx.wake);
    const before = await this.#store.held(ref, last.artifact ?? this.#ours(name)?.status.artifact);
    // Said first, so that its return wakes those who found it missing.
    if (!before) await this.#withdraw(name, 'its artifact is being made again');

    const content = contentKey(files);
    const kept = last.content === content ? before : undefined;
    const stored = kept ?? (await this.#store.put(ref, files, { revision: '' }, this.#ctx.signal));
    const { revision = `latest@${stored.digest}`, metadata } = facts;
    const wanted = { ...stored, revision, metadata, lastUpdateTime: before?.lastUpdateTime };
    const isSame = before && canonicalJson(wanted) === canonicalJson(before);
    last.content = content;
    last.artifact = isSame ? before : { ...wanted, lastUpdateTime: timestamp() };
    return last.artifact;
  }

  /** Resolves to the object's generation. */
  async #applied(output: Output): Promise<number | undefined> {
    const live = this.#ours(output.name);
    const last = this.#lastMade(output.name);
    const manifest = this.#manifestOf(output);
    if (live && last.manifest === fingerprint(manifest) && hasMetadata(live, manifest.metadata))
      return live.generation;
    const { object } = await this.#ctx.kube.apply(manifest, { fieldManager: CONTROLLER, force: true });
    last.manifest = fingerprint(manifest);
    return object.metadata.generation;
  }

  #lastMade(name: string): Made {
    const memory = this.#ctx.memory(lastMade);
    const made = memory.get(name) ?? {};
    memory.set(name, made);
    return made;
  }

  /** Keeps the objects, but takes their artifacts out of use. */
  async withdrawAll(why: string): Promise<void> {
    for (const name of this.#siblings.keys()) await this.#withdraw(name, why);
  }

  /** Deletes those that are not in `wanted`. */
  async prune(wanted: ReadonlySet<string>): Promise<void> {
    const unwanted = [...this.#siblings.values()].filter(({ name, ours }) => ours && !wanted.has(name));
    if (unwanted.length > 0) await this.#ctx.confirmCurrent();
    for (const { name, ours } of unwanted) {
      await this.#ctx.kube.delete(this.#refTo(name), { preconditions: { uid: ours?.uid } });
      await this.#store.remove(this.#refTo(name));
      this.#ctx.memory(lastMade).delete(name);
    }
  }

  async #withdraw(name: string, why: string): Promise<void> {
    const live = this.#ours(name);
    if (!live?.status.artifact) return;
    await this.#writeStatus(name, live.generation, undefined, why);
    this.#siblings.set(name, { name, ours: { ...live, status: {} } });
  }

  async #writeStatus(
    name: string,
    generation: number | undefined,
    artifact: Artifact | undefined,
    message: string,
  ) {
    const state = artifact
      ? { status: 'True', reason: 'Succeeded' }
      : { status: 'False', reason: 'NoArtifact' };
    const ready = {
      type: 'Ready',
      ...state,
      message,
      observedGeneration: generation,
      lastTransitionTime: artifact?.lastUpdateTime ?? timestamp(),
    };
    const patch = [{ op: 'add', path: '/status', value: { artifact, conditions: [ready] } }];
    await this.#ctx.kube.patch(this.#refTo(name), 'json', patch, {
      subresource: 'status',
      fieldManager: CONTROLLER,
    });
  }

  #refTo(name: string) {
    const { apiVersion, kind } = ExternalArtifact;
    return { apiVersion, kind, name, namespace: this.#ctx.self.namespace };
  }

  #manifestOf(output: Output) {
    const { apiVersion, kind, name, namespace } = this.#refTo(output.name);
    const { spec, metadata } = this.#generator;
    const labels = {
      ...spec.commonMetadata?.labels,
      ...output.labels,
      'app.kubernetes.io/managed-by': CONTROLLER,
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

function siblingOf(kind: string, generatorName: string) {
  return ({ metadata, spec: { sourceRef }, status }: ExternalArtifact): Sibling => {
    const { name, namespace, uid, generation, labels, annotations } = metadata;
    const isOurs =
      sourceRef?.kind === kind &&
      sourceRef.name === generatorName &&
      (sourceRef.namespace ?? namespace) === namespace;
    return isOurs ? { name, ours: { uid, generation, labels, annotations, status } } : { name };
  };
}

type Labelled = Partial<Record<'labels' | 'annotations', Record<string, string>>>;

function hasMetadata(live: Labelled, wanted: Labelled): boolean {
  const has = (field: keyof Labelled) =>
    Object.entries(wanted[field] ?? {}).every(([key, value]) => live[field]?.[key] === value);
  return has('labels') && has('annotations');
}

function contentKey(files: Snapshot): string {
  const entries = Array.from(walk(files), ([path]) => [
    path,
    files.files.get(path)?.digest,
    files.files.get(path)?.executable,
  ]);
  return sha256(JSON.stringify(entries));
}
