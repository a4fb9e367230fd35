import { Alert } from '../../api/alert.ts';
import { faultsOf } from '../../api/application-report.ts';
import { splitFix } from '../../base/failure.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { storedFix } from '../../runtime/status.ts';
import type { ImageUpdates } from './applications/updates.ts';
import type { Denial } from './denial.ts';
import { reportedDenialsOf } from './denials.ts';
import type { GraphNode, ObjectGraph } from './graph.ts';
import { workloadTypes } from './load.ts';
import { type ObjectSummary, updatesDecide } from './summary.ts';

export interface RootCause {
  /** From the requested object to the one that fails first. */
  chain: GraphNode[];
  reason: string;
  message: string;
  fix?: string | undefined;
  /** For denied access, the Grant that would allow it. */
  grant?: object | undefined;
}

type CandidateFinder = (graph: ObjectGraph, id: string) => GraphNode[];

const inputs: CandidateFinder = (graph, id) => [
  ...graph.upstream(id, 'source', 'image', 'dependency'),
  ...graph.downstream(id, 'commit'),
];
const sources: CandidateFinder = (graph, id) => graph.upstream(id, 'source');
const applied: CandidateFinder = (graph, id) => graph.downstream(id, 'applies');

/** Reasons that point to another object's failure. With any other reason, the object is the root cause. */
const candidatesByReason = new Map<string, CandidateFinder>([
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

/** Undefined for an object that is Ready, or whose state is unknown. */
export function findRootCause(graph: ObjectGraph, start: GraphNode): RootCause | undefined {
  if (!isUnhealthy(start)) return undefined;
  const chain = new Map([[start.id, start]]);
  let last = start;
  for (let next = nextCause(last, graph, chain); next; next = nextCause(last, graph, chain)) {
    chain.set(next.id, next);
    last = next;
  }
  return { chain: [...chain.values()], ...explain(last, graph) };
}

/**
 * For the object that the user asked about. It also finds a refusal that leaves the object Ready, as of an
 * automation's marker, or that no controller has reported yet, as of an Alert's event source. Elsewhere such a refusal may be about another team.
 */
export function findOwnCause(graph: ObjectGraph, node: GraphNode): RootCause | undefined {
  const watched = node.kind === Alert.kind ? graph.into(node.id) : [];
  const predicted = watched.flatMap(({ access }) => (access?.state === 'refused' ? access : []));
  return (
    findRootCause(graph, node) ??
    refusalOf(node, [...reportedDenialsOf(graph.snapshot.get(node), graph.snapshot), ...predicted])
  );
}

function refusalOf(node: GraphNode, [denial]: readonly Denial[]): RootCause | undefined {
  if (!denial) return undefined;
  const { message, fix, grant } = denial;
  return { chain: [node], reason: 'AccessDenied', ...splitFix(message, fix), grant };
}

function isUnhealthy({ presence, summary }: GraphNode): boolean {
  return presence === 'missing' || (summary !== undefined && summary.state !== 'ready');
}

function nextCause({ id, summary }: GraphNode, graph: ObjectGraph, seen: ReadonlyMap<string, unknown>) {
  // An Application's reasons are about its images and its Git, which have no nodes with a state.
  if (!summary || summary.suspended || summary.argocd) return undefined;
  const candidates = candidatesByReason.get(summary.reason)?.(graph, id) ?? [];
  const unhealthy = candidates.filter((node) => isUnhealthy(node) && !seen.has(node.id));
  // The message usually names the object that is being waited for.
  return unhealthy.find(({ name }) => summary.message.includes(name)) ?? unhealthy[0];
}

function explain(node: GraphNode, graph: ObjectGraph): Omit<RootCause, 'chain'> {
  const { summary } = node;
  if (!summary)
    return {
      reason: 'NotFound',
      message: "it doesn't exist",
      fix: 'Create it, or correct the reference to it',
    };
  const { argocd, updates } = summary;
  if (argocd && updates && updatesDecide(argocd, updates)) return explainUpdates(updates);
  if (argocd) return { reason: argocd.reason, message: argocd.message };
  if (summary.suspended) return { reason: 'Suspended', message: 'it is suspended', fix: resumeAdvice(node) };
  const object = graph.snapshot.get(node);
  const grant =
    summary.reason === 'AccessDenied' ? reportedDenialsOf(object, graph.snapshot)[0]?.grant : undefined;
  const { message, fix = fallbackFix(node, graph) } = splitFix(summary.message, storedFix(object));
  return { reason: summary.reason, message, fix, ...(grant && { grant }) };
}

function explainUpdates(updates: ImageUpdates): Omit<RootCause, 'chain'> {
  const { ready, reason, message, fix, suspendedBy } = updates;
  if (suspendedBy) return { reason, message, fix: resumeAdvice(suspendedBy) };
  const [fault] = ready === 'False' ? faultsOf(updates) : [];
  if (!fault) return { reason, ...splitFix(message, fix) };
  return { reason: fault.reason, message: fault.message, fix: fault.fix, grant: fault.grant };
}

export function resumeAdvice({ kind, name, namespace }: ObjectId): string {
  return `Run: fairlead resume ${kind.toLowerCase()} ${name} -n ${namespace}`;
}

function fallbackFix(
  { id, kind, name, namespace, summary }: GraphNode,
  graph: ObjectGraph,
): string | undefined {
  if (workloadTypes.some((type) => type.kind === kind))
    return `Look at its Pods: kubectl describe ${kind.toLowerCase()} ${name} -n ${namespace}`;
  const candidates = candidatesByReason.get(summary?.reason ?? '')?.(graph, id);
  const hidden = candidates?.find(({ presence }) => presence === 'unseen');
  return hidden && `Ask someone who may read ${hidden.id} to trace it`;
}

/** Whether the object is only waiting for a source or a dependency. */
export function isWaitingForInput({ reason }: ObjectSummary): boolean {
  return candidatesByReason.has(reason) && reason !== 'HealthCheckFailed';
}
