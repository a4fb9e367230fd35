import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { parseRepository } from '../../../clients/oci/name.ts';
import { compilePolicy } from '../../../engine/images/select/policy-selector.ts';
import { scanTags } from '../../../engine/images/select/scan-tags.ts';
import { explainTags, type TagVerdict } from '../../../engine/images/select/tag-selector.ts';
import type { GraphNode } from '../graph.ts';
import type { TraceContext } from './context.ts';

export interface TagTrace {
  /** `status` means the sample in the ImageRepository's status, used if the registry can't be reached. */
  from: 'registry' | 'status';
  total: number;
  /** The chosen tag, then the rest by descending number, since a registry doesn't say which is newest. */
  verdicts: TagVerdict[];
}

/** Why each tag wins or loses, by the controller's own ranking. */
export async function traceTags(node: GraphNode, context: TraceContext): Promise<TagTrace | undefined> {
  const { graph, notes } = context;
  const policy = graph.snapshot.resource(ImagePolicy, node);
  const [source] = graph.upstream(node.id, 'image');
  const repository = source && graph.snapshot.resource(ImageRepository, source);
  if (!policy || !repository) return undefined;

  const { metadata, spec, status } = repository;
  const scan = await context.attempt(`list the tags of ${spec.image}`, async (reader) =>
    scanTags(
      await reader.repository(parseRepository(spec.image), spec, metadata.namespace),
      spec,
      reader.signal,
    ),
  );
  const chosen = policy.status.latestRef?.tag;
  const tags = scan?.tags ?? [
    ...new Set([...(status.lastScanResult?.latestTags ?? []), ...(chosen ? [chosen] : [])]),
  ];
  const verdicts = await orFailure(() => explainTags(compilePolicy(policy.spec), { tags }));
  // A policy that fails says so in its own status.
  if (verdicts instanceof Failure) return undefined;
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

const numerically = new Intl.Collator('en', { numeric: true });

/** Signature and attestation tags sort last: they are numerous and rarely of interest. */
function newestFirst(a: TagVerdict, b: TagVerdict): number {
  const rank = ({ tag, chosen }: TagVerdict) =>
    chosen ? 0 : /^v?\d+\./.test(tag) ? 1 : tag.startsWith('sha256-') ? 3 : 2;
  return rank(a) - rank(b) || numerically.compare(b.tag.replace(/^v/, ''), a.tag.replace(/^v/, ''));
}
