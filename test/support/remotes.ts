/** Git and the registry as a test sees them: a push also tells the objects that follow it, as a webhook would. */
import type { GiteaAddress } from '../../lab/gitea.ts';
import type { Target } from '../../lab/kube-client.ts';
import { toYaml } from '../../lab/manifests.ts';
import { type Artifact, type ImageOptions, Registry } from '../../lab/registry.ts';
import {
  type FileChange,
  type PushOptions,
  Repository,
  type RepositoryOptions,
} from '../../lab/repository.ts';
import { inNamespace } from './builders.ts';

/** A manifest, or a list of them, is written as YAML, in the test's namespace unless it names one. */
export type Files = Readonly<Record<string, FileChange | object>>;

export interface Remote {
  gitea: GiteaAddress;
  namespace: string;
  /** Requests a reconcile of the test's objects of these kinds whose URL or image ends in `path`. */
  notify(kinds: readonly string[], path: string): Promise<void>;
}

interface Notify {
  /** False leaves the controller to find out by itself. */
  notify?: boolean;
}

export class Git extends Repository {
  /** This repository, and those that `another` made from it. */
  readonly family: Git[] = [this];
  readonly #remote: Remote;

  constructor(remote: Remote, name: string, options?: RepositoryOptions) {
    super(remote.gitea, name, options);
    this.#remote = remote;
  }

  /** A further repository, such as a private one or one with Gitea's hooks. */
  another(options?: RepositoryOptions): Promise<Git> {
    const git = new Git(this.#remote, `${this.name}-${this.family.length}`, options);
    this.family.push(git);
    return git.create();
  }

  /** Adds one commit, and returns its hash. */
  async push(files: Files, options: PushOptions & Notify = {}): Promise<string> {
    const changes = Object.entries(files).map(([path, content]) => [path, this.#changeOf(content)]);
    const sha = await this.commit(Object.fromEntries(changes), options);
    if (options.notify ?? true) await this.#remote.notify(['GitRepository'], `/${this.name}.git`);
    return sha;
  }

  #changeOf(content: Files[string]): FileChange {
    if (content === null || typeof content === 'string' || content instanceof Uint8Array) return content;
    if ('symlink' in content || 'submodule' in content) return content as FileChange;
    const documents = [content]
      .flat()
      .map((one) => (isManifest(one) ? inNamespace(one, this.#remote.namespace) : one));
    return toYaml(...documents);
  }
}

function isManifest(document: object): document is Target {
  return 'kind' in document && 'metadata' in document;
}

export class TestRegistry extends Registry {
  readonly #remote: Remote;

  constructor(remote: Remote, options: { private?: boolean } = {}) {
    super(remote.gitea, { ...options, folder: remote.namespace });
    this.#remote = remote;
  }

  /** A folder whose images need credentials. */
  private(): TestRegistry {
    return new TestRegistry(this.#remote, { private: true });
  }

  override async push(name: string, tags: string | readonly string[], options: ImageOptions & Notify = {}) {
    return this.#announced(name, await super.push(name, tags, options), options);
  }

  override async pushArtifact(name: string, tags: string | readonly string[], artifact: Artifact & Notify) {
    return this.#announced(name, await super.pushArtifact(name, tags, artifact), artifact);
  }

  async #announced(name: string, digest: string, { notify = true }: Notify): Promise<string> {
    if (notify)
      await this.#remote.notify(['ImageRepository', 'OCIRepository'], `/${this.#remote.namespace}/${name}`);
    return digest;
  }
}
