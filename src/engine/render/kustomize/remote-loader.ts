import { getOrInsert } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import { readYamlDocuments } from '../../../dialects/yaml.ts';
import { BuildFailure } from './failures.ts';
import { limits, overLimit } from './limits.ts';
import type { TreeLocation } from './location.ts';
import {
  isPinned,
  parseRepositoryAddress,
  type RemoteFetcher,
  type RemoteTree,
  remoteKind,
  type SshLogins,
  UnfetchedSubmodule,
} from './remote-address.ts';
import { RecordingTree } from './source-reads.ts';

/** The remotes of one build. Each is fetched once, so the build sees one version of it. */
export class RemoteLoader {
  /** Whether the build used a remote whose content may change. */
  unpinned = false;
  readonly #remotes: RemoteFetcher | undefined;
  readonly #signal: AbortSignal;
  readonly #logins: SshLogins | undefined;
  readonly #files = new Map<string, Promise<Buffer | undefined>>();
  readonly #trees = new Map<string, Promise<RecordingTree | undefined>>();
  readonly #fetched = new Map<RecordingTree, RemoteTree>();
  #count = 0;

  constructor(remotes: RemoteFetcher | undefined, signal: AbortSignal, logins?: SshLogins) {
    this.#remotes = remotes;
    this.#signal = signal;
    this.#logins = logins;
  }

  async file(url: string): Promise<Buffer> {
    this.unpinned = true;
    const bytes = await this.#once(this.#files, url, (remotes) => remotes.file(url, this.#signal));
    return bytes ?? Buffer.alloc(0);
  }

  /** What an entry of `resources` holds, or `undefined` if it names a repository. */
  async manifests(reference: string): Promise<Buffer | undefined> {
    const kind = remoteKind(reference);
    if (kind !== 'either') return kind === 'file' ? this.file(reference) : undefined;
    try {
      const bytes = await this.file(reference);
      for await (const document of readYamlDocuments(bytes))
        if (!isRecord(document) || !document.kind) return undefined;
      return bytes;
    } catch (error) {
      // A repository URL returns a web page or an error. A real error occurs again when it is cloned.
      if (error instanceof Failure && error.reason !== 'LimitExceeded') return undefined;
      throw error;
    }
  }

  async repository(reference: string): Promise<TreeLocation | undefined> {
    const repository = parseRepositoryAddress(reference);
    this.unpinned ||= !isPinned(repository);
    const key = JSON.stringify([repository.url, repository.ref, repository.submodules]);
    const tree = await this.#once(this.#trees, key, async (remotes) => {
      const fetched = await remotes.repository(repository, this.#signal, this.#logins);
      return fetched && this.record(fetched);
    });
    return tree && { tree, path: repository.path, repository };
  }

  /** A tree whose symlinks `withoutSymlinks` knows. */
  record(tree: RemoteTree): RecordingTree {
    const recording = new RecordingTree(tree);
    this.#fetched.set(recording, tree);
    return recording;
  }

  /** Where a folder really is, since `..` in its kustomization file starts from there. */
  withoutSymlinks(folder: TreeLocation): TreeLocation {
    return { ...folder, path: this.#fetched.get(folder.tree)?.realPath?.(folder.path) ?? folder.path };
  }

  /** Runs `task` again after fetching each submodule that it looks into. */
  async withSubmodules<T>(task: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await task();
      } catch (error) {
        if (!(error instanceof UnfetchedSubmodule)) throw error;
        this.#countFetch();
        await error.fetch();
      }
    }
  }

  #countFetch(): void {
    if (++this.#count > limits.remotes)
      throw overLimit(`the build fetches more than ${limits.remotes} remotes`);
  }

  #once<T>(
    known: Map<string, Promise<T>>,
    key: string,
    fetch: (remotes: RemoteFetcher) => Promise<T>,
  ): Promise<T> {
    const remotes = this.#remotes;
    if (!remotes) {
      throw new BuildFailure('remote bases and files are turned off (--no-remote-bases)', {
        code: 'NotRenderable',
        fix: 'Copy the files into the repository, or give them a source and a Kustomization of their own',
      });
    }
    if (!known.has(key)) this.#countFetch();
    return getOrInsert(known, key, () => fetch(remotes));
  }
}
