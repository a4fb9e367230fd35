import { author, automation, follow, marked } from '../controllers/image/automation/story.ts';
import type { Cluster, Git, TestRegistry } from '../support/index.ts';

/** A team whose folder, named after its namespace, has a tag that its own policy would raise to 1.1.0. */
export async function teamWithUpdate(
  { cluster, git, registry }: { cluster: Cluster; git: Git; registry: TestRegistry },
  suffix: string,
  labels?: Record<string, string>,
) {
  const namespace = await cluster.addNamespace(suffix, labels);
  const file = `${namespace}/web.yaml`;
  await git.commit({ [file]: marked('1.0.0', `${namespace}:web:tag`) });
  await follow({ cluster, registry }, 'web', '1.1.0', { namespace });
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  return {
    namespace,
    file,
    /** Its automation on the platform's GitRepository `fleet`. */
    automation: (
      { commit, ...more }: { commit?: object; push?: object; checkout?: object } = {},
      annotations = {},
    ) =>
      automation(
        { sourceRef, update: { path: namespace }, git: { commit: { author, ...commit }, ...more } },
        { namespace, annotations },
      ),
  };
}

export const OWN_FOLDER = { kind: 'GitRepository', name: 'fleet', access: 'write', paths: ['{namespace}'] };
