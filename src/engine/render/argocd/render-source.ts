/** What Argo CD would deploy from one source of an Application. */
import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import { getOrInsert } from '../../../base/collections.ts';
import { KeyedMutex, Semaphore } from '../../../base/concurrency.ts';
import { asFailure } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { DamagedClone } from '../../../clients/git/failures.ts';
import type { ArgoSource } from '../../argocd/application.ts';
import { MIB } from '../kustomize/limits.ts';
import { planDirectorySource } from './directory-source.ts';
import { planHelmSource } from './helm-source.ts';
import { planKustomizeSource } from './kustomize-source.ts';
import { notRenderable, type RenderPlan, type RenderTarget, tenantOf } from './render-target.ts';
import { deploysNothing, type ResolvedSource, type ResolvedType, resolveSource } from './resolve-source.ts';
import type { SourceReader } from './source-files.ts';
import { withSubmodules } from './source-tree.ts';

export interface RenderedImages {
  /** One for each string under a key `image`, sorted. None is from a Secret or a CRD. */
  images: string[];
  /** How often `text` occurs in the strings of those objects, as in an env value or a custom resource's own field. */
  count(text: string): number;
  /** Each `name:tag` or `name@digest` in those strings. */
  referencesTo(name: string): string[];
}

type Planner = (target: RenderTarget, resolved: ResolvedSource, read: SourceReader) => Promise<RenderPlan>;

const planners: Record<ResolvedType, Planner> = {
  Helm: planHelmSource,
  Kustomize: planKustomizeSource,
  Directory: async (_target, resolved) => planDirectorySource(resolved),
  Plugin: async () => {
    throw notRenderable("a source that uses one of Argo CD's plugins", 'Use Helm or Kustomize');
  },
};

/** By the digest of all that a render reads, so only a caller who holds the same content gets a result. */
const summaries = new LRUCache<string, { images: string[]; strings: Buffer }>({
  maxSize: 16 * MIB,
  sizeCalculation: ({ images, strings }) => 2 * strings.length + 32 * images.length + 512,
  ttl: 600_000,
  ttlAutopurge: true,
});
const rendering = new KeyedMutex();

/** A plan holds its whole chart in memory, so a tenant has only a few at once. Others don't wait for it. */
const PLANS_AT_ONCE = Math.max(availableParallelism(), 4);
const planning = new LRUCache<string, Semaphore>({ max: 1024 });

/** A render may repeat a short text millions of times. */
const MAX_OCCURRENCES = 100_000;

/** Throws a Failure if the source can't be rendered as Argo CD would. A hook may have no name. */
export function renderSource(
  target: RenderTarget,
  source: ArgoSource,
  read: SourceReader,
): Promise<KubeObject[]> {
  return withPlan(target, source, read, async ({ run }) => (await run()).filter(isObject));
}

/** As `renderSource`, but callers with the same input share one run. */
export function renderedImages(
  target: RenderTarget,
  source: ArgoSource,
  read: SourceReader,
): Promise<RenderedImages> {
  return withPlan(target, source, read, async ({ key, run }) => {
    const obtain = async () => {
      const summary = summaries.get(key) ?? summarize((await run()).filter(isObject));
      summaries.set(key, summary);
      return summary;
    };
    const { images, strings } = await rendering.run(key, obtain, target.signal);
    return {
      images: [...images],
      count: (text) => offsetsOf(strings, text).length,
      referencesTo: (name) => referencesIn(strings, name),
    };
  });
}

async function withPlan<T>(
  target: RenderTarget,
  source: ArgoSource,
  read: SourceReader,
  task: (plan: RenderPlan) => Promise<T>,
): Promise<T> {
  if (deploysNothing(source)) return task({ key: 'nothing', run: async () => [] });
  try {
    const resolved = await resolveSource(target, source, read);
    const plan = () => withSubmodules(() => planners[resolved.type](target, resolved, read));
    const turns = getOrInsert<string, Semaphore>(
      planning,
      tenantOf(target),
      () => new Semaphore(PLANS_AT_ONCE),
    );
    return await turns.run(async () => task(await plan()), target.signal);
  } catch (error) {
    throw target.signal.aborted || error instanceof DamagedClone ? error : asFailure(error, 'BuildFailed');
  }
}

function isObject(document: unknown): document is KubeObject {
  return isRecord(document) && typeof document.kind === 'string';
}

function summarize(objects: readonly KubeObject[]) {
  const images: string[] = [];
  const strings: string[] = [];
  const visit = (value: unknown, key: string): void => {
    if (typeof value === 'string') {
      strings.push(value);
      // Copied, because a slice would keep the whole output in memory.
      if (key === 'image') images.push(Buffer.from(value).toString());
    } else if (typeof value === 'object' && value !== null)
      for (const [name, item] of Object.entries(value)) visit(item, name);
  };
  for (const object of objects)
    if (!['Secret', 'CustomResourceDefinition'].includes(object.kind)) visit(object, '');
  return { images: images.sort(), strings: Buffer.from(strings.join('\0')) };
}

function offsetsOf(strings: Buffer, text: string): number[] {
  const offsets: number[] = [];
  let at = text ? strings.indexOf(text) : -1;
  for (; at >= 0 && offsets.length < MAX_OCCURRENCES; at = strings.indexOf(text, at + 1)) offsets.push(at);
  return offsets;
}

function referencesIn(strings: Buffer, name: string): string[] {
  return offsetsOf(strings, name).flatMap((at) => {
    const isWhole = !/[\w./-]/.test(strings.toString('latin1', Math.max(at - 1, 0), at));
    const rest = strings.toString('latin1', at + name.length, at + name.length + 256);
    const [version] = /^(?::\w[\w.-]*)?(?:@sha256:[0-9a-f]{64})?/.exec(rest) ?? [];
    return isWhole && version ? name + version : [];
  });
}
