import { Application, TRACKING_ANNOTATION } from '../../../api/application.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { textAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import { idOf, refsIn } from '../../../engine/apply/inventory.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { ownerOf } from '../../references.ts';
import { describeSources, isApplication } from '../applications/argo-status.ts';
import type { CrossNamespaceAccess } from '../cross-namespace.ts';
import { deployedBy } from '../flows.ts';
import type { GraphNode, ObjectGraph } from '../graph.ts';
import { type ClusterSnapshot, objectIdOf } from '../snapshot.ts';
import type { TraceContext } from './context.ts';
import { findDeclaration } from './declaration.ts';

/** An input of a traced object, and its role. */
export interface TraceInput extends GraphNode {
  role: 'source' | 'dependency' | 'data' | 'image';
  /** Its URL or image. */
  address?: string | undefined;
  access?: CrossNamespaceAccess | undefined;
}

export interface OwnerTrace {
  owner: GraphNode;
  /** The folder or the chart that the owner builds. */
  content: string;
  /** Where the applied object is declared, relative to the root of the source. */
  place?: FilePosition | undefined;
  sources: TraceInput[];
}

export async function traceOwners(object: KubeObject, context: TraceContext): Promise<OwnerTrace[]> {
  const { graph } = context;
  const traces = new Map<string, OwnerTrace>();
  for (let applied: KubeObject | undefined = object; applied; ) {
    const objectId = ownerOf(applied) ?? applicationOf(applied, graph.snapshot);
    if (!objectId) noteIfTracked(applied, context);
    if (!objectId || traces.has(formatRef(objectId))) break;
    const owner = graph.nodeOf(objectId);
    noteIfNotInInventory(applied, owner, context);
    // Only the nearest file is looked for, since each costs a fetch and a build.
    const hasLocation = [...traces.values()].some((it) => it.owner.kind === Kustomization.kind);
    const kustomization = owner.kind === Kustomization.kind && graph.snapshot.resource(Kustomization, owner);
    traces.set(owner.id, {
      owner,
      content: contentOf(owner, graph.snapshot),
      place:
        kustomization && !hasLocation ? await findDeclaration(applied, kustomization, context) : undefined,
      sources: traceInputs(owner, graph).filter(({ role }) => role === 'source'),
    });
    applied = graph.snapshot.get(owner);
  }
  return [...traces.values()];
}

/** What an object reads and waits for, including the sources of its sources. */
export function traceInputs(start: GraphNode, graph: ObjectGraph): TraceInput[] {
  const inputs = new Map<string, TraceInput>();
  const add = (id: string, role: TraceInput['role'], access: CrossNamespaceAccess | undefined) => {
    const node = graph.node(id);
    if (!node || node.presence === 'external' || id === start.id || inputs.has(id)) return;
    const spec = graph.snapshot.get(node)?.spec;
    const address = redact(textAt(spec, 'url') || textAt(spec, 'image')) || undefined;
    inputs.set(id, { ...node, role, access, address });
  };
  for (const { from, relation, access } of graph.into(start.id)) {
    if (relation === 'source' || relation === 'dependency' || relation === 'data' || relation === 'image')
      add(from, relation, access);
  }
  for (const { to, access } of graph.outOf(start.id, 'commit')) add(to, 'source', access);
  // The map grows as it is read.
  for (const { id, role } of inputs.values()) {
    if (role === 'source')
      for (const { from, access } of graph.into(id, 'source')) add(from, 'source', access);
  }
  return [...inputs.values()];
}

function applicationOf(object: KubeObject, snapshot: ClusterSnapshot) {
  const label = formatRef(objectIdOf(object));
  const application = snapshot
    .list(Application)
    .find((it) => deployedBy(it).some((objectId) => formatRef(objectId) === label));
  return application && objectIdOf(application);
}

/** Argo CD's annotation is `<application>:<kind>:<object>`, and lacks the namespace of an Application in its own. */
function noteIfTracked(object: KubeObject, { notes }: TraceContext): void {
  const [name] = object.metadata.annotations?.[TRACKING_ANNOTATION]?.split(':') ?? [];
  if (name)
    notes.add(
      `an annotation of ${formatRef(refOf(object))} names the Application ${name.replace('_', '/')}, which you may not read, or which doesn't list it`,
    );
}

/** Owner labels can mislead: any editor of the object can set them, and they stay on orphaned objects. */
function noteIfNotInInventory(
  object: KubeObject,
  owner: GraphNode,
  { graph: { snapshot }, notes }: TraceContext,
): void {
  if (owner.kind !== Kustomization.kind) return;
  const inventory = snapshot.resource(Kustomization, owner)?.status.inventory;
  const id = idOf(refOf(object));
  if (inventory && !refsIn(inventory).some((ref) => idOf(ref) === id))
    notes.add(`the labels of ${formatRef(refOf(object))} name ${owner.id}, whose inventory doesn't list it`);
}

function contentOf(owner: GraphNode, snapshot: ClusterSnapshot): string {
  const object = snapshot.get(owner);
  if (!object) return '';
  if (owner.kind === Kustomization.kind) return textAt(object, 'spec', 'path') || './';
  if (owner.kind === HelmRelease.kind) {
    const release = snapshot.resource(HelmRelease, owner);
    return release?.spec.chart?.spec.chart ?? release?.status.history?.[0]?.chartName ?? '';
  }
  return isApplication(object) ? describeSources(object).join(', ') : '';
}
