import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { mapLimited } from '../../../base/concurrency.ts';
import { sha256 } from '../../../base/digest.ts';
import { jsonAsYaml } from '../../../base/json.ts';
import type { Place } from './faults.ts';
import type { KustomizationFile } from './kustomization-file.ts';
import { limits, MIB, overLimit } from './limits.ts';
import type { Location } from './location.ts';
import { withPlainSeparators } from './separators.ts';

export interface Content {
  digest: string;
  size: number;
  /** It was decrypted. */
  secret?: boolean;
  read(): Promise<Buffer>;
}

export interface StagedFile {
  content: Content;
  /** What it is read as: Kubernetes objects, other YAML, or bytes. */
  holds: 'objects' | 'yaml' | 'data';
  /** A file in a source, or a URL. */
  origin: Location | string;
  /** It was made from its origin, and is no copy of it. */
  derived?: boolean;
  /** Where it is written, for text that stood inline in another file. */
  inlineAt?: (() => Place | undefined) | undefined;
}

const KUSTOMIZATION_FILE = 'kustomization.yaml';

export function contentOf(bytes: Buffer): Content {
  return { digest: sha256(bytes), size: bytes.length, read: async () => bytes };
}

/** The digest still tells contents apart, since equal bytes are converted alike. */
function asPlainYaml(content: Content): Content {
  return { ...content, read: async () => withPlainSeparators(await content.read()) };
}

/** JSON leaves two YAML parsers nothing to disagree on, so kustomize reads exactly what we checked. */
export function jsonContent(documents: readonly unknown[]): Content {
  // Kubernetes' YAML reader, which Helm uses, drops an unended last line of a multiple of 4096 bytes.
  return contentOf(Buffer.from(documents.map((document) => `${jsonAsYaml(document)}\n`).join('---\n')));
}

/**
 * The files of one run of kustomize. Each kustomization gets a folder `fairlead-dN` that holds a copy
 * `fairlead-fN` of each file it names. So no path that kustomize sees was written by a user, and it can
 * run with its own restrictor on, though the source says `../file.yaml`.
 */
export class Stage {
  readonly folders = new Map<string, KustomizationFile>();
  readonly files = new Map<string, StagedFile & { folder: string }>();
  readonly #contents = new Map<string, Content>();
  #bytes = 0;

  /** The first folder added is the one that is built. */
  static readonly root = 'fairlead-d0';

  addFolder(kustomization: KustomizationFile): string {
    const name = `fairlead-d${this.folders.size}`;
    this.folders.set(name, kustomization);
    return name;
  }

  /** Call once the folder's references point at staged names. */
  sealFolder(name: string, { fields }: KustomizationFile): void {
    this.#put(`${name}/${KUSTOMIZATION_FILE}`, jsonContent([fields]));
  }

  /** Given the name of an earlier file, it takes that one's place. */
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

  async writeTo(scratch: string, signal: AbortSignal): Promise<void> {
    const paths = [...this.#contents.keys()];
    await mapLimited([...new Set(paths.map(dirname))], 8, (folder) => mkdir(join(scratch, folder)));
    await mapLimited([...this.#contents], 8, async ([path, content]) =>
      writeFile(join(scratch, path), await content.read(), { signal }),
    );
  }

  #put(path: string, content: Content): void {
    this.#bytes += content.size - (this.#contents.get(path)?.size ?? 0);
    if (this.#bytes > limits.inputBytes) {
      throw overLimit(`the build reads more than ${limits.inputBytes / MIB} MiB`);
    }
    this.#contents.set(path, content);
  }
}
