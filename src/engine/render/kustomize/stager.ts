import { posix } from 'node:path';
import { pacer } from '../../../base/concurrency.ts';
import { isRecord } from '../../../base/json.ts';
import { confine, isWithin } from '../../../base/paths.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import type { Decryptor } from './decrypt.ts';
import { checkAliases } from './diagnose.ts';
import { BuildFault, placed } from './faults.ts';
import { type KustomizationFile, madeUp, readKustomization } from './kustomization-file.ts';
import { limits, overLimit } from './limits.ts';
import { type Location, nameOf } from './location.ts';
import { type Reference, type Role, referencesOfKustomization, referencesOfPlugin } from './references.ts';
import { isHttpUrl, isRemote } from './remote-address.ts';
import type { RemoteLoader } from './remote-loader.ts';
import { formatOf, type SopsFormat } from './sops-formats.ts';
import { contentOf, jsonContent, Stage, type StagedFile } from './stage.ts';

export interface StagingTools {
  signal: AbortSignal;
  remotes: RemoteLoader;
  decryptor: Decryptor;
  /** What kustomize prints for a stage. */
  render(stage: Stage): Promise<string>;
}

/** The kustomization whose references are being followed. */
interface Context {
  stage: Stage;
  /** Its folder in the stage. */
  name: string;
  file: KustomizationFile;
  /** The folders that led here, ending with its own. */
  trail: readonly Location[];
}

/** Stages a kustomization and all that it refers to, and nothing else. */
export async function stageBuild(root: KustomizationFile, tools: StagingTools): Promise<Stage> {
  const stage = new Stage();
  await new Stager(tools).stageKustomization(stage, root, [root.folder]);
  shareDecrypted(stage);
  return stage;
}

/** Flux decrypts a file in place, so whatever else reads that file gets the plain text too. */
function shareDecrypted(stage: Stage): void {
  const decrypted = [...stage.files.values()].filter(({ content }) => content.secret);
  for (const [name, file] of stage.files) {
    if (file.content.secret || file.inlineAt || file.derived) continue;
    const plain = decrypted.find(({ origin }) => isSameFile(origin, file.origin));
    if (plain) stage.addFile(file.folder, { ...file, content: plain.content }, name);
  }
}

function isSameFile(a: StagedFile['origin'], b: StagedFile['origin']): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  return a.tree === b.tree && a.path === b.path;
}

class Stager {
  readonly #tools: StagingTools;
  readonly #pace = pacer();
  #references = 0;

  /** Each returns the text that takes the reference's place. */
  readonly #roles: Record<Role, (reference: Reference, context: Context) => Promise<string>> = {
    resource: (reference, context) => this.#resource(reference, context),
    component: async ({ value }, context) =>
      this.#folder(await this.#locate(value, context), 'Component', context),
    plugin: (reference, context) => this.#plugin(reference, context),
    file: ({ value }, context) => this.#file(value, 'data', context),
    yaml: ({ value }, context) => this.#file(value, 'yaml', context),
    patch: ({ value }, context) => this.#file(value, 'yaml', context, formatOf(value)),
    patchOrInline: async (reference, context) =>
      isInline(reference.value)
        ? this.#inline(reference, context)
        : this.#file(reference.value, 'yaml', context, formatOf(reference.value)),
    inlinePatch: async ({ value }) => {
      const failure = await checkAliases(value);
      if (failure) throw failure.within('an inline patch');
      return value;
    },
    keyedFile: async ({ value }, context) => {
      const { key, path } = splitFileSource(value);
      return `${key}=${await this.#file(path, 'data', context)}`;
    },
    secretKeyedFile: async ({ value }, context) => {
      const { key, path } = splitFileSource(value);
      return `${key}=${await this.#file(path, 'data', context, formatOf(key))}`;
    },
    secretEnv: ({ value }, context) => this.#file(value, 'data', context, formatOf(value, 'dotenv')),
  };

  constructor(tools: StagingTools) {
    this.#tools = tools;
  }

  async stageKustomization(
    stage: Stage,
    file: KustomizationFile,
    trail: readonly Location[],
  ): Promise<string> {
    const context = { stage, name: stage.addFolder(file), file, trail };
    for (const reference of referencesOfKustomization(file.fields)) {
      try {
        await this.#follow(reference, context);
      } catch (error) {
        throw placed(error, () => file.placeOf(reference.at));
      }
    }
    stage.sealFolder(context.name, file);
    return context.name;
  }

  async #follow(reference: Reference, context: Context): Promise<void> {
    await this.#pace();
    this.#tools.signal.throwIfAborted();
    this.#references += 1;
    if (this.#references > limits.references) {
      throw overLimit(`the build follows more than ${limits.references} references`);
    }
    reference.replace(await this.#roles[reference.role](reference, context));
  }

  async #resource(reference: Reference, context: Context): Promise<string> {
    const { value } = reference;
    if (context.file.inlineResources && isInline(value)) {
      return this.#inline(reference, context);
    }
    const fetched = isRemote(value) ? await this.#tools.remotes.manifests(value) : undefined;
    if (fetched) {
      return context.stage.addFile(context.name, {
        content: contentOf(fetched),
        holds: 'objects',
        origin: value,
      });
    }
    const location = await this.#locate(value, context);
    const isFile = location?.tree.entry(location.path)?.type === 'file';
    if (location && isFile) return context.stage.addFile(context.name, fileAt(location, 'objects'));
    return this.#folder(location, 'Kustomization', context);
  }

  /** `undefined` is a remote repository that is left out. */
  async #locate(reference: string, { file }: Context): Promise<Location | undefined> {
    if (isRemote(reference)) return this.#tools.remotes.repository(reference);
    return { ...file.folder, path: confine(reference, file.folder.path) };
  }

  async #folder(
    folder: Location | undefined,
    kind: string,
    { stage, file, trail }: Context,
  ): Promise<string> {
    if (!folder)
      return `../${await this.stageKustomization(stage, madeUp(file.folder, { kind, resources: [] }), trail)}`;
    refuseCycle(folder, trail);
    const type = folder.tree.entry(folder.path)?.type;
    if (!type) throw missing(folder);
    const child = type === 'directory' ? await readKustomization(folder) : undefined;
    if (!child) {
      throw new BuildFault(`${nameOf(folder)} is not a folder with a kustomization file`, undefined, {
        fix: 'Add a kustomization.yaml there, or name the files one by one',
      });
    }
    if ((child.fields.kind === 'Component') !== (kind === 'Component')) {
      throw new BuildFault(
        `${nameOf(folder)} is ${kind === 'Component' ? 'not ' : ''}a Component`,
        undefined,
        {
          fix: 'List a Component under "components:", and any other folder under "resources:"',
        },
      );
    }
    return `../${await this.stageKustomization(stage, child, [...trail, folder])}`;
  }

  async #file(
    path: string,
    holds: StagedFile['holds'],
    context: Context,
    format?: SopsFormat,
  ): Promise<string> {
    const { folder } = context.file;
    const file: StagedFile = isHttpUrl(path)
      ? { content: contentOf(await this.#tools.remotes.file(path)), holds, origin: path }
      : fileAt({ ...folder, path: confine(path, folder.path) }, holds);
    const content = format
      ? await this.#tools.decryptor.file(file.content, format, nameOf(file.origin))
      : file.content;
    return context.stage.addFile(context.name, { ...file, content });
  }

  /** Inline text becomes a file, because kustomize takes text that it can't parse for a path or a URL. */
  #inline({ value, at }: Reference, { stage, name, file }: Context): string {
    const content = contentOf(Buffer.from(value));
    const origin = file.source?.location ?? file.folder;
    return stage.addFile(name, { content, holds: 'objects', origin, inlineAt: () => file.placeOf(at) });
  }

  /**
   * A folder of generators or transformers is itself built, and may patch new paths into them. So
   * kustomize builds them on their own first, and we follow the paths in the result.
   */
  async #plugin(reference: Reference, context: Context): Promise<string> {
    const { file, trail } = context;
    const wrapper: KustomizationFile = {
      ...file,
      fields: {
        resources: [reference.value],
        sortOptions: { order: 'fifo' },
        // Without this, a configuration marked as local would be dropped from the output.
        commonAnnotations: { 'config.kubernetes.io/local-config': 'false' },
      },
      inlineResources: true,
      placeOf: () => file.placeOf(reference.at),
    };
    const inner = new Stage();
    await this.stageKustomization(inner, wrapper, trail);
    const configs = parseYamlDocuments(await this.#tools.render(inner)).filter(isRecord);
    const referrer = { ...context, file: { ...file, placeOf: wrapper.placeOf } };
    for (const config of configs) {
      for (const path of referencesOfPlugin(config)) await this.#follow(path, referrer);
      // Its default is the name of the folder, which staging changes.
      if (config.kind === 'ValueAddTransformer') config.value ||= posix.basename(file.folder.path);
    }
    const [first] = inner.files.values();
    return context.stage.addFile(context.name, {
      content: jsonContent(configs),
      holds: 'data',
      origin: first?.origin ?? file.folder,
      derived: true,
    });
  }
}

function fileAt(location: Location, holds: StagedFile['holds']): StagedFile {
  const { tree, path } = location;
  const entry = tree.entry(path);
  if (!entry) throw missing(location);
  if (entry.type !== 'file') {
    throw new BuildFault(`${nameOf(location)} is a folder`, undefined, { fix: 'Name a file' });
  }
  return {
    content: { digest: entry.digest, size: entry.size, read: () => tree.read(path) },
    holds,
    origin: location,
  };
}

function missing(location: Location): BuildFault {
  return new BuildFault(`${nameOf(location)} is not in the source`, undefined, {
    fix: 'Correct the path or add it; symlinks and ignored files are not part of a source',
  });
}

/** As in kustomize, a base may not hold a folder that led to it. */
function refuseCycle(folder: Location, trail: readonly Location[]): void {
  if (trail.some(({ tree, path }) => tree === folder.tree && isWithin(path, folder.path))) {
    throw new BuildFault(
      `a cycle of kustomizations: ${[...trail, folder].map(nameOf).join(' -> ')}`,
      undefined,
      {
        fix: 'Remove the reference: a base may not be, or lie above, a folder that uses it',
      },
    );
  }
  if (trail.length >= limits.depth) throw overLimit(`kustomizations nest deeper than ${limits.depth} levels`);
}

/** An object has several fields, so it takes several lines or braces; a path has neither. */
function isInline(reference: string): boolean {
  return /^\s*\{|\n./s.test(reference);
}

function splitFileSource(source: string): { key: string; path: string } {
  const [, key, path] = /^(?:([^=]+)=)?([^=]+)$/.exec(source) ?? [];
  if (path !== undefined) return { key: key ?? posix.basename(path), path };
  throw new BuildFault("a generator's file is neither PATH nor KEY=PATH", undefined, {
    fix: 'Use "=" at most once, between the key and the path',
  });
}
