import { labTest } from './fixtures.ts';

export { expect } from 'vitest';
export { runCommand } from '../../lab/command.ts';
export type { LiveObject } from '../../lab/kube-client.ts';
export { parseManifests, readFolder, toYaml } from '../../lab/manifests.ts';
export { conditionIn, imageOf } from '../../lab/objects.ts';
export * from './builders.ts';
export { fairlead } from './cli.ts';
export type { Cluster } from './cluster.ts';
export type { Files, Git, TestRegistry } from './remotes.ts';
export { sharedPath } from './shared.ts';
export { labTest };

export const test = labTest();
