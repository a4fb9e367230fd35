/** Cuts the graph down to what the page draws and searches. */

import { Grant } from '../api/grant.ts';
import { ImageRepository } from '../api/image-repository.ts';
import { getOrInsert } from '../base/collections.ts';
import { textAt } from '../base/json.ts';
import { formatRef, type KubeObject } from '../base/objects.ts';
import { truncateMiddle } from '../base/text.ts';
import { canonicalImageName, splitImage } from '../clients/oci/name.ts';
import { isApplication } from '../inspect/cluster/applications/argo-status.ts';
import { IMAGE_KIND } from '../inspect/cluster/flows.ts';
import type { GraphEdge, GraphNode, ObjectGraph } from '../inspect/cluster/graph.ts';
import { isPipelineObject } from '../inspect/cluster/summary.ts';
import { containersIn } from '../inspect/cluster/trace/images.ts';
import type { Item, ItemLink, LinkAccess } from './protocol.ts';

const MAX_MESSAGE_LENGTH = 300;

/** A release's values may hold containers too, but only a workload runs them. */
export function imagesRunBy(object: KubeObject): string[] {
  if (isPipelineObject(object)) return [];
  return [...new Set([...containersIn(object.spec)].map(({ image }) => image))];
}

/** Objects are immutable, and only an Application's item depends on more than its object. */
const itemCache = new WeakMap<KubeObject, Item>();

export function itemsOf(graph: ObjectGraph): Item[] {
  const isShown = ({ id, kind }: GraphNode) =>
    kind !== IMAGE_KIND || !graph.outOf(id).every((edge) => isScan(edge, graph));
  return graph.nodes.filter(isShown).map((node) => {
    const object = graph.snapshot.get(node);
    if (!object || isApplication(object)) return itemOf(node, object);
    return getOrInsert(itemCache, object, () => itemOf(node, object));
  });
}

export function linksOf(graph: ObjectGraph): ItemLink[] {
  return graph.edges
    .filter((edge) => !isScan(edge, graph))
    .map((edge) => {
      const { from, to, relation } = edge;
      return { id: `${from} ${to} ${relation}`, from, to, relation, access: accessOf(edge, graph) };
    });
}

/** An ImageRepository's card represents its image, so the image needs no card of its own. */
function isScan({ to, relation }: GraphEdge, graph: ObjectGraph): boolean {
  return relation === 'image' && graph.node(to)?.kind === ImageRepository.kind;
}

function itemOf(
  { id, kind, namespace, name, presence, summary }: GraphNode,
  object: KubeObject | undefined,
): Item {
  const running = object ? imagesRunBy(object) : [];
  const named =
    kind === IMAGE_KIND
      ? name
      : textAt(object, 'spec', 'image') || textAt(object, 'status', 'latestRef', 'name');
  return {
    id,
    kind,
    namespace,
    name,
    state: presence === 'present' ? (summary?.state ?? 'unseen') : presence,
    reason: summary?.reason ?? '',
    message: truncateMiddle(summary?.message ?? '', MAX_MESSAGE_LENGTH),
    since: summary?.since,
    revision: summary?.revision || running.map((image) => splitImage(image).tag ?? 'latest').join(', '),
    images: [named, ...running].filter(Boolean).map(canonicalImageName),
    versions: summary?.updates?.images.flatMap(({ image, current, chosen }) =>
      [...new Set([...(current?.split(', ') ?? []), chosen ?? ''])].map((version) => `${image}:${version}`),
    ),
  };
}

function accessOf({ from, to, relation, access }: GraphEdge, graph: ObjectGraph): LinkAccess | undefined {
  if (!access) return undefined;
  const startsAtReferrer =
    access.use === 'write' || (relation === 'notice' && graph.node(from)?.kind === 'Receiver');
  const [referrer, target] = startsAtReferrer ? [from, to] : [to, from];
  if (access.state !== 'allowed') return { state: access.state, shownBy: referrer };
  const { state, by, grants, paths } = access;
  const [name] = grants;
  const shownBy = name
    ? formatRef({ kind: Grant.kind, namespace: graph.node(target)?.namespace, name })
    : referrer;
  return { state, by, grants, paths, shownBy };
}
