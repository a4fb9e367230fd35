import { LRUCache } from 'lru-cache';
import { createYielder } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import type { KubeObject } from '../../../base/objects.ts';
import type { Caller } from '../../../clients/exec/run.ts';
import { parseYaml, stringifyYaml, YamlBatchParser } from '../../../dialects/yaml.ts';
import { Decryptor } from './decrypt.ts';
import { explainSubstitutionFailure, findIncompleteObject } from './diagnose.ts';
import type { MissingObject } from './failures.ts';
import { runKustomize } from './kustomize.ts';
import { MIB } from './limits.ts';
import { addCommonMetadata, asKubeObject, dropAnnotation, quoteLabels, splitDocuments } from './objects.ts';
import { ORIGIN, sourceFileOf, unstageAnnotations } from './origins.ts';
import {
  type PlaceholderProvider,
  type SubstitutionContext,
  SubstitutionFailure,
  substituteInto,
  variablesOf,
} from './post-build.ts';
import type { RemoteFetcher, SshLogins } from './remote-address.ts';
import { renderWithoutRemoteEdits } from './remote-edits.ts';
import { RemoteLoader } from './remote-loader.ts';
import { rootKustomization } from './root-kustomization.ts';
import type { KeyServices } from './sops.ts';
import { RecordingTree, readsUnchanged, type SourceReads } from './source-reads.ts';
import type { BuildSpec, StringMap } from './spec.ts';
import type { BuildStage } from './stage.ts';
import { stageBuild } from './stager.ts';
import { describeStrayConfigs, isKustomizeConfig } from './stray-configs.ts';

export interface BuildRequest {
  /** The source, restricted to what the Kustomization may read. */
  tree: FileTree;
  spec: BuildSpec;
  /** What `postBuild.substituteFrom` names, merged in order. `postBuild.substitute` is taken from the spec. */
  variables?: StringMap;
  /** The data of `decryption.secretRef`, or the age keys of `--sops-age-secret`. */
  keys?: StringMap;
  /** Only the controller has them. */
  keyServices?: KeyServices;
  /** For remote bases over SSH. Default: the keys and known hosts of the user who runs this process. */
  sshLogins?: SshLogins;
  /** Called with each decrypted value, to redact it from messages. */
  conceal?: (secret: string) => void;
  /** Tests for an object that won't be applied. If its substitution fails, it is returned as it is. */
  isWithheld?: ((object: KubeObject) => boolean) | undefined;
  /** With StrictPostBuildSubstitutions=false. It is the same for all builds of a Kustomization. */
  laxSubstitution?: boolean;
  /** The namespace that child processes are charged to, for fair scheduling. It doesn't affect the objects. */
  namespace?: string;
}

export interface BuildResult {
  /** The caller may modify these. */
  objects: KubeObject[];
  /** Small and free of secrets. Keep it for `isBuildCurrent`. */
  inputs: BuildInputs;
  /** One sentence for each document or field that was left out. */
  warnings?: readonly string[];
}

export interface BuildInputs {
  /** Equal digests mean equal objects. */
  digest: string;
  settings: string;
  reads: SourceReads;
  unpinned: boolean;
}

/** For a build with no cluster, where the keys and some variables are unavailable. */
export interface PreviewOptions {
  placeholder?: PlaceholderProvider;
  remotes: RemoteFetcher | undefined;
  /** Called with each file that a real build would decrypt before kustomize runs. */
  onEncrypted(file: string): void;
  /** Where `remotes` fetches nothing. Edits of the remotes' objects are then left out too, and it gets each object. */
  onEditLeftOut?: ((object: MissingObject) => void) | undefined;
}

export interface PreviewBuild extends BuildResult {
  /** For each object, the file of the source that declares it. */
  files: (string | undefined)[];
}

/**
 * Whether a build would give the same objects. Starts no process and reads no file. Always false with an
 * unpinned remote: then build again, which is cheap, and compare `inputs.digest`.
 */
export function isBuildCurrent(inputs: BuildInputs, request: BuildRequest): boolean {
  return (
    !inputs.unpinned && inputs.settings === settingsOf(request) && readsUnchanged(inputs.reads, request.tree)
  );
}

function settingsOf({ spec, variables, keys }: BuildRequest): string {
  return fingerprint([spec, variables, keys]);
}

/** Builds Kustomizations. Share one instance: it caches the output of kustomize and sops, in memory only. */
export class Builder {
  readonly #remotes: RemoteFetcher | undefined;
  readonly #outputs: LRUCache<string, Buffer>;

  /** Without `remotes`, a remote base or file fails the build. */
  constructor({ remotes, cacheBytes = 32 * MIB }: { remotes?: RemoteFetcher; cacheBytes?: number } = {}) {
    this.#remotes = remotes;
    // The library refuses a size of 0. Nothing fits in 1 either.
    this.#outputs = new LRUCache({
      maxSize: cacheBytes || 1,
      sizeCalculation: (output) => output.length + 256,
    });
  }

  async build(request: BuildRequest, signal: AbortSignal): Promise<BuildResult> {
    const { objects, inputs, warnings } = await this.#build(request, signal);
    return { objects, inputs, warnings };
  }

  /** As `build`, but it leaves encrypted data as it is, and says where each object comes from. */
  preview(request: BuildRequest, preview: PreviewOptions, signal: AbortSignal): Promise<PreviewBuild> {
    return this.#build(request, signal, preview);
  }

  async #build(request: BuildRequest, signal: AbortSignal, preview?: PreviewOptions): Promise<PreviewBuild> {
    const { spec, keys = {}, keyServices, conceal, namespace } = request;
    const caller = { signal, namespace };
    const tree = new RecordingTree(request.tree);
    const remotes = new RemoteLoader(preview ? preview.remotes : this.#remotes, signal, request.sshLogins);
    const decryptor = new Decryptor({
      enabled: spec.decryption !== undefined,
      keys,
      keyServices,
      conceal,
      onEncrypted: preview?.onEncrypted,
      cache: this.#outputs,
      caller,
    });
    const variables = variablesOf(spec, request.variables, preview?.placeholder !== undefined);
    const substitution = variables && {
      variables,
      placeholder: preview?.placeholder,
      lax: request.laxSubstitution ?? false,
      results: new YamlBatchParser(),
    };
    const render = (stage: BuildStage) => this.#render(stage, caller);

    const root = await rootKustomization(tree, spec);
    const wanted = Array.isArray(root.fields.buildMetadata) ? root.fields.buildMetadata : [];
    if (preview) root.fields.buildMetadata = [...wanted, 'originAnnotations'];
    const stage = await stageBuild(root, { signal, remotes, render, decryptor });

    const output =
      preview?.onEditLeftOut && stage.remotes.size > 0
        ? await renderWithoutRemoteEdits(stage, render, preview.onEditLeftOut)
        : await render(stage);

    const objects: KubeObject[] = [];
    const files: (string | undefined)[] = [];
    const strayConfigs: KubeObject[] = [];
    const pace = createYielder();
    for (const text of splitDocuments(output)) {
      await pace();
      const object = await decryptAndSubstitute(text, stage, decryptor, substitution, request.isWithheld);
      if (isKustomizeConfig(object)) {
        strayConfigs.push(object);
        continue;
      }
      if (preview) files.push(sourceFileOf(object, stage));
      if (preview && !wanted.includes('originAnnotations')) dropAnnotation(object, ORIGIN);
      unstageAnnotations(object, stage);
      quoteLabels(object);
      addCommonMetadata(object, spec.commonMetadata);
      objects.push(object);
    }

    const settings = settingsOf(request);
    const reads = { entries: tree.entries, listings: tree.listings };
    // File names reach the objects only through the annotations of buildMetadata.
    const digest = fingerprint([stage.digest(), settings, wanted.length > 0 && [...tree.entries.keys()]]);
    const warnings = [...(root.warnings ?? []), ...(await describeStrayConfigs(strayConfigs, stage))];
    return { objects, files, warnings, inputs: { digest, settings, reads, unpinned: remotes.unpinned } };
  }

  async #render(stage: BuildStage, caller: Caller): Promise<string> {
    const key = stage.digest();
    const output = this.#outputs.get(key) ?? (await runKustomize(stage, caller));
    this.#outputs.set(key, output);
    return output.toString();
  }
}

async function objectIn(text: string, stage: BuildStage): Promise<KubeObject> {
  try {
    return asKubeObject(parseYaml(text));
  } catch (error) {
    throw (await findIncompleteObject(stage)) ?? error;
  }
}

/** One document of kustomize's output, decrypted and then substituted. */
async function decryptAndSubstitute(
  text: string,
  stage: BuildStage,
  decryptor: Decryptor,
  substitution: SubstitutionContext | undefined,
  isWithheld: BuildRequest['isWithheld'],
): Promise<KubeObject> {
  const built = await objectIn(text, stage);
  const plain = await decryptor.object(built);
  if (!substitution) return plain;
  const { variables } = substitution;
  try {
    return substituteInto(plain, plain === built ? text : stringifyYaml(plain), substitution);
  } catch (error) {
    if (!(error instanceof SubstitutionFailure)) throw error;
    if (isWithheld?.(plain)) return plain;
    throw await explainSubstitutionFailure(error, stage, { variables, decrypted: plain !== built });
  }
}
