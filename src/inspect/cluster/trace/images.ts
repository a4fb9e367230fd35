import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { isRecord } from '../../../base/json.ts';
import { type KubeObject, labelOf } from '../../../base/objects.ts';
import { clamp } from '../../../base/paths.ts';
import { canonicalName, splitImage } from '../../../clients/oci/name.ts';
import { policyKey } from '../../../engine/images/fields/claims.ts';
import { Planner } from '../../../engine/images/fields/plan.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import { EVERY_YAML_FILE } from '../../checkout/walk/checkout.ts';
import { IMAGE } from '../flows.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { partyOf } from '../snapshot.ts';
import { inputsOf, type Step } from './delivery.ts';
import type { Tracing } from './tracer.ts';

/** Each costs a fetch. */
const MOST_AUTOMATIONS = 10;
const MOST_POLICIES = 5;

export interface ImageTrace {
  container: string;
  image: string;
  policies: PolicyTrace[];
  /** The ImageUpdaters of the Application that deployed it, or that Application itself if annotations set it up. */
  updaters: GraphNode[];
}

export interface PolicyTrace {
  policy: GraphNode;
  /** Such as `semver >=1.0.0`. */
  rule: string;
  repositories: Step[];
  automations: AutomationTrace[];
}

export interface AutomationTrace {
  automation: GraphNode;
  repositories: Step[];
  branch?: string | undefined;
  lastCommit?: { hash: string; time?: string | undefined; message?: string | undefined } | undefined;
  /** Where the policy's choice goes, and what stands there. Absent if the repository wasn't read. */
  places?: Array<{ file: string; line: number; value: string }> | undefined;
}

export async function imagesOf(
  object: KubeObject,
  owner: GraphNode | undefined,
  tracing: Tracing,
): Promise<ImageTrace[]> {
  const { graph, notes } = tracing;
  return mapLimited([...containersIn(object.spec)], 1, async ({ container, image }) => {
    const id = labelOf({ kind: IMAGE, name: canonicalName(image) });
    const policies = policiesFor(image, [object.metadata.namespace, owner?.namespace], graph);
    if (policies.length > MOST_POLICIES)
      notes.add(`${policies.length} policies follow ${image}; the likeliest are shown`);
    const updaters = owner?.kind === 'Application' ? [owner, ...graph.upstream(owner.id, 'update')] : [];
    return {
      container,
      image,
      policies: await mapLimited(policies.slice(0, MOST_POLICIES), 1, (policy) =>
        tracePolicy(policy, tracing),
      ),
      updaters: updaters.filter((updater) => graph.into(updater.id, 'image').some(({ from }) => from === id)),
    };
  });
}

/** Wherever a kind keeps its Pod template. */
export function* containersIn(value: unknown): Generator<{ container: string; image: string }> {
  if (!isRecord(value)) return;
  for (const [key, entry] of Object.entries(value)) {
    if (!['containers', 'initContainers'].includes(key) || !Array.isArray(entry)) yield* containersIn(entry);
    else
      for (const { name, image } of entry.filter(isRecord))
        if (typeof image === 'string') yield { container: String(name), image };
  }
}

/** The policies for an image: those in the workload's or its owner's namespace, and those that chose this tag, first. */
function policiesFor(image: string, near: ReadonlyArray<string | undefined>, graph: Graph): GraphNode[] {
  const { snapshot } = graph;
  const imageOf = ({ metadata, spec: { imageRepositoryRef: ref }, status }: ImagePolicy) =>
    status.latestRef?.name ??
    snapshot.resource(ImageRepository, { ...ref, namespace: ref.namespace || metadata.namespace })?.spec
      .image;
  const likelihood = ({ metadata, status }: ImagePolicy) =>
    2 * Number(near.includes(metadata.namespace)) + Number(status.latestRef?.tag === splitImage(image).tag);
  const policies = snapshot
    .resources(ImagePolicy)
    .filter((policy) => canonicalName(imageOf(policy) ?? '') === canonicalName(image))
    .sort((a, b) => likelihood(b) - likelihood(a));
  return policies.map((policy) => graph.nodeOf(partyOf(policy)));
}

export async function tracePolicy(policy: GraphNode, tracing: Tracing): Promise<PolicyTrace> {
  const { graph, notes } = tracing;
  const followers = graph.downstream(policy.id, 'choice');
  if (followers.length > MOST_AUTOMATIONS)
    notes.add(`${followers.length} automations follow ${policy.id}; ${MOST_AUTOMATIONS} were looked at`);
  const automations = await mapLimited(followers.slice(0, MOST_AUTOMATIONS), 4, (it) =>
    traceAutomation(it, policy, tracing),
  );
  const writing = automations.filter(({ places }) => places?.length !== 0);
  return {
    policy,
    rule: ruleOf(graph.snapshot.resource(ImagePolicy, policy)),
    repositories: inputsOf(policy, graph),
    automations: writing.length > 0 ? writing : automations,
  };
}

function ruleOf(resource: ImagePolicy | undefined): string {
  const { policy: { semver, numerical, alphabetical } = {}, filterTags: { pattern, extract } = {} } =
    resource?.spec ?? {};
  return [
    (semver && `semver ${semver.range}`) ??
      (alphabetical && `alphabetical ${alphabetical.order}`) ??
      (numerical && `numerical ${numerical.order}`),
    pattern && `of tags that match ${pattern}`,
    extract && `by ${extract}`,
  ]
    .filter(Boolean)
    .join(', ');
}

async function traceAutomation(
  node: GraphNode,
  policy: GraphNode,
  tracing: Tracing,
): Promise<AutomationTrace> {
  const { graph } = tracing;
  const repositories = inputsOf(node, graph).slice(0, 1);
  const automation = graph.snapshot.resource(ImageUpdateAutomation, node);
  const repository = repositories[0] && graph.snapshot.resource(GitRepository, repositories[0]);
  const { lastPushCommit: hash, lastPushTime: time } = automation?.status ?? {};
  const { checkout, push } = automation?.spec.git ?? {};
  const ref = checkout?.ref ?? repository?.spec.ref;
  return {
    automation: node,
    repositories,
    branch: push?.branch || (ref && followedBranch(ref)),
    lastCommit: hash ? { hash, time, message: await tracing.pushMessageOf(node, hash) } : undefined,
    places: automation && repository && (await placesOf(policy, automation, repository, tracing)),
  };
}

/** Asks the automation's own planner, on the branch that it checks out. */
function placesOf(
  policy: GraphNode,
  { spec }: ImageUpdateAutomation,
  repository: GitRepository,
  tracing: Tracing,
) {
  return tracing.attempt(
    `read ${labelOf({ ...repository.metadata, kind: GitRepository.kind })}`,
    async (reach) => {
      const { namespace, name } = policy;
      const latest = tracing.graph.snapshot.resource(ImagePolicy, policy)?.status.latestRef;
      const { claims } = await new Planner().plan({
        tree: await reach.gitTree(
          repository,
          spec.git?.checkout?.ref ?? repository.spec.ref ?? {},
          EVERY_YAML_FILE,
        ),
        path: clamp(spec.update.path ?? ''),
        source: repository.metadata,
        policies: [{ namespace, name, latest }],
        follows: (other) => other === namespace,
        signal: reach.signal,
      });
      return claims
        .filter((claim) => claim.policy === policyKey(policy))
        .map(({ file, line, current }) => ({ file, line, value: current }));
    },
  );
}
