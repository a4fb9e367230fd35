import { refusalOf } from './crossing.ts';
import type { Graph, GraphNode } from './graph.ts';
import { workloadTypes } from './load.ts';
import type { Summary } from './summary.ts';

export interface Cause {
  /** From the object that was asked about to the one where the trouble starts. */
  chain: GraphNode[];
  reason: string;
  message: string;
  fix?: string | undefined;
  /** For a refusal, the Grant that would end it. */
  grant?: object | undefined;
}

type Suspects = (graph: Graph, id: string) => GraphNode[];

const inputs: Suspects = (graph, id) => [
  ...graph.upstream(id, 'source', 'image', 'dependency'),
  ...graph.downstream(id, 'commit'),
];
const sources: Suspects = (graph, id) => graph.upstream(id, 'source');
const applied: Suspects = (graph, id) => graph.downstream(id, 'applies');

/** The reasons that pass the blame on. With any other, an object fails by itself, whatever else is failing. */
const suspectsByReason = new Map<string, Suspects>([
  ['DependencyNotReady', (graph, id) => graph.upstream(id, 'dependency', 'image')],
  ['ArtifactFailed', sources],
  ['SourceNotReady', sources],
  ['SourceUnavailable', sources],
  ['NoSourceArtifact', sources],
  ['SourceFetchFailed', sources],
  ['NotFound', sources],
  ['NoArtifact', sources],
  ['SourceManagerFailed', inputs],
  ['HealthCheckFailed', applied],
]);

/** Undefined for an object that is Ready, or of which nothing is known. */
export function firstCause(graph: Graph, start: GraphNode): Cause | undefined {
  if (!isTroubled(start)) return undefined;
  const chain = new Map([[start.id, start]]);
  let last = start;
  for (let next = blamedBy(last, graph, chain); next; next = blamedBy(last, graph, chain)) {
    chain.set(next.id, next);
    last = next;
  }
  return { chain: [...chain.values()], ...explain(last, graph) };
}

function isTroubled({ presence, summary }: GraphNode): boolean {
  return presence === 'missing' || (summary !== undefined && summary.state !== 'ready');
}

function blamedBy({ id, summary }: GraphNode, graph: Graph, seen: ReadonlyMap<string, unknown>) {
  if (!summary || summary.suspended) return undefined;
  const suspects = suspectsByReason.get(summary.reason)?.(graph, id) ?? [];
  const troubled = suspects.filter((node) => isTroubled(node) && !seen.has(node.id));
  // A message usually names the one that it waits for.
  return troubled.find(({ name }) => summary.message.includes(name)) ?? troubled[0];
}

function explain(node: GraphNode, graph: Graph): Omit<Cause, 'chain'> {
  const { summary, kind, name, namespace } = node;
  if (!summary)
    return {
      reason: 'NotFound',
      message: "it doesn't exist",
      fix: 'Create it, or correct the reference to it',
    };
  if (summary.suspended) {
    const fix = `Run: fairlead resume ${kind.toLowerCase()} ${name} -n ${namespace}`;
    return { reason: 'Suspended', message: 'it is suspended', fix };
  }
  const grant = refusalOf(graph.snapshot.get(node))?.remedy?.grant;
  const { message, fix = fallbackFix(node, graph) } = splitFix(
    grant ? withoutGrant(summary.message) : summary.message,
  );
  return { reason: summary.reason, message, fix, ...(grant && { grant }) };
}

function fallbackFix({ id, kind, name, namespace, summary }: GraphNode, graph: Graph): string | undefined {
  if (workloadTypes.some((type) => type.kind === kind))
    return `Look at its Pods: kubectl describe ${kind.toLowerCase()} ${name} -n ${namespace}`;
  const suspects = suspectsByReason.get(summary?.reason ?? '')?.(graph, id);
  const hidden = suspects?.find(({ presence }) => presence === 'unseen');
  return hidden && `Ask someone who may read ${hidden.id} to trace it`;
}

/** For a refusal whose Grant is shown apart. */
export function withoutGrant(message: string): string {
  return message.replace(/: \{"apiVersion".*/s, '');
}

/** Whether it has not failed by itself, but waits for a source or a dependency. */
export function isWaiting({ reason }: Summary): boolean {
  return suspectsByReason.has(reason) && reason !== 'HealthCheckFailed';
}

/** A fix is an imperative sentence at the end. These words open a sentence that is none. */
const LAST_SENTENCE = /\. (?!(?:The|This|That|These|There|It|Its|An|No|Error)\b)(?=[A-Z][a-z]+[ ,])/g;

/** Undoes `describe`, since a condition holds the cause and the fix as one text. */
export function splitFix(text: string): { message: string; fix?: string } {
  const at = [...text.matchAll(LAST_SENTENCE)].at(-1)?.index;
  if (at === undefined || text.includes('\n', at)) return { message: text };
  return { message: text.slice(0, at), fix: text.slice(at + 2) };
}
