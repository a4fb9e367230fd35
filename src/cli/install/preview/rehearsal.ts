/** Runs the real source, Kustomization and HelmRelease loops on the user's machine, until they have nothing to do. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Artifact } from '../../../api/status.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { sleep } from '../../../base/concurrency.ts';
import { describeError, Failure } from '../../../base/failure.ts';
import { silentLogger } from '../../../base/log.ts';
import { Mirrors } from '../../../base/mirrors.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { KubeClient } from '../../../clients/kube/client.ts';
import type { ClusterConfig } from '../../../clients/kube/config.ts';
import { ArtifactStore } from '../../../engine/artifacts/store.ts';
import { ClusterClients, type IdentitySpec } from '../../../engine/credentials/cluster.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { Caches } from '../../../runtime/caches.ts';
import { RunContext, Superseded } from '../../../runtime/context.ts';
import { dataOf } from '../../../runtime/core-kinds.ts';
import type { Environment } from '../../../runtime/environment.ts';
import { EventRecorder } from '../../../runtime/events.ts';
import { Loop, type LoopDefinition } from '../../../runtime/loop.ts';
import { Queues } from '../../../runtime/queues.ts';
import { loopDefinitions } from '../../controllers.ts';
import { runtimeSettings } from '../../run/settings.ts';
import type { Instance } from '../instance.ts';
import type { OverlayEntry } from './overlay.ts';
import { DryRunTransport } from './transport.ts';

/** The others would push to Git, or send notifications. */
const REHEARSED = ['source', 'kustomize', 'helm'];
const POLL_MS = 100;
/** Longer than a source's default timeout, and than any wait inside a run. */
const MAX_STANDSTILL_MS = 90_000;
/** Later runs of an object are no progress: it is in a fight with another. */
const MAX_USEFUL_RUNS = 20;

/** What became of one object's runs. */
export interface Rehearsed {
  /** As its last run found it. */
  object: KubeObject;
  /** With the status that its last run gave it. Absent if the run removed it. */
  result?: KubeObject | undefined;
  runs: number;
  isDone: boolean;
  /** What its last run threw. */
  error?: string | undefined;
  skipped: Array<{ action: string; reason: string }>;
}

export class Rehearsal {
  /** By `Kind/namespace/name`. */
  readonly objects = new Map<string, Rehearsed>();
  /** Each written object, with the object whose run wrote it last. */
  readonly writes = new Map<OverlayEntry, KubeObject>();
  /** The values of the Secrets that were read. */
  readonly secrets = new Set<string>();
  /** Why a kind could not be listed. */
  readonly unlisted = new Map<string, string>();
  readonly #kube: KubeClient;
  readonly #instance: Instance;
  readonly #running = new AsyncLocalStorage<Rehearsed>();
  readonly #working = new AbortController();
  #progressAt = performance.now();

  constructor(config: ClusterConfig, instance: Instance) {
    // Every run and request listens on the same few signals, by design. The first call covers only later signals.
    setMaxListeners(0);
    setMaxListeners(0, this.#working.signal);
    const transport = new DryRunTransport(config, {
      onWrite: (entry) => {
        const writer = this.#running.getStore()?.object;
        // An object that removes its own finalizer is not the cause of its deletion.
        const isItself = writer?.metadata.uid === entry.original?.metadata.uid;
        if (writer && !(isItself && this.writes.has(entry))) this.writes.set(entry, writer);
      },
      onSecretRead: (secret) => {
        if (secret.type === 'helm.sh/release.v1') return;
        for (const value of Object.values(dataOf(secret))) this.secrets.add(String(value));
      },
    });
    this.#kube = KubeClient.connect(config, this.#working.signal, transport);
    this.#instance = instance;
  }

  /** Resolves when each of `owners` has run and no run is left, or when nothing has moved for a long time. */
  async run(owners: readonly KubeObject[], folder: string, signal: AbortSignal): Promise<void> {
    const loops = this.#loops(folder);
    const start = (loop: Loop) =>
      loop
        .start()
        .catch((error: unknown) => this.unlisted.set(loop.definition.type.kind, describeError(error)));
    const hasRun = (owner: KubeObject) =>
      this.objects.has(formatRef(refOf(owner))) || this.unlisted.has(owner.kind);
    const isIdle = () =>
      owners.every(hasRun) &&
      loops.every(({ stats: { depth } }) => depth.change + depth.routine === 0) &&
      [...this.objects.values()].every(({ isDone }) => isDone);
    let isSettled = false;
    try {
      await Promise.all(loops.map(start));
      while (!isSettled && performance.now() - this.#progressAt < MAX_STANDSTILL_MS) {
        // A write wakes the next object a moment after its run has ended.
        const [wasIdle, since] = [isIdle(), this.#progressAt];
        await sleep(POLL_MS);
        signal.throwIfAborted();
        isSettled = wasIdle && isIdle() && since === this.#progressAt;
      }
    } finally {
      const stopped = Promise.all(loops.map((loop) => loop.stop()));
      this.#working.abort();
      await stopped;
      this.#kube.destroy();
    }
  }

  #loops(folder: string): Loop[] {
    const kube = this.#kube;
    const controllers = this.#instance.flags.controllers.filter((name) => REHEARSED.includes(name));
    // The key file is in the Pod.
    const flags = { ...this.#instance.flags, controllers, storageKeyFile: undefined };
    const settings = runtimeSettings(flags, this.#instance.namespace);
    const { tenancy } = this.#instance;
    const env: Environment = {
      kube,
      caches: new Caches(kube, settings.namespaces, silentLogger),
      queues: new Queues(),
      events: new EventRecorder(kube, silentLogger),
      log: silentLogger,
      settings,
      tenancy,
      dryRun: { skip: (action, reason) => void this.#running.getStore()?.skipped.push({ action, reason }) },
    };
    const host = { flags, env, mirrors: new Mirrors(flags.mirror), storagePath: folder };
    const url = controllers.includes('source') ? 'http://dry-run.invalid' : undefined;
    const definitions = loopDefinitions(
      { ...host, storageListener: undefined, receiverListener: undefined },
      {
        clusters: new OwnClusterOnly(),
        store: new LocalArtifactsOnly({ folder: join(folder, 'artifacts'), url, tenancy }),
      },
    );
    return definitions.map((definition) => new Loop(this.#tracked(definition), env));
  }

  /** Only a change runs an object again: there is no interval and no retry. */
  #tracked(definition: LoopDefinition): LoopDefinition {
    return {
      ...definition,
      run: async (parts) => {
        const { object } = parts;
        const fresh = { object, isDone: false, error: undefined, skipped: [] };
        const state: Rehearsed = getOrInsert(this.objects, formatRef(refOf(object)), () => ({
          ...fresh,
          runs: 0,
        }));
        Object.assign(state, fresh);
        try {
          await this.#running.run(state, () => definition.run(parts));
        } catch (error) {
          if (error instanceof Superseded || this.#working.signal.aborted) throw error;
          state.error = new RunContext(parts).describe(error);
        }
        state.result = parts.env.caches.of(definition.type).get(object.metadata);
        state.isDone = true;
        if (++state.runs <= MAX_USEFUL_RUNS) this.#progressAt = performance.now();
        return {};
      },
    };
  }
}

/** A client for another cluster would really write. */
class OwnClusterOnly extends ClusterClients {
  override async targetOf(spec: IdentitySpec, ctx: RunContext) {
    if (spec.kubeConfig)
      throw new Failure('NotSimulated', 'it applies to another cluster', { terminal: true });
    return super.targetOf(spec, ctx);
  }
}

/** An artifact's URL is an address inside the cluster, and a tenant can edit it, so it is not opened from here. */
class LocalArtifactsOnly extends ArtifactStore {
  override async archive(source: ObjectId, artifact: Artifact, signal: AbortSignal) {
    const local = await this.findOnDisk(source, artifact);
    if (local) return super.archive(source, local, signal);
    throw new Failure('NotSimulated', 'its artifact can be downloaded only inside the cluster');
  }
}
