import { posix } from 'node:path';
import { createYielder } from '../../../base/concurrency.ts';
import { isRecord, listAt } from '../../../base/json.ts';
import { confinePath, isWithin } from '../../../base/paths.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import type { Decryptor } from './decrypt.ts';
import { checkAliases } from './diagnose.ts';
import { BuildFailure, withPosition } from './failures.ts';
import { generatedKustomization, type KustomizationFile, readKustomization } from './kustomization-file.ts';
import { limits, overLimit } from './limits.ts';
import { describeLocation, type TreeLocation } from './location.ts';
import {
  dropMergeKeys,
  type KustomizeReference,
  type ReferenceRole,
  referencesOfKustomization,
  referencesOfPlugin,
} from './references.ts';
import { isHttpUrl, isRemote } from './remote-address.ts';
import type { RemoteLoader } from './remote-loader.ts';
import { type SopsFormat, sopsFormatOf } from './sops-formats.ts';
import { BuildStage, contentOf, jsonContent, type StagedFile } from './stage.ts';

export interface StagingTools {
  signal: AbortSignal;
  remotes: RemoteLoader;
  /** Without it, encrypted files stay as they are. */
  decryptor?: Decryptor;
  /** The manifests of a kustomization's `helmCharts`. Without it, that field fails the build. */
  inflateCharts?(file: KustomizationFile): Promise<Buffer[]>;
  /** What kustomize prints for a stage. */
  render(stage: BuildStage): Promise<string>;
}

/** The kustomization whose references are being followed. */
interface StagingContext {
  stage: BuildStage;
  /** Its folder in the stage. */
  name: string;
  file: KustomizationFile;
  /** The folders that led here, ending with its own. */
  ancestors: readonly TreeLocation[];
}

/** Stages a kustomization and all that it refers to, and nothing else. */
export async function stageBuild(root: KustomizationFile, tools: StagingTools): Promise<BuildStage> {
  const stage = new BuildStage();
  await new Stager(tools).stageKustomization(stage, root, [root.folder]);
  shareDecrypted(stage);
  return stage;
}

/** Flux decrypts a file in place, so whatever else reads that file gets the plain text too. */
function shareDecrypted(stage: BuildStage): void {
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
  readonly #pace = createYielder();
  #references = 0;

  /** Each returns the text that replaces the reference. */
  readonly #roles: Record<
    ReferenceRole,
    (reference: KustomizeReference, context: StagingContext) => Promise<string>
  > = {
    resource: (reference, context) => this.#resource(reference, context),
    component: async ({ value }, context) =>
      this.#folder(await this.#locate(value, context), 'Component', context),
    plugin: (reference, context) => this.#plugin(reference, context),
    file: ({ value }, context) => this.#file(value, 'data', context),
    yaml: ({ value }, context) => this.#file(value, 'yaml', context),
    patch: ({ value }, context) => this.#file(value, 'yaml', context, sopsFormatOf(value)),
    patchOrInline: async (reference, context) =>
      isInline(reference.value)
        ? this.#inline(reference, context)
        : this.#file(reference.value, 'yaml', context, sopsFormatOf(reference.value)),
    inlinePatch: async ({ value }) => {
      const failure = await checkAliases(value);
      if (failure) throw failure.wrap('an inline patch');
      return value;
    },
    keyedFile: async ({ value }, context) => {
      const { key, path } = splitFileSource(value);
      return `${key}=${await this.#file(path, 'data', context)}`;
    },
    secretKeyedFile: async ({ value }, context) => {
      const { key, path } = splitFileSource(value);
      return `${key}=${await this.#file(path, 'data', context, sopsFormatOf(key))}`;
    },
    secretEnv: ({ value }, context) => this.#file(value, 'data', context, sopsFormatOf(value, 'dotenv')),
  };

  constructor(tools: StagingTools) {
    this.#tools = tools;
  }

  async stageKustomization(
    stage: BuildStage,
    file: KustomizationFile,
    ancestors: readonly TreeLocation[],
  ): Promise<string> {
    const context = { stage, name: stage.addFolder(file), file, ancestors };
    for (const reference of referencesOfKustomization(file.fields)) {
      try {
        await this.#follow(reference, context);
      } catch (error) {
        throw withPosition(error, () => file.placeOf(reference.at));
      }
    }
    await this.#charts(context);
    stage.writeKustomization(context.name, file);
    return context.name;
  }

  /** Each chart's manifests become a resource, so kustomize never sees a field that runs Helm. */
  async #charts({ stage, name, file }: StagingContext): Promise<void> {
    const { inflateCharts, remotes } = this.#tools;
    if (!inflateCharts) return;
    const origin = file.source?.location ?? file.folder;
    const staged = (await remotes.withSubmodules(() => inflateCharts(file))).map((manifests) =>
      stage.addFile(name, { content: contentOf(manifests), holds: 'objects', origin, derived: true }),
    );
    const { helmCharts: _charts, helmChartInflationGenerator: _older, ...fields } = file.fields;
    file.fields =
      staged.length > 0 ? { ...fields, resources: [...listAt(fields.resources), ...staged] } : fields;
  }

  async #follow(reference: KustomizeReference, context: StagingContext): Promise<void> {
    await this.#pace();
    this.#tools.signal.throwIfAborted();
    this.#references += 1;
    if (this.#references > limits.references) {
      throw overLimit(`the build follows more than ${limits.references} references`);
    }
    const stage = () => this.#roles[reference.role](reference, context);
    reference.replace(await this.#tools.remotes.withSubmodules(stage));
  }

  async #resource(reference: KustomizeReference, context: StagingContext): Promise<string> {
    const { value } = reference;
    const { stage, name, file } = context;
    if (file.inlineResources && isInline(value)) return this.#inline(reference, context);
    const fetched = isRemote(value) ? await this.#tools.remotes.manifests(value) : undefined;
    if (fetched) {
      const staged = stage.addFile(name, { content: contentOf(fetched), holds: 'objects', origin: value });
      stage.remotes.add(staged);
      return staged;
    }
    const location = await this.#locate(value, context);
    const isFile = location?.tree.entry(location.path)?.type === 'file';
    if (location && isFile) return stage.addFile(name, fileAt(location, 'objects'));
    return this.#folder(location, 'Kustomization', context);
  }

  /** `undefined` is a remote repository that is left out. */
  async #locate(reference: string, { file }: StagingContext): Promise<TreeLocation | undefined> {
    if (isRemote(reference)) return this.#tools.remotes.repository(reference);
    return { ...file.folder, path: confinePath(reference, file.folder.path) };
  }

  async #folder(
    named: TreeLocation | undefined,
    kind: string,
    { stage, file, ancestors }: StagingContext,
  ): Promise<string> {
    const folder = named && this.#tools.remotes.withoutSymlinks(named);
    if (!folder) {
      const empty = generatedKustomization(file.folder, { kind, resources: [] });
      const staged = await this.stageKustomization(stage, empty, ancestors);
      stage.remotes.add(staged);
      return `../${staged}`;
    }
    refuseCycle(folder, ancestors);
    const type = folder.tree.entry(folder.path)?.type;
    if (!type) throw missing(folder);
    const allowsCharts = this.#tools.inflateCharts !== undefined;
    const child = type === 'directory' ? await readKustomization(folder, { allowsCharts }) : undefined;
    const label = describeLocation(folder);
    if (!child) {
      throw new BuildFailure(`${label} is not a folder with a kustomization file`, {
        fix: 'Add a kustomization.yaml there, or name the files one by one',
      });
    }
    if ((child.fields.kind === 'Component') !== (kind === 'Component')) {
      throw new BuildFailure(`${label} is ${kind === 'Component' ? 'not ' : ''}a Component`, {
        fix: 'List a Component under "components:", and any other folder under "resources:"',
      });
    }
    return `../${await this.stageKustomization(stage, child, [...ancestors, folder])}`;
  }

  async #file(
    path: string,
    holds: StagedFile['holds'],
    context: StagingContext,
    format?: SopsFormat,
  ): Promise<string> {
    const { folder } = context.file;
    const file: StagedFile = isHttpUrl(path)
      ? { content: contentOf(await this.#tools.remotes.file(path)), holds, origin: path }
      : fileAt({ ...folder, path: confinePath(path, folder.path) }, holds);
    const { decryptor } = this.#tools;
    const content =
      format && decryptor
        ? await decryptor.file(file.content, format, describeLocation(file.origin))
        : file.content;
    return context.stage.addFile(context.name, { ...file, content });
  }

  /** Inline text becomes a file, because kustomize treats text that it can't parse as a path or URL. */
  #inline({ value, at }: KustomizeReference, { stage, name, file }: StagingContext): string {
    const content = contentOf(Buffer.from(value));
    const origin = file.source?.location ?? file.folder;
    return stage.addFile(name, { content, holds: 'objects', origin, inlineAt: () => file.placeOf(at) });
  }

  /**
   * A folder of generators or transformers is itself built, and may patch new paths into them. So
   * kustomize builds them on their own first, and we follow the paths in the result.
   */
  async #plugin(reference: KustomizeReference, context: StagingContext): Promise<string> {
    const { file, ancestors } = context;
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
    const inner = new BuildStage();
    await this.stageKustomization(inner, wrapper, ancestors);
    const configs = parseYamlDocuments(await this.#tools.render(inner)).filter(isRecord);
    configs.forEach(dropMergeKeys);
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

function fileAt(location: TreeLocation, holds: StagedFile['holds']): StagedFile {
  const { tree, path } = location;
  const entry = tree.entry(path);
  if (!entry) throw missing(location);
  if (entry.type !== 'file') {
    throw new BuildFailure(`${describeLocation(location)} is a folder`, { fix: 'Name a file' });
  }
  const content = { digest: entry.digest, size: entry.size, read: () => tree.read(path) };
  return { content, holds, origin: location };
}

function missing(location: TreeLocation): BuildFailure {
  return new BuildFailure(`${describeLocation(location)} is not in the source`, {
    code: 'NotInSource',
    fix: 'Correct the path or add it; symlinks and ignored files are not part of a source',
  });
}

/** As in kustomize, a base may not contain a folder that refers to it, directly or indirectly. */
function refuseCycle(folder: TreeLocation, ancestors: readonly TreeLocation[]): void {
  if (ancestors.some(({ tree, path }) => tree === folder.tree && isWithin(path, folder.path))) {
    const cycle = [...ancestors, folder].map(describeLocation).join(' -> ');
    throw new BuildFailure(`a cycle of kustomizations: ${cycle}`, {
      fix: 'Remove the reference: a base may not be, or lie above, a folder that uses it',
    });
  }
  if (ancestors.length >= limits.depth)
    throw overLimit(`kustomizations nest deeper than ${limits.depth} levels`);
}

/** An object has several fields, so it takes several lines or braces; a path has neither. */
function isInline(reference: string): boolean {
  return /^\s*\{|\n./s.test(reference);
}

function splitFileSource(source: string): { key: string; path: string } {
  const [, key, path] = /^(?:([^=]+)=)?([^=]+)$/.exec(source) ?? [];
  if (path !== undefined) return { key: key ?? posix.basename(path), path };
  throw new BuildFailure("a generator's file is neither PATH nor KEY=PATH", {
    fix: 'Use "=" at most once, between the key and the path',
  });
}
