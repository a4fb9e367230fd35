import { kindOf } from '../../../api/kinds.ts';
import { describeError, Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { UnreadableError } from '../../local-reader.ts';
import { ownerOf } from '../../references.ts';
import type { GraphNode } from '../graph.ts';
import { findRootCause, type RootCause } from '../root-cause.ts';
import { objectIdOf } from '../snapshot.ts';
import { isApplication, summarize } from '../summary.ts';
import { type ImageTrace, type PolicyTrace, traceImages, tracePolicy } from './images.ts';
import { type OwnerTrace, type TraceInput, traceInputs, traceOwners } from './owners.ts';
import { type TagTrace, traceTags } from './tags.ts';
import type { TraceContext, TraceOptions } from './tracer.ts';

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
  /** The distinct root causes of failures among all the objects above. */
  causes: RootCause[];
  /** What could not be found out, and why. */
  notes: string[];
}

export async function traceObject(object: KubeObject, options: TraceOptions): Promise<Trace> {
  const context = createTraceContext(options);
  const { graph } = options;
  const parents = await parentsOf(object, context);
  const self = nodeFor(object);
  const isOurs = kindOf(object) !== undefined || isApplication(object);
  const owners = await traceOwners(parents.at(-1) ?? object, context);
  const images = await traceImages(object, owners[0]?.owner, context);
  const policy =
    kindOf(object)?.kind === 'ImagePolicy'
      ? { ...(await tracePolicy(self, context)), tags: await traceTags(self, context) }
      : undefined;
  const inputs = isOurs ? traceInputs(self, graph) : [];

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
  const causes = distinctCauses(involved.flatMap((node) => findRootCause(graph, node) ?? []));
  const notes = [...context.notes];
  return { object: self, parents: parents.map(nodeFor), inputs, owners, images, policy, causes, notes };
}

function createTraceContext(options: TraceOptions): TraceContext {
  const notes = new Set<string>();
  const { reach: reader } = options;
  const attempt: TraceContext['attempt'] = async (what, step) => {
    try {
      return reader && (await step(reader));
    } catch (error) {
      if (reader?.signal.aborted || !(error instanceof Failure)) throw error;
      // Drop the fix: it is meant for the controller, which may have access that this machine lacks.
      notes.add(`cannot ${what} from here: ${describeError(error.message, reader?.secrets)}`);
      return undefined;
    }
  };
  return { ...options, attempt, notes };
}

function nodeFor(object: KubeObject): GraphNode {
  return {
    id: formatRef(refOf(object)),
    ...objectIdOf(object),
    presence: 'present',
    summary: summarize(object),
  };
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
  const rootOf = ({ chain }: RootCause) => chain.at(-1)?.id;
  return causes.filter((cause) => causes.find((other) => rootOf(other) === rootOf(cause)) === cause);
}
