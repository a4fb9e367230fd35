import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { mapLimited } from '../../../base/concurrency.ts';
import { sha256 } from '../../../base/digest.ts';
import { jsonAsYaml } from '../../../base/json.ts';
import type { FilePosition } from './failures.ts';
import type { KustomizationFile } from './kustomization-file.ts';
import { limits, MIB, overLimit } from './limits.ts';
import type { TreeLocation } from './location.ts';
import { withPlainSeparators } from './separators.ts';

/** A file takes whole pages. */
const PAGE_BYTES = 4096;

export interface StagedContent {
  digest: string;
  size: number;
  /** It was decrypted. */
  secret?: boolean;
  read(): Promise<Buffer>;
}

export interface StagedFile {
  content: StagedContent;
  /** How kustomize reads it: as Kubernetes objects, other YAML, or bytes. */
  holds: 'objects' | 'yaml' | 'data';
  /** A file in a source, or a URL. */
  origin: TreeLocation | string;
  /** It was generated from its origin, not copied. */
  derived?: boolean;
  /** For text that was inline in another file, its position there. */
  inlineAt?: (() => FilePosition | undefined) | undefined;
}

export function contentOf(bytes: Buffer): StagedContent {
  return { digest: sha256(bytes), size: bytes.length, read: async () => bytes };
}

/** The original digest stays valid as a cache key, since the conversion is deterministic. */
function asPlainYaml(content: StagedContent): StagedContent {
  return { ...content, read: async () => withPlainSeparators(await content.read()) };
}

/** All YAML parsers read JSON the same way, so kustomize reads exactly what we checked. */
export function jsonContent(documents: readonly unknown[]): StagedContent {
  // Kubernetes' YAML reader (used by Helm) drops a last line of n * 4096 bytes that has no newline.
  return contentOf(Buffer.from(documents.map((document) => `${jsonAsYaml(document)}\n`).join('---\n')));
}

/**
 * The files of one run of kustomize. Each kustomization gets a folder `fairlead-dN` that holds a copy
 * `fairlead-fN` of each file it names. So no path that kustomize sees was written by a user, and it can
 * run with its own restrictor on, though the source says `../file.yaml`.
 */
export class BuildStage {
  readonly folders = new Map<string, KustomizationFile>();
  readonly files = new Map<string, StagedFile & { folder: string }>();
  /** The names of the files and folders that stand for a remote file, or for a base that was left out. */
  readonly remotes = new Set<string>();
  readonly #contents = new Map<string, StagedContent>();
  #bytes = 0;

  /** The first folder added is the one that is built. */
  static readonly root = 'fairlead-d0';

  addFolder(kustomization: KustomizationFile): string {
    const name = `fairlead-d${this.folders.size}`;
    this.folders.set(name, kustomization);
    return name;
  }

  /** Call once the folder's references point at staged names. */
  writeKustomization(name: string, { fields }: KustomizationFile): void {
    this.#put(`${name}/kustomization.yaml`, jsonContent([fields]));
  }

  /** Passing the name of an existing file replaces that file. */
  addFile(folder: string, file: StagedFile, name = `fairlead-f${this.files.size}`): string {
    const content = file.holds === 'data' ? file.content : asPlainYaml(file.content);
    this.files.set(name, { ...file, content, folder });
    this.#put(`${folder}/${name}`, content);
    return name;
  }

  /** Equal digests mean that kustomize prints the same. */
  digest(): string {
    return sha256([...this.#contents].map(([path, { digest }]) => `${path} ${digest}`).join('\n'));
  }

  /** At most how much room `writeTo` takes. */
  get writtenBytes(): number {
    return this.#bytes + this.#contents.size * PAGE_BYTES;
  }

  async writeTo(scratch: string, signal: AbortSignal): Promise<void> {
    const paths = [...this.#contents.keys()];
    await mapLimited([...new Set(paths.map(dirname))], 8, (folder) => mkdir(join(scratch, folder)));
    await mapLimited([...this.#contents], 8, async ([path, content]) =>
      writeFile(join(scratch, path), await content.read(), { signal }),
    );
  }

  #put(path: string, content: StagedContent): void {
    this.#bytes += content.size - (this.#contents.get(path)?.size ?? 0);
    if (this.#bytes > limits.inputBytes) {
      throw overLimit(`the build reads more than ${limits.inputBytes / MIB} MiB`);
    }
    this.#contents.set(path, content);
  }
}
