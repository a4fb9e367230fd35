import { Application, applicationSpec } from '../../../api/application.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { type KubeObject, labelOf, refOf } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import { idOf, refsIn } from '../../../engine/apply/inventory.ts';
import type { Place } from '../../../engine/render/kustomize/faults.ts';
import { ownerOf } from '../../references.ts';
import type { Crossing } from '../crossing.ts';
import { deployedBy } from '../flows.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { partyOf, type Snapshot } from '../snapshot.ts';
import { isApplication, textAt } from '../summary.ts';
import { declarationOf } from './file.ts';
import type { Tracing } from './tracer.ts';

/** An object on the way, and how it was reached. */
export interface Step extends GraphNode {
  role: 'source' | 'dependency' | 'data' | 'image';
  /** Its URL or image. */
  address?: string | undefined;
  access?: Crossing | undefined;
}

export interface Delivery {
  owner: GraphNode;
  /** The folder or the chart that it builds. */
  content: string;
  /** Where the object that it applied is declared, from the root of the source. */
  place?: Place | undefined;
  sources: Step[];
}

export async function deliveriesOf(object: KubeObject, tracing: Tracing): Promise<Delivery[]> {
  const { graph } = tracing;
  const deliveries = new Map<string, Delivery>();
  for (let applied: KubeObject | undefined = object; applied; ) {
    const party = ownerOf(applied) ?? applicationOf(applied, graph.snapshot);
    if (!party || deliveries.has(labelOf(party))) break;
    const owner = graph.nodeOf(party);
    noteIfUnlisted(applied, owner, tracing);
    // Only the nearest file is looked for, since each costs a fetch and a build.
    const isPlaced = [...deliveries.values()].some((it) => it.owner.kind === Kustomization.kind);
    const kustomization = owner.kind === Kustomization.kind && graph.snapshot.resource(Kustomization, owner);
    deliveries.set(owner.id, {
      owner,
      content: contentOf(owner, graph.snapshot),
      place: kustomization && !isPlaced ? await declarationOf(applied, kustomization, tracing) : undefined,
      sources: inputsOf(owner, graph).filter(({ role }) => role === 'source'),
    });
    applied = graph.snapshot.get(owner);
  }
  return [...deliveries.values()];
}

/** What an object reads and waits for, and the sources behind its sources. */
export function inputsOf(start: GraphNode, graph: Graph): Step[] {
  const steps = new Map<string, Step>();
  const add = (id: string, role: Step['role'], access: Crossing | undefined) => {
    const node = graph.node(id);
    if (!node || node.presence === 'external' || id === start.id || steps.has(id)) return;
    const spec = graph.snapshot.get(node)?.spec;
    steps.set(id, {
      ...node,
      role,
      access,
      address: redact(textAt(spec, 'url') || textAt(spec, 'image')) || undefined,
    });
  };
  for (const { from, relation, access } of graph.into(start.id)) {
    if (relation === 'source' || relation === 'dependency' || relation === 'data' || relation === 'image')
      add(from, relation, access);
  }
  for (const { to, access } of graph.outOf(start.id, 'commit')) add(to, 'source', access);
  // The map grows as it is read.
  for (const { id, role } of steps.values()) {
    if (role === 'source')
      for (const { from, access } of graph.into(id, 'source')) add(from, 'source', access);
  }
  return [...steps.values()];
}

function applicationOf(object: KubeObject, snapshot: Snapshot) {
  const label = labelOf(partyOf(object));
  const application = snapshot
    .list(Application)
    .find((it) => deployedBy(it).some((party) => labelOf(party) === label));
  return application && partyOf(application);
}

/** Anyone who may edit an object can label it, and labels stay on an object that was let go. */
function noteIfUnlisted(object: KubeObject, owner: GraphNode, { graph: { snapshot }, notes }: Tracing): void {
  if (owner.kind !== Kustomization.kind) return;
  const inventory = snapshot.resource(Kustomization, owner)?.status.inventory;
  if (
    inventory &&
    !refsIn(inventory)
      .map(idOf)
      .includes(idOf(refOf(object)))
  )
    notes.add(`the labels of ${labelOf(refOf(object))} name ${owner.id}, whose inventory doesn't list it`);
}

function contentOf(owner: GraphNode, snapshot: Snapshot): string {
  const object = snapshot.get(owner);
  if (!object) return '';
  if (owner.kind === Kustomization.kind) return textAt(object, 'spec', 'path') || './';
  if (owner.kind === HelmRelease.kind) {
    const release = snapshot.resource(HelmRelease, owner);
    return release?.spec.chart?.spec.chart ?? release?.status.history?.[0]?.chartName ?? '';
  }
  const { source, sources = source ? [source] : [] } =
    (isApplication(object) && applicationSpec.safeParse(object.spec).data) || {};
  return redact(
    sources.map(({ repoURL, path, chart }) => `${repoURL} ${path ?? chart ?? ''}`.trim()).join(', '),
  );
}
