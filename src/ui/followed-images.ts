/** The followed images that a detail view shows. */
import type { Fault, ImageStatus } from '../api/application-report.ts';
import { ImageUpdater } from '../api/image-updater.ts';
import { isSameImage } from '../clients/oci/name.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { phaseStates } from '../inspect/cluster/applications/phases.ts';
import { applicationsOf } from '../inspect/cluster/applications/updater.ts';
import { IMAGE_KIND } from '../inspect/cluster/flows.ts';
import type { GraphNode, ObjectGraph } from '../inspect/cluster/graph.ts';
import { objectIdOf } from '../inspect/cluster/snapshot.ts';
import { imagesRunBy } from './items.ts';
import type { DetailCause, DetailFault, DetailFollowed, DetailImage } from './protocol.ts';

/** Of an Application, of an ImageUpdater's Applications, or those that an image's or a workload's card stands for. */
export function followedImagesOf(
  graph: ObjectGraph,
  id: string,
  cause: DetailCause | undefined,
): DetailFollowed[] {
  const node = graph.node(id);
  if (!node) return [];
  const { applications, names } = scopeOf(node, graph);
  const isWanted = ({ image }: ImageStatus) => names?.some((name) => isSameImage(name, image)) ?? true;
  return [...new Set(applications)].flatMap(({ id: application, summary }): DetailFollowed[] => {
    if (!summary?.updates) return [];
    const { report, suspendedBy, dryRun, imagesOmitted } = summary.updates;
    // The first cause is shown above, in full.
    const shown = (faults: readonly Fault[] = [], prefix = '') =>
      faults.filter(({ message }) => prefix + message !== cause?.message).map(detailFaultOf);
    const isOutdated = report !== 'current' || suspendedBy !== undefined;
    const images = summary.updates.images.filter(isWanted).map((image): DetailImage => {
      const { name, phase, current, chosen, passedOver = [], location, message, write } = image;
      const state = isOutdated && phase !== 'Failed' ? 'suspended' : phaseStates[phase];
      const faults = shown(image.faults, `${name}: `);
      return {
        name,
        image: image.image,
        phase,
        state,
        current,
        chosen,
        passedOver,
        location,
        message,
        write,
        faults,
        firstCause: faults.length < (image.faults?.length ?? 0) ? cause?.reason : undefined,
      };
    });
    const remarks = [
      isOutdated &&
        images.length > 0 &&
        (suspendedBy ? 'as last checked before the suspension' : 'as last checked before it changed'),
      isOutdated && images.length === 0 && application !== id && summary.updates.message,
      dryRun && 'this is a dry run: updates are reported, and never written',
      imagesOmitted && `${imagesOmitted} more are followed than the report can hold`,
    ].filter((remark) => typeof remark === 'string');
    const faults = shown(summary.updates.faults);
    const isEmpty = images.length === 0 && (names !== undefined || remarks.length + faults.length === 0);
    return isEmpty ? [] : [{ application, remarks, faults, images }];
  });
}

function scopeOf(node: GraphNode, graph: ObjectGraph): { applications: GraphNode[]; names?: string[] } {
  const handledBy = (one: GraphNode) =>
    one.kind === ImageUpdater.kind
      ? applicationsOf(one, graph.snapshot).map((it) => graph.nodeOf(objectIdOf(it)))
      : [one];
  if (node.kind === IMAGE_KIND)
    return { applications: graph.downstream(node.id, 'image').flatMap(handledBy), names: [node.name] };
  const object = graph.snapshot.get(node);
  const names = object ? imagesRunBy(object) : [];
  return names.length > 0
    ? { applications: graph.upstream(node.id, 'applies'), names }
    : { applications: handledBy(node) };
}

function detailFaultOf({ reason, message, fix, grant }: Fault): DetailFault {
  return { reason, message, fix, grant: grant && stringifyYaml(grant) };
}
