/** Which Kustomizations and HelmReleases apply a given path of a source. */

import { posix } from 'node:path';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { getOrInsert } from '../../base/collections.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import { normalizePath } from '../../base/paths.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { tryParse } from '../../runtime/observations.ts';
import { MAX_PATH_LENGTH, parentOf } from '../artifacts/memory-tree.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../render/kustomize/kustomization-file.ts';
import type { SourceReads } from '../render/kustomize/source-reads.ts';

/** Of a spec's components or values files. The index is rebuilt often, and any tenant can write a long list. */
const MAX_LISTED = 100;

/** `pending` if a build is about to tell. Undefined if none will, so all of `spec.path` counts as read. */
export type ReadsOf = (kustomization: Kustomization) => SourceReads | 'pending' | undefined;

export interface Applier {
  id: ObjectId;
  source: ObjectId;
  serviceAccountName: string | undefined;
  isRemote: boolean;
}

interface ReadPaths {
  /** The paths that it looks for, whether or not they exist. */
  named: readonly string[];
  /** The folders in which it would also find a new file or folder. */
  open: readonly string[];
  /** The folders that have a kustomization file, below which it reads only what is named. */
  closed?: ReadonlySet<string>;
}

interface SourceUsers {
  /** By each path that an applier names, and by each folder above such a path. */
  atOrBelow: Map<string, Set<Applier>>;
  /** The names in each folder of `atOrBelow`. */
  children: Map<string, string[]>;
  open: Map<string, Array<{ applier: Applier; closed: ReadPaths['closed'] }>>;
}

/** A path, then each folder above it, up to the root. */
export function selfAndAncestors(path: string): string[] {
  const all = [path];
  for (let at = path; at !== ''; at = parentOf(at)) all.push(parentOf(at));
  return all;
}

/** A spec can name a path that is too long for any source. */
export function canExist(path: string): boolean {
  return path.length <= MAX_PATH_LENGTH;
}

/** Indexed by path, so that a question costs the depth of its path, and not the number of appliers. */
export class AppliersByPath {
  /** By `Kind/namespace/name`. */
  readonly sources = new Map<string, ObjectId>();
  /** Whether a Kustomization that has applied something has yet to say what it reads, as after a restart. */
  hasPending = false;
  readonly #users = new Map<string, SourceUsers>();

  constructor(objects: readonly KubeObject[], readsOf: ReadsOf) {
    for (const object of objects) {
      const [kustomization, release] = [tryParse(Kustomization, object), tryParse(HelmRelease, object)];
      if (kustomization) {
        const reads = readsOf(kustomization);
        this.hasPending ||= reads === 'pending' && Boolean(kustomization.status.lastAppliedRevision);
        this.#add(kustomization, kustomization.spec.sourceRef, pathsOfBuild(kustomization, reads));
      }
      const source = release?.spec.chart?.spec.sourceRef ?? release?.spec.chartRef;
      if (release && source) this.#add(release, source, pathsOfChart(release));
    }
  }

  /** `ignored` means that the source leaves `path` out, so only a file that was kept anyway counts. */
  of(source: ObjectId, path: string, ignored: boolean): Applier[] {
    const users = this.#users.get(formatRef(source));
    const found = new Set(users?.atOrBelow.get(path));
    const between: string[] = [];
    for (const folder of ignored ? [] : selfAndAncestors(path).slice(1)) {
      for (const { applier, closed } of users?.open.get(folder) ?? [])
        if (!between.some((lower) => closed?.has(lower))) found.add(applier);
      between.push(folder);
    }
    return [...found];
  }

  /** The names of the files and folders in `folder` that some applier reads. */
  namesIn(source: ObjectId, folder: string): readonly string[] {
    return this.#users.get(formatRef(source))?.children.get(folder) ?? [];
  }

  #add(
    { kind, metadata: { namespace, name }, spec }: Kustomization | HelmRelease,
    ref: { kind: string; name: string; namespace?: string | undefined },
    { named, open, closed }: ReadPaths,
  ): void {
    const source = { kind: ref.kind, namespace: ref.namespace || namespace, name: ref.name };
    const { serviceAccountName, kubeConfig } = spec;
    const applier = {
      id: { kind, namespace, name },
      source,
      serviceAccountName,
      isRemote: kubeConfig !== undefined,
    };
    this.sources.set(formatRef(source), source);
    const users = getOrInsert(
      this.#users,
      formatRef(source),
      (): SourceUsers => ({ atOrBelow: new Map(), children: new Map(), open: new Map() }),
    );
    for (const start of [...named, ...open].filter(canExist)) {
      // The root is its own parent, so each climb ends at a folder that already has this applier.
      for (let path = start; !users.atOrBelow.get(path)?.has(applier); path = parentOf(path)) {
        if (path && !users.atOrBelow.has(path))
          getOrInsert(users.children, parentOf(path), () => []).push(posix.basename(path));
        getOrInsert(users.atOrBelow, path, () => new Set()).add(applier);
      }
    }
    for (const folder of open) getOrInsert(users.open, folder, () => []).push({ applier, closed });
  }
}

function pathsOfBuild({ spec }: Kustomization, reads: ReturnType<ReadsOf>): ReadPaths {
  const folder = normalizePath(spec.path ?? '');
  const components = canExist(folder) ? (spec.components ?? []).slice(0, MAX_LISTED) : [];
  const folders = [folder, ...components.map((component) => normalizePath(component, folder))];
  if (reads === 'pending') return { named: folders, open: [] };
  if (!reads) return { named: [], open: folders };
  const closed = [...reads.entries]
    .filter(([path, found]) => found !== 'absent' && KUSTOMIZATION_FILE_NAMES.includes(posix.basename(path)))
    .map(([path]) => parentOf(path));
  return {
    named: [...folders, ...reads.entries.keys()],
    open: [...reads.listings.keys()],
    closed: new Set(closed),
  };
}

/** A `chartRef` uses its whole artifact. */
function pathsOfChart({ spec }: HelmRelease): ReadPaths {
  const { chart = '', valuesFiles = [] } = spec.chart?.spec ?? {};
  return {
    named: valuesFiles.slice(0, MAX_LISTED).map((file) => normalizePath(file)),
    open: [normalizePath(chart)],
  };
}
