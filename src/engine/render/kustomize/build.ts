import { pacer } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { Lru } from '../../../base/lru.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { Caller } from '../../../clients/exec/run.ts';
import { parseYaml, stringifyYaml, YamlSeries } from '../../../dialects/yaml.ts';
import { Decryptor } from './decrypt.ts';
import { explainVariableFault, findIncompleteObject } from './diagnose.ts';
import { RecordingTree, readsHold, type SourceReads } from './inputs.ts';
import { runKustomize } from './kustomize.ts';
import { describeLeftovers, isKustomizeConfig } from './leftovers.ts';
import { MIB } from './limits.ts';
import { addCommonMetadata, asKubeObject, splitDocuments } from './objects.ts';
import { dropOrigin, sourceFileOf, unstageAnnotations } from './origins.ts';
import { type StandIn, type Substituter, substituteInto, VariableFault, variablesOf } from './post-build.ts';
import type { Remotes } from './remote-address.ts';
import { RemoteLoader } from './remote-loader.ts';
import { rootKustomization } from './root.ts';
import type { BuildSpec, Strings } from './spec.ts';
import type { Stage } from './stage.ts';
import { stageBuild } from './stager.ts';

export interface BuildRequest {
  /** The source, restricted to what the Kustomization may read. */
  tree: FileTree;
  spec: BuildSpec;
  /** What `postBuild.substituteFrom` names, merged in order. `postBuild.substitute` is taken from the spec. */
  variables?: Strings | undefined;
  /** The data of `decryption.secretRef`. */
  keys?: Strings | undefined;
  /** Told of each value that is decrypted, to keep it out of messages. */
  conceal?: ((secret: string) => void) | undefined;
  /** Whose turn the programs run in. It has no effect on the objects. */
  namespace?: string | undefined;
}

export interface Build {
  /** The caller's own, to change as it likes. */
  objects: KubeObject[];
  /** Small, and free of secrets: keep it, and give it to `isCurrent`. */
  inputs: BuildInputs;
  /** One sentence for each document that was left out. */
  warnings?: readonly string[] | undefined;
}

export interface BuildInputs {
  /** Equal digests mean equal objects. */
  digest: string;
  settings: string;
  reads: SourceReads;
  unpinned: boolean;
}

/** For a build with no cluster, where the keys and some variables are out of reach. */
export interface Preview {
  standIn?: StandIn | undefined;
  remotes: Remotes | undefined;
  /** Told of each file that a real build would decrypt before kustomize runs. */
  onEncrypted(file: string): void;
}

export interface PreviewBuild extends Build {
  /** For each object, the file of the source that declares it. */
  files: (string | undefined)[];
}

/**
 * Whether a build would give the same objects again, told with no process and no file read. It is never
 * so with a remote that may have moved: build again, which is cheap, and compare `inputs.digest`.
 */
export function isCurrent(inputs: BuildInputs, request: BuildRequest): boolean {
  return !inputs.unpinned && inputs.settings === settingsOf(request) && readsHold(inputs.reads, request.tree);
}

function settingsOf({ spec, variables, keys }: BuildRequest): string {
  return fingerprint([spec, variables, keys]);
}

/** Builds Kustomizations. Share one: it remembers what kustomize and sops printed, in memory only. */
export class Builder {
  readonly #remotes: Remotes | undefined;
  readonly #outputs: Lru<string, Buffer>;

  /** Without `remotes`, a remote base or file fails the build. */
  constructor({
    remotes,
    cacheBytes = 32 * MIB,
  }: { remotes?: Remotes | undefined; cacheBytes?: number } = {}) {
    this.#remotes = remotes;
    this.#outputs = new Lru(cacheBytes, (output) => output.length + 256);
  }

  async build(request: BuildRequest, signal: AbortSignal): Promise<Build> {
    const { objects, inputs, warnings } = await this.#build(request, signal);
    return { objects, inputs, warnings };
  }

  /** As `build`, but it leaves encrypted data as it is, and says where each object comes from. */
  preview(request: BuildRequest, preview: Preview, signal: AbortSignal): Promise<PreviewBuild> {
    return this.#build(request, signal, preview);
  }

  async #build(request: BuildRequest, signal: AbortSignal, preview?: Preview): Promise<PreviewBuild> {
    const { spec, namespace } = request;
    const caller = { signal, namespace };
    const tree = new RecordingTree(request.tree);
    const remotes = new RemoteLoader(preview ? preview.remotes : this.#remotes, signal);
    const decryptor = new Decryptor(
      spec,
      preview ?? { keys: request.keys ?? {}, conceal: request.conceal },
      this.#outputs,
      caller,
    );
    const variables = variablesOf(spec, request.variables, preview?.standIn !== undefined);
    const substitution = variables && { variables, standIn: preview?.standIn, results: new YamlSeries() };
    const render = (stage: Stage) => this.#render(stage, caller);

    const root = await rootKustomization(tree, spec);
    const wanted = Array.isArray(root.fields.buildMetadata) ? root.fields.buildMetadata : [];
    if (preview) root.fields.buildMetadata = [...wanted, 'originAnnotations'];
    const stage = await stageBuild(root, { signal, remotes, render, decryptor });

    const objects: KubeObject[] = [];
    const files: (string | undefined)[] = [];
    const leftovers: KubeObject[] = [];
    const pace = pacer();
    for (const text of splitDocuments(await render(stage))) {
      await pace();
      const object = await finish(text, stage, decryptor, substitution);
      if (isKustomizeConfig(object)) {
        leftovers.push(object);
        continue;
      }
      if (preview) files.push(sourceFileOf(object, stage));
      if (preview && !wanted.includes('originAnnotations')) dropOrigin(object);
      unstageAnnotations(object, stage);
      addCommonMetadata(object, spec.commonMetadata);
      objects.push(object);
    }

    const settings = settingsOf(request);
    const reads = { entries: tree.entries, listings: tree.listings };
    // File names reach the objects only through the annotations of buildMetadata.
    const digest = fingerprint([stage.digest(), settings, wanted.length > 0 && [...tree.entries.keys()]]);
    const warnings = await describeLeftovers(leftovers, stage);
    return { objects, files, warnings, inputs: { digest, settings, reads, unpinned: remotes.unpinned } };
  }

  async #render(stage: Stage, caller: Caller): Promise<string> {
    const key = stage.digest();
    return (this.#outputs.get(key) ?? this.#outputs.set(key, await runKustomize(stage, caller))).toString();
  }
}

async function objectIn(text: string, stage: Stage): Promise<KubeObject> {
  try {
    return asKubeObject(parseYaml(text));
  } catch (error) {
    throw (await findIncompleteObject(stage)) ?? error;
  }
}

/** One document of kustomize's output, decrypted and then substituted. */
async function finish(
  text: string,
  stage: Stage,
  decryptor: Decryptor,
  substitution: Substituter | undefined,
): Promise<KubeObject> {
  const built = await objectIn(text, stage);
  const plain = await decryptor.object(built);
  if (!substitution) return plain;
  const { variables } = substitution;
  try {
    return substituteInto(plain, plain === built ? text : stringifyYaml(plain), substitution);
  } catch (error) {
    if (!(error instanceof VariableFault)) throw error;
    throw await explainVariableFault(error, stage, { variables, decrypted: plain !== built });
  }
}
