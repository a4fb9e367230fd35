import { kindOf } from '../../../api/kinds.ts';
import { describe, Failure } from '../../../base/failure.ts';
import { type KubeObject, labelOf, refOf } from '../../../base/objects.ts';
import { Unreadable } from '../../reach.ts';
import { ownerOf } from '../../references.ts';
import { type Cause, firstCause } from '../cause.ts';
import type { GraphNode } from '../graph.ts';
import { partyOf } from '../snapshot.ts';
import { isApplication, summarize } from '../summary.ts';
import { type Delivery, deliveriesOf, inputsOf, type Step } from './delivery.ts';
import { type ImageTrace, imagesOf, type PolicyTrace, tracePolicy } from './images.ts';
import { type Tags, tagsOf } from './tags.ts';
import type { Tracer, Tracing } from './tracer.ts';

const MOST_PARENTS = 8;

export interface Trace {
  object: GraphNode;
  /** The objects that made it, as a ReplicaSet and its Deployment made a Pod. */
  parents: GraphNode[];
  /** Of one of our own kinds: what it reads and waits for. */
  inputs: Step[];
  /** Who applied it, then who applied that one, and so on. */
  owners: Delivery[];
  images: ImageTrace[];
  /** Of an ImagePolicy. */
  policy?: PolicyTrace & { tags: Tags | undefined };
  /** One for each place where trouble starts, among all of the above. */
  causes: Cause[];
  /** What could not be found out, and why. */
  notes: string[];
}

export async function trace(object: KubeObject, tracer: Tracer): Promise<Trace> {
  const tracing = tracingWith(tracer);
  const { graph } = tracer;
  const parents = await parentsOf(object, tracing);
  const self = nodeFor(object);
  const isOurs = kindOf(object) !== undefined || isApplication(object);
  const owners = await deliveriesOf(parents.at(-1) ?? object, tracing);
  const images = await imagesOf(object, owners[0]?.owner, tracing);
  const policy =
    kindOf(object)?.kind === 'ImagePolicy'
      ? { ...(await tracePolicy(self, tracing)), tags: await tagsOf(self, tracing) }
      : undefined;
  const inputs = isOurs ? inputsOf(self, graph) : [];

  const policies = [...images.flatMap((image) => image.policies), ...(policy ? [policy] : [])];
  const involved = [
    self,
    ...inputs,
    ...owners.flatMap(({ owner, sources }) => [owner, ...sources]),
    ...policies.flatMap((it) => [
      it.policy,
      ...it.repositories,
      ...it.automations.map(({ automation }) => automation),
    ]),
    ...images.flatMap(({ updaters }) => updaters),
  ];
  const causes = distinctCauses(involved.flatMap((node) => firstCause(graph, node) ?? []));
  const notes = [...tracing.notes];
  return { object: self, parents: parents.map(nodeFor), inputs, owners, images, policy, causes, notes };
}

function tracingWith(tracer: Tracer): Tracing {
  const notes = new Set<string>();
  const { reach } = tracer;
  const attempt: Tracing['attempt'] = async (what, step) => {
    try {
      return reach && (await step(reach));
    } catch (error) {
      if (reach?.signal.aborted || !(error instanceof Failure)) throw error;
      // Its fix is meant for the controller, which may well reach what this machine can't.
      notes.add(`cannot ${what} from here: ${describe(error.message, reach?.secrets)}`);
      return undefined;
    }
  };
  return { ...tracer, attempt, notes };
}

function nodeFor(object: KubeObject): GraphNode {
  return { id: labelOf(refOf(object)), ...partyOf(object), presence: 'present', summary: summarize(object) };
}

/** Climbs owner references to the object that was applied. A Pod's labels may name an owner that never saw it. */
async function parentsOf(object: KubeObject, { lookup, notes }: Tracing): Promise<KubeObject[]> {
  const noteIfUnreadable = (error: unknown): undefined => {
    if (!(error instanceof Unreadable)) throw error;
    notes.add(`${error.message}, so who applied that is not known`);
  };
  const parents: KubeObject[] = [];
  for (let child = object; parents.length < MOST_PARENTS; ) {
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

/** Of the chains that end in one place, the first is kept, which starts nearest to the traced object. */
function distinctCauses(causes: readonly Cause[]): Cause[] {
  const rootOf = ({ chain }: Cause) => chain.at(-1)?.id;
  return causes.filter((cause) => causes.find((other) => rootOf(other) === rootOf(cause)) === cause);
}
