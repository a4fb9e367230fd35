/** Cuts the graph down to what the page draws and searches. */
import { Grant } from '../api/grant.ts';
import { ImageRepository } from '../api/image-repository.ts';
import { kindOf } from '../api/kinds.ts';
import { type KubeObject, labelOf } from '../base/objects.ts';
import { shorten } from '../base/text.ts';
import { canonicalName, splitImage } from '../clients/oci/name.ts';
import { IMAGE } from '../inspect/cluster/flows.ts';
import type { Graph, GraphEdge, GraphNode } from '../inspect/cluster/graph.ts';
import { isApplication, textAt } from '../inspect/cluster/summary.ts';
import { containersIn } from '../inspect/cluster/trace/images.ts';
import type { Access, Item, Link } from './protocol.ts';

const LONGEST_MESSAGE = 300;

/** A release's values may hold containers too, but only a workload runs them. */
export function imagesRunBy(object: KubeObject): string[] {
  if (kindOf(object) || isApplication(object)) return [];
  return [...new Set([...containersIn(object.spec)].map(({ image }) => image))];
}

/** An item depends on its object alone, and objects never change. */
const known = new WeakMap<KubeObject, Item>();

export function itemsOf(graph: Graph): Item[] {
  const isShown = ({ id, kind }: GraphNode) =>
    kind !== IMAGE || !graph.outOf(id).every((edge) => isScan(edge, graph));
  return graph.nodes.filter(isShown).map((node) => {
    const object = graph.snapshot.get(node);
    const item = (object && known.get(object)) ?? itemOf(node, object);
    if (object) known.set(object, item);
    return item;
  });
}

export function linksOf(graph: Graph): Link[] {
  return graph.edges
    .filter((edge) => !isScan(edge, graph))
    .map((edge) => {
      const { from, to, relation } = edge;
      return { id: `${from} ${to} ${relation}`, from, to, relation, access: accessOf(edge, graph) };
    });
}

/** An ImageRepository stands for its image, which so needs no card of its own. */
function isScan({ to, relation }: GraphEdge, graph: Graph): boolean {
  return relation === 'image' && graph.node(to)?.kind === ImageRepository.kind;
}

function itemOf(
  { id, kind, namespace, name, presence, summary }: GraphNode,
  object: KubeObject | undefined,
): Item {
  const running = object ? imagesRunBy(object) : [];
  const named =
    kind === IMAGE ? name : textAt(object, 'spec', 'image') || textAt(object, 'status', 'latestRef', 'name');
  return {
    id,
    kind,
    namespace,
    name,
    state: presence === 'present' ? (summary?.state ?? 'unseen') : presence,
    reason: summary?.reason ?? '',
    message: shorten(withoutGrant(summary?.message ?? ''), LONGEST_MESSAGE),
    since: summary?.since,
    revision: summary?.revision || running.map((image) => splitImage(image).tag ?? 'latest').join(', '),
    images: [named, ...running].filter(Boolean).map(canonicalName),
  };
}

/** A refusal ends in the Grant that it asks for, as JSON. The page shows that once, as YAML. */
export function withoutGrant(message: string): string {
  return message.replace(/ this Grant: \{"apiVersion".*/s, ' a Grant');
}

function accessOf({ from, to, relation, access }: GraphEdge, graph: Graph): Access | undefined {
  if (!access) return undefined;
  const runsWithReference =
    access.use === 'write' || (relation === 'notice' && graph.node(from)?.kind === 'Receiver');
  const [referrer, target] = runsWithReference ? [from, to] : [to, from];
  if (access.state !== 'allowed') return { state: access.state, shownBy: referrer };
  const { state, by, grants, paths } = access;
  const [name] = grants;
  const shownBy = name
    ? labelOf({ kind: Grant.kind, namespace: graph.node(target)?.namespace, name })
    : referrer;
  return { state, by, grants, paths, shownBy };
}
