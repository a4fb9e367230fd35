import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { Failure } from '../../../base/failure.ts';
import { parseRepository } from '../../../clients/oci/name.ts';
import { chooserFor, type Verdict } from '../../../engine/images/select/choose.ts';
import { scanTags } from '../../../engine/images/select/scan.ts';
import type { GraphNode } from '../graph.ts';
import type { Tracing } from './tracer.ts';

export interface Tags {
  /** `status` is the ImageRepository's sample, where the registry can't be asked. */
  from: 'registry' | 'status';
  total: number;
  /** The winner, then the rest with the highest numbers first, since a registry doesn't tell which is newest. */
  verdicts: Verdict[];
}

/** Why each tag wins or loses, by the controller's own ranking. */
export async function tagsOf(node: GraphNode, tracing: Tracing): Promise<Tags | undefined> {
  const { graph, notes } = tracing;
  const policy = graph.snapshot.resource(ImagePolicy, node);
  const [source] = graph.upstream(node.id, 'image');
  const repository = source && graph.snapshot.resource(ImageRepository, source);
  if (!policy || !repository) return undefined;

  const { metadata, spec, status } = repository;
  const scan = await tracing.attempt(`list the tags of ${spec.image}`, async (reach) =>
    scanTags(
      await reach.repository(parseRepository(spec.image), spec, metadata.namespace),
      spec,
      reach.signal,
    ),
  );
  const chosen = policy.status.latestRef?.tag;
  const tags = scan?.tags ?? [
    ...new Set([...(status.lastScanResult?.latestTags ?? []), ...(chosen ? [chosen] : [])]),
  ];
  const verdicts = await explain(policy, tags);
  if (!verdicts) return undefined;
  const kept = new Set(tags);
  const excluded = (scan?.list.tags ?? [])
    .filter((tag) => !kept.has(tag))
    .map((tag) => ({ tag, chosen: false, why: "is on the ImageRepository's exclusionList" }));

  const best = verdicts.find((verdict) => verdict.chosen)?.tag;
  if (best && best !== chosen && scan && scan.revision !== status.lastScanResult?.revision) {
    const command = `fairlead reconcile image repository ${metadata.name} -n ${metadata.namespace}`;
    notes.add(`the registry has changed since the last scan, and ${best} would win. Run: ${command}`);
  }
  return {
    from: scan ? 'registry' : 'status',
    total: scan?.list.tags.length ?? status.lastScanResult?.tagCount ?? 0,
    verdicts: [...verdicts, ...excluded].sort(newestFirst),
  };
}

/** Undefined for a policy that fails, which its status tells. */
async function explain({ spec }: ImagePolicy, tags: readonly string[]): Promise<Verdict[] | undefined> {
  try {
    return await chooserFor(spec).explain(tags);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

const numerically = new Intl.Collator('en', { numeric: true });

/** Signatures and attestations are many, and never what someone is looking for. */
function newestFirst(a: Verdict, b: Verdict): number {
  const rank = ({ tag, chosen }: Verdict) =>
    chosen ? 0 : /^v?\d+\./.test(tag) ? 1 : tag.startsWith('sha256-') ? 3 : 2;
  return rank(a) - rank(b) || numerically.compare(b.tag.replace(/^v/, ''), a.tag.replace(/^v/, ''));
}
