import { expect, test } from 'vitest';
import { Kustomization } from '../../../src/api/kustomization.ts';
import { DeployedRevisions } from '../../../src/controllers/kustomize/deployed-revisions.ts';
import { MemoryTree } from '../../../src/engine/artifacts/memory-tree.ts';
import { parseCached } from '../../../src/runtime/observations.ts';
import { kustomization } from '../../support/builders.ts';

const building = (name: string, spec = {}) =>
  parseCached(
    Kustomization,
    kustomization(
      name,
      { sourceRef: { kind: 'ExternalArtifact', name: 'copy' }, ...spec },
      { namespace: 'team' },
    ),
  );

test.each([
  [['theirs'], 'older'],
  [['ours'], undefined],
])(
  'with a Grant of %j, a dependent gets the copy that its dependency deployed: %s',
  async (paths, expected) => {
    const contextOf = (memory = {}) => ({
      memory: () => memory,
      observe: async () => 'older',
      decide: async () => ({ allowed: true, by: 'Grant', grants: [], paths }),
    });
    const [first, second] = [building('first'), building('second', { dependsOn: [{ name: 'first' }] })];
    const from = { kind: 'ArtifactGenerator', namespace: 'team', name: 'copier' };
    const to = { kind: 'GitRepository', namespace: 'platform', name: 'fleet' };
    const provenance = [{ from, to, paths: ['theirs'] }];
    const older = {
      revision: 'older',
      metadata: {},
      unrestricted: new MemoryTree(),
      provenance,
      latestAt: 1,
    };
    const [revisions, ctx] = [new DeployedRevisions(), contextOf()];
    revisions.noteSettled(second, older, ctx, { record: {} });
    revisions.noteDeployed(first, older, contextOf());
    expect((await revisions.nextFor(second, ctx))?.revision).toBe(expected);
  },
);
