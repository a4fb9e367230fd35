import { gitActions } from '../actions/git.ts';
import { registryActions } from '../actions/registry.ts';
import type { Area } from './area.ts';

export const source: Area = {
  actions: { ...gitActions, ...registryActions },
  placeholders: {
    git: async (world, name) => (await world.repository(name)).url,
    ssh: async (world, name) => (await world.repository(name)).sshUrl,
    'ssh-key': async (world, name) => (await (await world.repository(name)).sshCredentials()).identity,
    'known-hosts': ({ stage }) => stage.gitea.knownHosts,
    password: ({ stage }) => stage.gitea.password,
    registry: async (world, name) => (await world.registry(name)).prefix,
    'docker-config': async (world) => (await world.registry()).dockerConfig(),
    charts: async (world, name) => (await world.chartServer(name)).url,
  },
  phrases: [/^stored artifact/, /^failed to checkout/, /^pulled '/],
  leftOut: [
    /^\w+\/\S+ status\.(artifact|includedArtifacts\.\d+)\.(url|path|digest|size)$/,
    /^\w+\/\S+ status\.url$/,
  ],
};
