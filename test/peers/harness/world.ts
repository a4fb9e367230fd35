import { ChartServer } from '../../../lab/charts.ts';
import { randomName } from '../../../lab/keys.ts';
import type { LiveObject } from '../../../lab/kube-client.ts';
import { Registry } from '../../../lab/registry.ts';
import { Repository } from '../../../lab/repository.ts';
import { getOrInsert } from '../../../src/base/collections.ts';
import type { Stage } from './stage.ts';

/** `<git>` calls the row `git`, and `<git:other>` passes it `other`. */
export type Placeholders = Record<string, (world: World, name?: string) => string | Promise<string>>;

/** What belongs to one run of one scenario. Each remote is made when the scenario first names it. */
export class World {
  readonly stage: Stage;
  readonly namespace: string;
  readonly placeholders: Placeholders;
  /** By the name that the scenario gives it. */
  readonly repositories = new Map<string, Promise<Repository>>();
  /** What actions found out, such as a Receiver's answer. It is part of the outcome. */
  readonly results: Record<string, unknown> = {};
  /** By placeholder, such as `<commit-1>`, the text that stands for it in this run. */
  readonly values = new Map<string, string>();
  /** By object, the last resource version that an action wrote. */
  readonly written = new Map<string, LiveObject>();
  /** The ends of the URLs and image names that the current step pushed to. */
  readonly pushedTo = new Set<string>();
  readonly #remoteName: string;
  readonly #counts = new Map<string, number>();
  readonly #parts = new Map<string, Promise<unknown>>();
  readonly #cleanups: (() => unknown)[] = [];

  constructor(stage: Stage, namespace: string, placeholders: Placeholders) {
    this.placeholders = placeholders;
    this.stage = stage;
    this.namespace = namespace;
    this.#remoteName = `r${randomName()}`;
    this.values.set('<ns>', namespace);
  }

  get objects(): LiveObject[] {
    return this.stage.mirror.objectsOf(this.namespace);
  }

  /** It needs a login if its name starts with `private`. */
  repository(name = 'main'): Promise<Repository> {
    return getOrInsert(this.repositories, name, () =>
      new Repository(this.stage.gitea, `${this.#remoteName}-${name}`, {
        private: name.startsWith('private'),
      }).create(),
    );
  }

  registry(name = 'public'): Promise<Registry> {
    const options = { folder: this.#remoteName, private: name === 'private' };
    return this.once(`registry ${name}`, async () => new Registry(this.stage.gitea, options));
  }

  /** It needs a login if its name starts with `private`. */
  chartServer(name = 'main'): Promise<ChartServer> {
    return this.once(
      `charts ${name}`,
      () => ChartServer.start(name.startsWith('private') ? this.stage.gitea : undefined),
      (server) => server.stop(),
    );
  }

  /** Makes a part on the first call with this key. `stop` runs when the scenario ends. */
  once<T>(key: string, make: () => Promise<T>, stop?: (part: T) => unknown): Promise<T> {
    const start = async () => {
      const part = await make();
      if (stop) this.#cleanups.push(() => stop(part));
      return part;
    };
    return getOrInsert(this.#parts, key, start) as Promise<T>;
  }

  /** Gives a hash the next placeholder of its series, such as `<commit-2>`, unless it has one. */
  name(series: string, hash: string): void {
    if ([...this.values.values()].includes(hash)) return;
    const count = (this.#counts.get(series) ?? 0) + 1;
    this.#counts.set(series, count);
    this.values.set(`<${series}-${count}>`, hash);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#cleanups.map((cleanup) => cleanup()));
  }
}
