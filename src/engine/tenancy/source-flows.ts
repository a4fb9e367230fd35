/** Follows a path of a GitRepository into the sources that are made from it. */

import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { getOrInsert, groupBy } from '../../base/collections.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import { isWithin, normalizePath } from '../../base/paths.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { tryParse } from '../../runtime/observations.ts';
import { hasWildcards, nameMatcher } from '../artifacts/glob.ts';
import { ignoreMatcher } from '../artifacts/ignore.ts';
import { canExist } from './appliers.ts';
import { copiedPath } from './generator-flows.ts';
import { COMPARISON, type StepBudget } from './step-budget.ts';

/** Sources can form a cycle in which a path grows, or copy one path to a thousand places at each step. */
const MAX_STEPS = 8;
const MAX_LOCATIONS = 10_000;

/** A path in the artifact of a source. */
export interface SourceLocation {
  source: ObjectId;
  path: string;
  /** The rules of a GitRepository on the way leave the path out, though they may keep some file below it. */
  ignored: boolean;
}

/** One way in which `user` makes a source out of another. */
interface SourceFlow {
  user: ObjectId;
  /** What `follow` costs. Default: 1. */
  steps?: number;
  follow(path: string): Array<Omit<SourceLocation, 'ignored'>>;
}

export type MayRead = (user: ObjectId, source: ObjectId, path: string) => boolean;

export function idOf({
  kind,
  metadata,
}: {
  kind: string;
  metadata: { namespace: string; name: string };
}): ObjectId {
  return { kind, namespace: metadata.namespace, name: metadata.name };
}

export function overlap(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}

export class SourceFlows {
  readonly #flows = new Map<string, SourceFlow[]>();
  readonly #filters = new Map<string, { size: number; leavesOut(path: string): boolean }>();

  /** `applied` are the sources that Kustomizations and HelmReleases name. */
  constructor(objects: readonly KubeObject[], applied: Iterable<ObjectId>) {
    const generators = objects.flatMap((object) => tryParse(ArtifactGenerator, object) ?? []);
    const inputs = generators.flatMap((generator) =>
      generator.spec.sources.map((ref) => resolved(ref, generator)),
    );
    const used = new Map([...applied, ...inputs].map((id) => [formatRef(id), id]));
    const artifacts = groupBy(
      [...used.values()].filter(({ kind }) => kind === ExternalArtifact.kind),
      ({ namespace }) => namespace,
    );
    for (const generator of generators)
      this.#addGenerator(generator, artifacts.get(generator.metadata.namespace) ?? []);
    for (const object of objects) {
      const [repository, chart] = [tryParse(GitRepository, object), tryParse(HelmChart, object)];
      if (repository) this.#addRepository(repository);
      if (chart && used.has(formatRef(idOf(chart)))) this.#addChart(chart);
    }
  }

  /** The path in the repository's own artifact, and everywhere that it is copied to. */
  locationsOf(repository: ObjectId, path: string, mayRead: MayRead, budget: StepBudget): SourceLocation[] {
    const found = new Map<string, SourceLocation & { steps: number }>();
    const add = (source: ObjectId, path: string, wasIgnored: boolean, steps: number) => {
      const filter = this.#filters.get(formatRef(source));
      if (!canExist(path) || !budget.spend(COMPARISON * (path.length + (filter?.size ?? 0)))) return;
      const ignored = wasIgnored || filter?.leavesOut(path) === true;
      const key = `${formatRef(source)} ${ignored} ${path}`;
      if (!found.has(key) && found.size < MAX_LOCATIONS) found.set(key, { source, path, ignored, steps });
    };
    add(repository, path, false, 0);
    // The map grows as it is read.
    for (const from of found.values()) {
      for (const { user, follow, steps = 1 } of from.steps < MAX_STEPS
        ? (this.#flows.get(formatRef(from.source)) ?? [])
        : []) {
        if (!budget.spend(steps)) return [];
        // Only a copy's own failure is at stake, and its object reports that.
        const copies = unlessInvalid(() => follow(from.path)) ?? [];
        if (copies.length === 0 || !mayRead(user, from.source, from.path)) continue;
        for (const copy of copies) add(copy.source, copy.path, from.ignored, from.steps + 1);
      }
    }
    return [...found.values()];
  }

  #add(from: ObjectId, flow: SourceFlow): void {
    getOrInsert(this.#flows, formatRef(from), () => []).push(flow);
  }

  #addRepository(repository: GitRepository): void {
    const source = idOf(repository);
    const { include = [], ignore, sparseCheckout = [] } = repository.spec;
    const isIgnored = ignore ? unlessInvalid(() => ignoreMatcher(new Map(), ignore)) : undefined;
    const kept = [
      ...sparseCheckout,
      ...include.map(({ toPath, repository }) => toPath || repository.name),
    ].map((path) => normalizePath(path));
    const isSparse = (path: string) =>
      sparseCheckout.length > 0 && !kept.some((prefix) => path.startsWith(prefix) || isWithin(prefix, path));
    this.#filters.set(formatRef(source), {
      size: (ignore?.length ?? 0) + kept.length,
      leavesOut: (path) => path !== '' && (isSparse(path) || isIgnored?.(path, true) === true),
    });
    for (const {
      repository: { name },
      fromPath = '',
      toPath,
    } of include) {
      const [from, to] = [normalizePath(fromPath), normalizePath(toPath || name)];
      const follow = (path: string) =>
        overlap(path, from)
          ? [{ source, path: normalizePath(isWithin(path, from) ? path.slice(from.length) : '', to) }]
          : [];
      this.#add({ ...source, name }, { user: source, follow });
    }
  }

  #addChart(chart: HelmChart): void {
    const source = idOf(chart);
    const files = [chart.spec.chart, ...(chart.spec.valuesFiles ?? [])].map((path) => normalizePath(path));
    const follow = (path: string) =>
      files.some((file) => overlap(file, path)) ? [{ source, path: '' }] : [];
    this.#add(resolved(chart.spec.sourceRef, chart), { user: source, follow, steps: files.length });
  }

  #addGenerator(generator: ArtifactGenerator, used: readonly ObjectId[]): void {
    const { sources, artifacts, pathPattern } = generator.spec;
    const user = idOf(generator);
    const named = (name: string) =>
      hasWildcards(name)
        ? used.filter((id) => nameMatcher(name)(id.name))
        : [{ ...user, kind: ExternalArtifact.kind, name }];
    const copies = artifacts.flatMap(({ name, copy }) => copy.map((one) => ({ name, copy: one })));
    const byAlias = groupBy(copies, ({ copy }) => copy.from.slice(1, copy.from.indexOf('/')));
    for (const ref of sources) {
      const follow = (path: string) =>
        (byAlias.get(ref.alias) ?? []).flatMap(({ name, copy }) => {
          const copied = copiedPath(name, copy, path, Boolean(pathPattern));
          return copied ? named(copied.artifact).map((source) => ({ source, path: copied.path })) : [];
        });
      const steps = (byAlias.get(ref.alias)?.length ?? 0) * (pathPattern ? 1 + used.length : 1);
      this.#add(resolved(ref, generator), { user, follow, steps });
    }
  }
}

function resolved(
  { kind, name, namespace }: { kind: string; name: string; namespace?: string | undefined },
  { metadata }: { metadata: { namespace: string } },
): ObjectId {
  return { kind, name, namespace: namespace || metadata.namespace };
}
