import type { ImageStatus } from '../../../api/application-report.ts';
import { conditionOf } from '../../../api/conditions.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { isRecord } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { clampPath } from '../../../base/paths.ts';
import { canonicalImageName, isSameImage, splitImage } from '../../../clients/oci/name.ts';
import { ImageUpdatePlanner } from '../../../engine/images/fields/plan.ts';
import { MAX_REPORTED_PROBLEMS, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import { EVERY_YAML_FILE } from '../../checkout/walk/checkout.ts';
import { IMAGE_KIND } from '../flows.ts';
import type { GraphNode, ObjectGraph } from '../graph.ts';
import { objectIdOf } from '../snapshot.ts';
import type { TraceContext } from './context.ts';
import { type TraceInput, traceInputs } from './owners.ts';

/** Tracing an automation costs a Git fetch. */
const MAX_AUTOMATIONS = 10;
const MAX_POLICIES = 5;

export interface ImageTrace {
  container: string;
  image: string;
  policies: PolicyTrace[];
  /** The ImageUpdaters of the Application that deployed it, or that Application itself if annotations set it up. */
  updaters: GraphNode[];
  /** What that Application's report says of this image. */
  followed: ImageStatus[];
}

export interface PolicyTrace {
  policy: GraphNode;
  /** Such as `semver >=1.0.0`. */
  rule: string;
  repositories: TraceInput[];
  automations: AutomationTrace[];
}

export interface AutomationTrace {
  automation: GraphNode;
  repositories: TraceInput[];
  branch?: string | undefined;
  lastCommit?: { hash: string; time?: string | undefined; message?: string | undefined } | undefined;
  /** The values that are tied to the policy, and their current text. Absent if the repository wasn't read. */
  places?: MarkedValue[] | undefined;
}

export interface MarkedValue {
  file: string;
  line: number;
  value: string;
  /** What the automation reports about its marker or annotation, such as that it is refused. */
  problem?: string | undefined;
}

export async function traceImages(
  object: KubeObject,
  owner: GraphNode | undefined,
  context: TraceContext,
): Promise<ImageTrace[]> {
  const { graph, notes } = context;
  return mapLimited([...containersIn(object.spec)], 1, async ({ container, image }) => {
    const id = formatRef({ kind: IMAGE_KIND, name: canonicalImageName(image) });
    const policies = policiesFor(image, [object.metadata.namespace, owner?.namespace], graph);
    if (policies.length > MAX_POLICIES)
      notes.add(`${policies.length} policies follow ${image}; the likeliest are shown`);
    const updaters = owner?.kind === 'Application' ? [owner, ...graph.upstream(owner.id, 'update')] : [];
    return {
      container,
      image,
      policies: await mapLimited(policies.slice(0, MAX_POLICIES), 1, (policy) =>
        tracePolicy(policy, context),
      ),
      updaters: updaters.filter((updater) => graph.into(updater.id, 'image').some(({ from }) => from === id)),
      followed: owner?.summary?.updates?.images.filter((one) => isSameImage(one.image, image)) ?? [],
    };
  });
}

/** Searches recursively, since kinds keep their Pod template at different paths. */
export function* containersIn(value: unknown): Generator<{ container: string; image: string }> {
  if (!isRecord(value)) return;
  for (const [key, entry] of Object.entries(value)) {
    if (!['containers', 'initContainers'].includes(key) || !Array.isArray(entry)) yield* containersIn(entry);
    else
      for (const { name, image } of entry.filter(isRecord))
        if (typeof image === 'string') yield { container: String(name), image };
  }
}

/** An image's policies, ranked by being in the workload's or owner's namespace, then by choosing this tag. */
function policiesFor(
  image: string,
  near: ReadonlyArray<string | undefined>,
  graph: ObjectGraph,
): GraphNode[] {
  const { snapshot } = graph;
  const imageOf = ({ metadata, spec: { imageRepositoryRef: ref }, status }: ImagePolicy) =>
    status.latestRef?.name ??
    snapshot.resource(ImageRepository, { ...ref, namespace: ref.namespace || metadata.namespace })?.spec
      .image;
  const likelihood = ({ metadata, status }: ImagePolicy) =>
    2 * Number(near.includes(metadata.namespace)) + Number(status.latestRef?.tag === splitImage(image).tag);
  const policies = snapshot
    .resources(ImagePolicy)
    .filter((policy) => canonicalImageName(imageOf(policy) ?? '') === canonicalImageName(image))
    .sort((a, b) => likelihood(b) - likelihood(a));
  return policies.map((policy) => graph.nodeOf(objectIdOf(policy)));
}

export async function tracePolicy(policy: GraphNode, context: TraceContext): Promise<PolicyTrace> {
  const { graph, notes } = context;
  const followers = graph.downstream(policy.id, 'choice');
  if (followers.length > MAX_AUTOMATIONS)
    notes.add(`${followers.length} automations follow ${policy.id}; ${MAX_AUTOMATIONS} were looked at`);
  const automations = await mapLimited(followers.slice(0, MAX_AUTOMATIONS), 4, (it) =>
    traceAutomation(it, policy, context),
  );
  const writing = automations.filter(({ places }) => places?.length !== 0);
  return {
    policy,
    rule: ruleOf(graph.snapshot.resource(ImagePolicy, policy)),
    repositories: traceInputs(policy, graph),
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
  context: TraceContext,
): Promise<AutomationTrace> {
  const { graph } = context;
  const repositories = traceInputs(node, graph).slice(0, 1);
  const automation = graph.snapshot.resource(ImageUpdateAutomation, node);
  const repository = repositories[0] && graph.snapshot.resource(GitRepository, repositories[0]);
  const { lastPushCommit: hash, lastPushTime: time } = automation?.status ?? {};
  const { checkout, push } = automation?.spec.git ?? {};
  const ref = checkout?.ref ?? repository?.spec.ref;
  return {
    automation: node,
    repositories,
    branch: push?.branch || (ref && followedBranch(ref)),
    lastCommit: hash ? { hash, time, message: await context.pushMessageOf(node, hash) } : undefined,
    places: automation && repository && (await findUpdatedValues(policy, automation, repository, context)),
  };
}

/** Asks the automation's own planner, on the branch that it checks out. */
function findUpdatedValues(
  policy: GraphNode,
  { spec, status }: ImageUpdateAutomation,
  repository: GitRepository,
  context: TraceContext,
) {
  return context.attempt(`read ${formatRef(refOf(repository))}`, async (reader) => {
    const { namespace, name } = policy;
    const latest = context.graph.snapshot.resource(ImagePolicy, policy)?.status.latestRef;
    const { claims } = await new ImageUpdatePlanner().plan({
      tree: await reader.gitTree(repository, spec.git?.checkout?.ref, EVERY_YAML_FILE),
      path: clampPath(spec.update.path ?? ''),
      source: repository.metadata,
      policies: [{ namespace, name, latest }],
      follows: (other) => other === namespace,
      signal: reader.signal,
    });
    // Only the controller knows all the Grants and flags, so its report is quoted and nothing is decided here.
    const resolved = conditionOf(status, 'MarkersResolved');
    const reported = resolved?.status === 'False' ? resolved.message.split('\n') : [];
    if (reported.length >= MAX_REPORTED_PROBLEMS)
      context.notes.add(
        `an automation reports only its first ${MAX_REPORTED_PROBLEMS} problems, so it may not set every value that is shown`,
      );
    return claims
      .filter((claim) => claim.policy === policyKey(policy))
      .map(({ file, line, current, annotation = { file, line } }): MarkedValue => {
        const start = `${annotation.file}:${annotation.line}: `;
        const problem = reported.find((text) => text.startsWith(start))?.slice(start.length);
        return { file, line, value: current, problem };
      });
  });
}
