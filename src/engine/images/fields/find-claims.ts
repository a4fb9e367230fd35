import { createYielder } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { isWithin, isYamlPath } from '../../../base/paths.ts';
import { joinImage } from '../../../clients/oci/name.ts';
import { isExactName } from '../../../dialects/patterns.ts';
import type { Marker } from '../../yaml-edit/markers.ts';
import { type AnnotationTargetFinder, checkAnnotatable } from './annotation-targets.ts';
import type { FileCache } from './file-cache.ts';
import { type ChosenPolicy, type MarkerProblem, type PolicyClaim, policyKey } from './policy-claims.ts';
import { type InactiveReferences, PolicyIndex, type PolicyScope } from './policy-index.ts';
import {
  type PolicyPattern,
  type PolicySelection,
  parsePolicySelection,
  selectsPolicy,
} from './policy-selection.ts';
import { type AnnotatedManifest, type FileScan, scalarAt } from './scan-file.ts';
import type { SteeringCheck, SteeringRequest } from './steering.ts';
import type { UpdateScope } from './symlinks.ts';

export interface ClaimSearch extends PolicyScope {
  tree: FileTree;
  /** `spec.update.path`, confined. */
  path: string;
  /** More files to search, whatever their names: the keys. See `UpdateScope`. */
  linked?: UpdateScope['linked'];
  refusedLinks?: UpdateScope['refusedLinks'];
  /** The GitRepository that `tree` is a checkout of. */
  source: ObjectName;
  /** Without it, each marker and annotation may write to any file. */
  checkSteering?: SteeringCheck;
  signal: AbortSignal;
}

export interface ClaimFindings {
  /** Every value that is tied to a policy, followed or not. */
  claims: PolicyClaim[];
  faults: MarkerProblem[];
  inactive: InactiveReferences;
}

/** One pass over the markers and annotations under a path. A problem in one never hides another. */
export class ClaimFinder {
  readonly #search: ClaimSearch;
  readonly #targets: AnnotationTargetFinder;
  readonly #index: PolicyIndex;
  readonly #claims: PolicyClaim[] = [];
  readonly #faults: MarkerProblem[] = [];
  readonly #pace = createYielder();

  constructor(search: ClaimSearch, targets: AnnotationTargetFinder) {
    this.#search = search;
    this.#targets = targets;
    this.#index = new PolicyIndex(search);
  }

  async find(scans: FileCache<FileScan>): Promise<ClaimFindings> {
    const { tree, path, linked, refusedLinks = [], signal } = this.#search;
    for (const fault of refusedLinks) this.#faults.push(fault);
    if (!tree.entry(path) && !linked?.size && refusedLinks.length === 0) {
      throw new Failure('UpdateFailed', `the repository has no ${JSON.stringify(path)}`, {
        fix: 'Set spec.update.path to a folder or file that exists',
      });
    }
    if (tree.entry(path)?.type === 'file' && !isYamlPath(path)) {
      throw new Failure('UpdateFailed', `${JSON.stringify(path)} is not a YAML file by its name`, {
        fix: 'Set spec.update.path to a folder, or to a file that ends in .yaml or .yml',
      });
    }
    const files = [...[...filesIn(tree, path)].filter(isYamlPath), ...(linked?.keys() ?? [])];
    for (const [file, scan] of await scans.getAll(tree, files, signal)) {
      if (scan instanceof Failure) this.#faults.push({ file, line: 1, failure: scan });
      else await this.#visitFile(file, scan);
    }
    return { claims: this.#claims, faults: this.#faults, inactive: this.#index.inactive };
  }

  async #visitFile(file: string, { markers, broken, annotated }: FileScan): Promise<void> {
    for (const { line, setter, message } of broken) {
      if (setter && !this.#index.follows(setter.namespace)) continue;
      this.#faults.push({ file, line, failure: new Failure('InvalidMarker', message) });
    }
    for (const marker of markers) await this.#visitMarker(file, marker);
    for (const manifest of annotated) {
      await this.#attempt({ file, line: manifest.annotation.line }, () =>
        this.#visitAnnotation(file, manifest),
      );
    }
  }

  async #visitMarker(file: string, { setter, value, ...place }: Marker): Promise<void> {
    const latest = (await this.#attempt({ file, line: place.line }, () => this.#index.resolve(setter)))
      ?.latest;
    if (latest && this.#isRefused({ from: file, file, policy: setter }, place.line)) return;
    const wanted = latest && { digest: '', ...latest, image: joinImage(latest) }[setter.field];
    this.#claims.push({
      ...place,
      file,
      by: 'marker',
      policy: policyKey(setter),
      setter: setter.text,
      current: value,
      wanted,
    });
  }

  async #visitAnnotation(file: string, manifest: AnnotatedManifest): Promise<void> {
    checkAnnotatable(manifest);
    const selection = parsePolicySelection(manifest.annotation.value);
    const position = { file, line: manifest.annotation.line };
    for (const selector of selection.selectors) {
      for (const choose of this.#candidates(selector, selection)) {
        await this.#attempt(position, async () => {
          const policy = await choose();
          if (policy) await this.#addAnnotationClaims(file, manifest, selector, policy);
        });
      }
    }
  }

  #candidates(
    selector: PolicyPattern,
    { excludes }: PolicySelection,
  ): Array<() => Promise<ChosenPolicy | undefined>> {
    if (selector.exact) return excludes(selector) ? [] : [() => this.#index.resolve(selector)];
    if (isExactName(selector.namespace) && !this.#index.follows(selector.namespace)) return [];
    const policies = this.#search.policies.filter((policy) => selectsPolicy(selector, policy));
    if (policies.length === 0 && isExactName(selector.namespace))
      return [() => this.#index.resolve(selector)];
    return policies
      .filter((policy) => !excludes(policy))
      .map((policy) => async () => this.#index.choiceOf(policy));
  }

  async #addAnnotationClaims(
    annotated: string,
    manifest: AnnotatedManifest,
    selector: PolicyPattern,
    chosen: ChosenPolicy,
  ): Promise<void> {
    const request = { ...this.#search, file: annotated, manifest, selector, image: chosen.latest };
    const { file, outline, fields } = await this.#targets.find(request);
    if (fields.length === 0) return;
    // This comes first, so that no one is advised to widen the path for a write that isn't allowed.
    if (this.#isRefused({ from: annotated, file, policy: chosen }, manifest.annotation.line)) return;
    if (!isWithin(file, this.#search.path) && !this.#search.linked?.has(file)) {
      throw new Failure(
        'OutsideUpdatePath',
        `the tag belongs in ${file}, which is outside spec.update.path`,
        {
          fix: "Widen the automation's path, or name the image in this Kustomization's spec.images",
        },
      );
    }
    const { document, object } = outline;
    const policy = policyKey(chosen);
    for (const { part, value: wanted, ...place } of fields) {
      const found = scalarAt(outline, place.path);
      const line = found?.line ?? (file === annotated ? manifest.annotation.line : 1);
      const setter = part === 'image' ? policy : `${policy}:${part}`;
      this.#claims.push({
        ...place,
        file,
        line,
        by: 'annotation',
        annotation: { file: annotated, line: manifest.annotation.line },
        leaf: found?.leaf,
        document,
        object,
        policy,
        setter,
        current: found?.value ?? '',
        wanted,
      });
    }
  }

  /** Records a refusal. It makes no claim, which could conflict with that of the file's owner and so block it. */
  #isRefused(request: SteeringRequest, line: number): boolean {
    const failure = this.#search.checkSteering?.(request);
    if (failure) this.#faults.push({ file: request.from, line, failure, deniedToTenant: true });
    return failure !== undefined;
  }

  async #attempt<T>(
    position: Omit<MarkerProblem, 'failure'>,
    step: () => Promise<T>,
  ): Promise<T | undefined> {
    this.#search.signal.throwIfAborted();
    await this.#pace();
    try {
      return await step();
    } catch (failure) {
      if (!isContentError(failure)) throw failure;
      this.#faults.push({ ...position, failure });
      return undefined;
    }
  }
}

/** Whether an error is about the repository's content, and not a Git failure while reading it. */
function isContentError(error: unknown): error is Failure {
  return error instanceof Failure && error.reason !== 'GitOperationFailed';
}
