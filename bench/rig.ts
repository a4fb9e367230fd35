import { resolve } from 'node:path';
import { type ClusterOptions, type RunningCluster, startCluster } from '../lab/cluster.ts';
import { type Controller, fairleadCrds, installCrds, startController } from '../lab/controller.ts';
import { type GiteaAddress, startGitea } from '../lab/gitea.ts';
import {
  type KubeClient,
  type LiveObject,
  type Selection,
  selectOne,
  type Target,
} from '../lab/kube-client.ts';
import { currentReady } from '../lab/objects.ts';
import { mapLimited, sleep } from '../src/base/concurrency.ts';
import type { KubeObject } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import { Counts, cpuOf, type Labels, pidOf } from './probes.ts';
import type { Options } from './session.ts';

const MAX_WAIT_MS = 30 * 60_000;
const QUIET_MS = 500;
const READS = ['GET', 'LIST', 'WATCH'];

interface Stoppable {
  stop(): Promise<void>;
}

export const platform = { namespace: 'flux-system' };

export function isReady(object: LiveObject): boolean {
  return currentReady(object)?.status === 'True';
}

/** A private cluster and, on demand, a Gitea and a real `fairlead run`. */
export class Rig {
  readonly cluster: RunningCluster;
  readonly kube: KubeClient;
  readonly options: Options;
  readonly #running: Stoppable[];
  #controller: Controller | undefined;

  static async start(options: Options, cluster?: ClusterOptions): Promise<Rig> {
    const apiServerArgs = [...(cluster?.apiServerArgs ?? []), `--profiling=${Boolean(options.profile)}`];
    const rig = new Rig(await startCluster({ ...cluster, apiServerArgs }), options);
    return rig.prepare(async () => {
      await installCrds(rig.kube, await fairleadCrds());
      await rig.kube.apply(make.namespace(platform.namespace));
      return rig;
    });
  }

  private constructor(cluster: RunningCluster, options: Options) {
    this.cluster = cluster;
    this.kube = cluster.kube;
    this.options = options;
    this.#running = [cluster];
  }

  /** Stops the rig if `setUp` fails, since no caller holds it yet. */
  async prepare<T>(setUp: () => Promise<T>): Promise<T> {
    try {
      return await setUp();
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  get controller(): Controller {
    if (!this.#controller) throw new Error('the controller has not been started');
    return this.#controller;
  }

  get pid(): number {
    return pidOf(this.controller.daemon);
  }

  /** Of etcd, the API server and the controller manager together. */
  get clusterCpuMs(): number {
    return this.cluster.daemons.reduce((sum, daemon) => sum + cpuOf(pidOf(daemon)).ownMs, 0);
  }

  get apiServerCpuMs(): number {
    return cpuOf(pidOf(this.cluster.apiServer)).ownMs;
  }

  /** Ends it with the rig. */
  own<T extends Stoppable>(part: T): T {
    this.#running.unshift(part);
    return part;
  }

  async startGitea(): Promise<GiteaAddress> {
    return this.own(await startGitea()).address;
  }

  async startController(args: readonly string[] = [], ownNodeArgs: readonly string[] = []): Promise<void> {
    const { profile } = this.options;
    const nodeArgs = [
      ...ownNodeArgs,
      ...(profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`] : []),
    ];
    this.#controller = await startController({ kubeconfig: this.cluster.address.kubeconfig, args, nodeArgs });
    this.#running.unshift(this.#controller);
  }

  /** Creates the objects, and first their namespaces. */
  async create(objects: readonly KubeObject[]): Promise<void> {
    await this.createNamespaces(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
    await mapLimited(objects, 8, (object) => this.kube.apply(object));
  }

  async createNamespaces(names: readonly string[]): Promise<void> {
    await mapLimited([...new Set(names)], 8, (name) => this.kube.apply(make.namespace(name)));
  }

  /** Waits until `count` of the selected objects pass the test at once. */
  async untilMany(selection: Selection, count: number, test: (object: LiveObject) => boolean): Promise<void> {
    const passing = new Set<string | undefined>();
    for await (const { changed } of this.kube.observe(selection, AbortSignal.timeout(MAX_WAIT_MS))) {
      for (const object of changed) passing[test(object) ? 'add' : 'delete'](object.metadata.uid);
      if (passing.size >= count) return;
    }
    const log = this.#controller?.daemon.logTail();
    throw new Error(`only ${passing.size} of ${count} ${selection.kind} objects got there:\n${log}`);
  }

  until(target: Target, test: (object: LiveObject) => boolean): Promise<void> {
    return this.untilMany(selectOne(target), 1, test);
  }

  /** Waits until the API server has had no write for a moment, except to the resource `ignored`. */
  async untilQuiet(ignored = ''): Promise<void> {
    for (let before = await this.writes(); ; ) {
      await sleep(QUIET_MS);
      const now = await this.writes();
      const lately = now.since(before);
      if (lately.total === lately.get(ignored)) return;
      before = now;
    }
  }

  /** Makes a Receiver, and returns a function that calls it. */
  async webhook(name: string, resources: readonly object[]): Promise<() => Promise<void>> {
    const spec = { type: 'generic', secretRef: { name }, resources };
    const receiver = make.manifest('notification.toolkit.fluxcd.io/v1', 'Receiver', name, { spec }, platform);
    await this.create([make.secret(name, { token: name }, platform), receiver]);
    await this.until(receiver, isReady);
    const url = `${this.controller.urls.receiver}${(await this.kube.get(receiver)).status?.webhookPath}`;
    return async () => {
      const response = await fetch(url, { method: 'POST', body: '{}' });
      const text = await response.text();
      if (!response.ok) throw new Error(`the Receiver answered ${response.status}: ${text}`);
    };
  }

  /** Every client's writes but Leases, by the API server's own count. Dry runs are counted apart. */
  async writes(): Promise<Counts> {
    const nameOf = ({ verb = '', resource, subresource, dry_run }: Labels) => {
      if (READS.includes(verb) || !resource || resource === 'leases') return undefined;
      return dry_run ? 'dry runs' : [resource, subresource].filter(Boolean).join('/');
    };
    return Counts.of(await this.kube.request<string>('GET', '/metrics'), 'apiserver_request_total', nameOf);
  }

  /** The controller's own counts: processes by program, and runs by kind in lower case. */
  async counts(): Promise<{ processes: Counts; runs: Counts }> {
    const page = await (await fetch(`${this.controller.urls.metrics}/metrics`)).text();
    return {
      processes: Counts.of(page, 'fairlead_processes_started_total', ({ program }) => program),
      runs: Counts.of(page, 'controller_runtime_reconcile_total', ({ controller }) => controller),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A profile is written only on an orderly exit.
    if (this.options.profile) await this.#controller?.daemon.stop('SIGTERM');
    for (const part of this.#running) await part.stop();
    this.kube.close();
  }
}
