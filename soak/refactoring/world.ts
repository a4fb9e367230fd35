import { setTimeout as sleep } from 'node:timers/promises';
import { createTwoFilesPatch } from 'diff';
import { archiveOf, pushChart } from '../../lab/charts.ts';
import type { GiteaAddress } from '../../lab/gitea.ts';
import { isTransientError, type KubeClient } from '../../lab/kube-client.ts';
import { Registry } from '../../lab/registry.ts';
import { Repository } from '../../lab/repository.ts';
import * as make from '../../test/support/builders.ts';
import type { Finding } from '../check.ts';
import { RefactoringMonitor } from './monitor.ts';
import type { Step } from './operations.ts';
import {
  type Artifact,
  emptyRendering,
  FLEET,
  filesIn,
  type Rendering,
  render,
  type Site,
} from './render.ts';

export interface WorldOptions {
  kube: KubeClient;
  gitea: GiteaAddress;
  /** Also names its repositories, and its folder in the registry. */
  namespace: string;
  retriesHelm?: boolean;
  /** The proxies through which the controller reaches Git and the registry, if any. */
  proxies?: Record<'Git' | 'registry', { through(address: string): string }>;
}

/** A namespace that follows a repository, in which each commit is a step of a history. */
export class RefactoringWorld {
  readonly namespace: string;
  readonly monitor: RefactoringMonitor;
  readonly git: Repository;
  /** The last one that was pushed. */
  step: Step;
  readonly #kube: KubeClient;
  readonly #otherGit: Repository;
  readonly #registry: Registry;
  readonly #site: Site;
  readonly #published = new Set<string>();
  #before = emptyRendering();
  #after = emptyRendering();
  #commit = '';

  /** Pushes the step as a first commit, and applies the root. It doesn't wait for the controller. */
  static async start(options: WorldOptions, step: Step): Promise<RefactoringWorld> {
    const { kube, namespace } = options;
    await kube.apply(make.namespace(namespace));
    const world = new RefactoringWorld(options, step);
    await world.git.create();
    await (await world.#otherGit.create()).commit({ 'README.md': 'The rest is included.\n' });
    await world.#commitStep(step);
    for (const { object, owner } of world.#after.objects.values()) if (!owner) await kube.apply(object);
    return world;
  }

  private constructor({ kube, gitea, namespace, retriesHelm = false, proxies }: WorldOptions, step: Step) {
    this.namespace = namespace;
    this.monitor = new RefactoringMonitor(kube, namespace);
    this.git = new Repository(gitea, namespace);
    this.step = step;
    this.#kube = kube;
    this.#otherGit = new Repository(gitea, `${namespace}-other`);
    this.#registry = new Registry(gitea, { folder: namespace });
    const urlOf = ({ url }: Repository) => proxies?.Git.through(url) ?? url;
    const { prefix } = this.#registry;
    const registry = proxies?.registry.through(prefix) ?? prefix;
    this.#site = {
      namespace,
      gitUrl: urlOf(this.git),
      otherGitUrl: urlOf(this.#otherGit),
      registry,
      retriesHelm,
    };
  }

  /** Commits the step, and tells the root GitRepository alone, as a webhook would. */
  async push(step: Step): Promise<void> {
    await this.#commitStep(step);
    const request = { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': this.#commit } } };
    for (;;) {
      try {
        return void (await this.#kube.patch(make.ref('GitRepository', FLEET, this.namespace), request));
      } catch (error) {
        if (!isTransientError(error)) throw error;
        await sleep(250);
      }
    }
  }

  differences(): Finding[] {
    return this.monitor.differences(this.#commit);
  }

  /** What the last step changed, in Git and in the artifacts that Git names. */
  diff(): string {
    const [before, after] = [allFiles(this.#before), allFiles(this.#after)];
    return Object.keys({ ...before, ...after })
      .filter((path) => before[path] !== after[path])
      .sort()
      .map((path) => {
        const [from, to] = [before, after].map((files) => (path in files ? path : '/dev/null'));
        return createTwoFilesPatch(from ?? '', to ?? '', before[path] ?? '', after[path] ?? '');
      })
      .join('')
      .replace(/^(?:Index: .*|=+)\n/gm, '');
  }

  async stop(): Promise<void> {
    await this.monitor.stop();
    await Promise.all([this.git, this.#otherGit].map((git) => git.api('DELETE', '')));
  }

  async #commitStep(step: Step): Promise<void> {
    const [before, after] = [this.#after, render(step.model, this.#site)];
    for (const artifact of after.artifacts) await this.#publish(artifact);
    [this.step, this.#before, this.#after] = [step, before, after];
    this.monitor.expect(after);
    const paths = Object.keys({ ...before.files, ...after.files });
    const files = Object.fromEntries(paths.map((path) => [path, after.files[path] ?? null]));
    const message = [`Step ${step.number}`, '', ...step.operations].join('\n');
    this.#commit = await this.git.commit(files, { message });
  }

  async #publish(artifact: Artifact): Promise<void> {
    const key = JSON.stringify(artifact);
    if (this.#published.has(key)) return;
    this.#published.add(key);
    if ('chart' in artifact) return void (await pushChart(this.#registry, artifact.chart));
    const content = await archiveOf(artifact.files);
    await this.#registry.pushArtifact(artifact.name, artifact.tag, {
      config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
      layers: [{ mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content }],
    });
  }
}

function allFiles({ files, artifacts }: Rendering): Record<string, string> {
  const packed = artifacts.map((one) => filesIn(`oci:${'chart' in one ? one.chart.name : one.name}`, one));
  return Object.assign({}, files, ...packed);
}
