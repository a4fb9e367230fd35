import { pacer } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { isWithin } from '../../../base/paths.ts';
import { joinImage } from '../../../clients/oci/name.ts';
import { isExactName } from '../../../dialects/patterns.ts';
import { isYamlPath, type Marker } from '../../yaml-edit/markers.ts';
import { type ChosenPolicy, type Claim, type Fault, type PolicyName, policyKey } from './claims.ts';
import type { FileCache } from './file-cache.ts';
import { type Idle, PolicyIndex, type PolicyScope } from './policy-index.ts';
import type { Annotated, FileScan } from './scan.ts';
import { parseSelection, type Selection, type Selector, selects } from './selection.ts';
import { checkAnnotatable, type Targets } from './targets.ts';

export interface Search extends PolicyScope {
  tree: FileTree;
  /** `spec.update.path`, confined. */
  path: string;
  /** The GitRepository that `tree` is a checkout of. */
  source: ObjectName;
  /** Throws if an annotation in another file may not steer this policy into this one. */
  checkSteering?(policy: PolicyName, file: string): Promise<unknown>;
  signal: AbortSignal;
}

export interface Findings {
  /** Every place that is tied to a policy, followed or not. */
  claims: Claim[];
  faults: Fault[];
  idle: Idle;
}

/** One pass over the markers and annotations under a path. A fault in one never hides another. */
export class ClaimFinder {
  readonly #search: Search;
  readonly #targets: Targets;
  readonly #index: PolicyIndex;
  readonly #claims: Claim[] = [];
  readonly #faults: Fault[] = [];
  readonly #pace = pacer();

  constructor(search: Search, targets: Targets) {
    this.#search = search;
    this.#targets = targets;
    this.#index = new PolicyIndex(search);
  }

  async find(scans: FileCache<FileScan>): Promise<Findings> {
    const { tree, path, signal } = this.#search;
    if (!tree.entry(path)) {
      throw new Failure('UpdateFailed', `the repository has no ${JSON.stringify(path)}`, {
        fix: 'Set spec.update.path to a folder or file that exists and is no symlink',
      });
    }
    if (tree.entry(path)?.type === 'file' && !isYamlPath(path)) {
      throw new Failure('UpdateFailed', `${JSON.stringify(path)} is not a YAML file by its name`, {
        fix: 'Set spec.update.path to a folder, or to a file that ends in .yaml or .yml',
      });
    }
    for (const [file, scan] of await scans.all(tree, [...filesIn(tree, path)].filter(isYamlPath), signal)) {
      if (scan instanceof Failure) this.#faults.push({ file, line: 1, failure: scan });
      else await this.#inFile(file, scan);
    }
    return { claims: this.#claims, faults: this.#faults, idle: this.#index.idle };
  }

  async #inFile(file: string, { markers, broken, annotated }: FileScan): Promise<void> {
    for (const { line, setter, message } of broken) {
      if (setter && !this.#index.follows(setter.namespace)) continue;
      this.#faults.push({ file, line, failure: new Failure('InvalidMarker', message) });
    }
    for (const marker of markers) await this.#marker(file, marker);
    for (const manifest of annotated) {
      await this.#attempt({ file, line: manifest.annotation.line }, () => this.#annotation(file, manifest));
    }
  }

  async #marker(file: string, { setter, value, ...place }: Marker): Promise<void> {
    const latest = (await this.#attempt({ file, line: place.line }, () => this.#index.resolve(setter)))
      ?.latest;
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

  async #annotation(file: string, manifest: Annotated): Promise<void> {
    checkAnnotatable(manifest);
    const selection = parseSelection(manifest.annotation.value);
    const position = { file, line: manifest.annotation.line };
    for (const selector of selection.selectors) {
      for (const choose of this.#candidates(selector, selection)) {
        await this.#attempt(position, async () => {
          const policy = await choose();
          if (policy) await this.#follow(file, manifest, selector, policy);
        });
      }
    }
  }

  #candidates(selector: Selector, { excludes }: Selection): Array<() => Promise<ChosenPolicy | undefined>> {
    if (selector.exact) return excludes(selector) ? [] : [() => this.#index.resolve(selector)];
    if (isExactName(selector.namespace) && !this.#index.follows(selector.namespace)) return [];
    const policies = this.#index.matching((policy) => selects(selector, policy));
    if (policies.length === 0 && isExactName(selector.namespace))
      return [() => this.#index.resolve(selector)];
    return policies
      .filter((policy) => !excludes(policy))
      .map((policy) => async () => this.#index.choiceOf(policy));
  }

  async #follow(
    annotated: string,
    manifest: Annotated,
    selector: Selector,
    chosen: ChosenPolicy,
  ): Promise<void> {
    const request = { ...this.#search, file: annotated, manifest, selector, image: chosen.latest };
    const { file, outline, places } = await this.#targets.find(request);
    if (places.length === 0) return;
    if (!isWithin(file, this.#search.path)) {
      throw new Failure(
        'OutsideUpdatePath',
        `the tag belongs in ${file}, which is outside spec.update.path`,
        {
          fix: "Widen the automation's path, or name the image in this Kustomization's spec.images",
        },
      );
    }
    if (file !== annotated) {
      const position = { file: annotated, line: manifest.annotation.line, steering: true };
      const faults = this.#faults.length;
      await this.#attempt(position, async () => this.#search.checkSteering?.(chosen, file));
      if (this.#faults.length > faults) return;
    }
    const { document, object } = outline;
    const policy = policyKey(chosen);
    for (const { field, found, ...place } of places) {
      const line = found?.line ?? (file === annotated ? manifest.annotation.line : 1);
      const setter = field === 'image' ? policy : `${policy}:${field}`;
      this.#claims.push({
        ...place,
        file,
        line,
        by: 'annotation',
        leaf: found?.leaf,
        document,
        object,
        policy,
        setter,
        current: found?.value ?? '',
      });
    }
  }

  async #attempt<T>(position: Omit<Fault, 'failure'>, step: () => Promise<T>): Promise<T | undefined> {
    this.#search.signal.throwIfAborted();
    await this.#pace();
    try {
      return await step();
    } catch (failure) {
      if (!isFault(failure)) throw failure;
      this.#faults.push({ ...position, failure });
      return undefined;
    }
  }
}

/** Whether an error is about the repository's content, and not about our means of reading it. */
function isFault(error: unknown): error is Failure {
  return error instanceof Failure && error.reason !== 'GitOperationFailed';
}
