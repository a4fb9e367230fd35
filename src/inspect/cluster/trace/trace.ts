import { ImageUpdater } from '../../../api/image-updater.ts';
import { findKind, kindOf } from '../../../api/kinds.ts';
import { groupBy } from '../../../base/collections.ts';
import { formatRef, type KubeObject } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { UnreadableError } from '../../local-reader.ts';
import { ownerOf } from '../../references.ts';
import { isApplication } from '../applications/argo-status.ts';
import { applicationsOf } from '../applications/updater.ts';
import type { GraphNode, ObjectGraph } from '../graph.ts';
import { findOwnCause, findRootCause, type RootCause } from '../root-cause.ts';
import { objectIdOf } from '../snapshot.ts';
import { isPipelineObject, summarize } from '../summary.ts';
import { createTraceContext, type TraceContext, type TraceOptions } from './context.ts';
import { type ImageTrace, type PolicyTrace, traceImages, tracePolicy } from './images.ts';
import { type OwnerTrace, type TraceInput, traceInputs, traceOwners } from './owners.ts';
import { type TagTrace, traceTags } from './tags.ts';

const MAX_PARENTS = 8;

export interface Trace {
  object: GraphNode;
  /** The chain of `ownerReferences`, such as a Pod's ReplicaSet and Deployment. */
  parents: GraphNode[];
  /** For a Flux object or an Application: what it reads and waits for. */
  inputs: TraceInput[];
  /** The owner that applied the object, then that owner's owner, and so on. */
  owners: OwnerTrace[];
  images: ImageTrace[];
  /** Set for an ImagePolicy. */
  policy?: PolicyTrace & { tags: TagTrace | undefined };
  /** Set for an ImageUpdater: those that it handles, and that the user may see. */
  applications?: GraphNode[] | undefined;
  /** The distinct root causes of failures among all the objects above. */
  causes: RootCause[];
  /** What could not be found out, and why. */
  notes: string[];
}

export async function traceObject(object: KubeObject, options: TraceOptions): Promise<Trace> {
  const context = createTraceContext(options);
  const { graph } = options;
  const parents = await parentsOf(object, context);
  const nodeFor = (one: KubeObject) => presentNode(one, graph);
  const self = nodeFor(object);
  const owners = await traceOwners(parents.at(-1) ?? object, context);
  const images = await traceImages(object, owners[0]?.owner, context);
  const policy =
    kindOf(object)?.kind === 'ImagePolicy'
      ? { ...(await tracePolicy(self, context)), tags: await traceTags(self, context) }
      : undefined;
  const inputs = isPipelineObject(object) ? traceInputs(self, graph) : [];

  const applications =
    kindOf(object) === ImageUpdater ? applicationsOf(self, graph.snapshot).map(nodeFor) : undefined;

  const policies = [...images.flatMap((image) => image.policies), ...(policy ? [policy] : [])];
  const involved = [
    self,
    // A missing ConfigMap may be optional. If it isn't, the object itself fails.
    ...inputs.filter(({ role }) => role !== 'data'),
    ...owners.flatMap(({ owner, sources }) => [owner, ...sources]),
    ...policies.flatMap((it) => [
      it.policy,
      ...it.repositories,
      ...it.automations.map(({ automation }) => automation),
    ]),
    ...images.flatMap(({ updaters }) => updaters),
  ];
  const causes = distinctCauses(
    involved.flatMap((node) => (node === self ? findOwnCause : findRootCause)(graph, node) ?? []),
  );
  const notes = [...context.notes, ...unseenNotes(involved, graph)];
  return {
    object: self,
    parents: parents.map(nodeFor),
    inputs,
    owners,
    images,
    policy,
    applications,
    causes,
    notes,
  };
}

/** Says how to come to see what is hidden. ConfigMaps and Secrets are never listed, whatever the user's rights. */
function unseenNotes(nodes: readonly GraphNode[], { snapshot }: ObjectGraph): string[] {
  const hidden = nodes.filter(({ presence, kind }) => presence === 'unseen' && findKind(kind));
  return [...groupBy(hidden, ({ namespace }) => namespace)].map(([namespace, group]) => {
    const ids = shortList([...new Set(group.map(({ id }) => id))]);
    const grant = snapshot.views.some((view) => view.namespace !== namespace)
      ? 'a Grant with access: status, or '
      : '';
    return `to see ${ids}, ask the owner of ${namespace} for ${grant}a Role with the verb get and those resourceNames`;
  });
}

function presentNode(object: KubeObject, { snapshot }: ObjectGraph): GraphNode {
  const id = objectIdOf(object);
  // An Application is compared with its report, so both are taken from the same moment.
  const seen = (isApplication(object) && snapshot.get(id)) || object;
  return { id: formatRef(id), ...id, presence: 'present', summary: summarize(seen, snapshot) };
}

/** Follows `ownerReferences` to the applied object. A Pod's labels may name an owner that didn't apply it. */
async function parentsOf(object: KubeObject, { lookup, notes }: TraceContext): Promise<KubeObject[]> {
  const noteIfUnreadable = (error: unknown): undefined => {
    if (!(error instanceof UnreadableError)) throw error;
    notes.add(`${error.message}, so who applied that is not known`);
  };
  const parents: KubeObject[] = [];
  for (let child = object; parents.length < MAX_PARENTS; ) {
    const { ownerReferences = [], namespace } = child.metadata;
    const reference =
      ownerReferences.find(({ controller }) => controller) ??
      (ownerOf(child) ? undefined : ownerReferences[0]);
    const parent = reference && (await lookup({ ...reference, namespace }).catch(noteIfUnreadable));
    if (!parent) break;
    parents.push(parent);
    child = parent;
  }
  return parents;
}

/** Keeps the first chain for each root cause, which is the one that starts nearest to the traced object. */
function distinctCauses(causes: readonly RootCause[]): RootCause[] {
  return [...groupBy(causes, ({ chain }) => chain.at(-1)?.id).values()].map(([first]) => first);
}
