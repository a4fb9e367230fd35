import { type ClusterAddress, startCluster } from './cluster.ts';
import { type GiteaAddress, startGitea } from './gitea.ts';

/** Plain JSON, so that other processes can use a running lab. */
export interface LabAddress {
  cluster: ClusterAddress;
  gitea: GiteaAddress;
}

export interface RunningLab {
  address: LabAddress;
  stop(): Promise<void>;
}

/** A cluster and a Gitea, on free loopback ports. Call `ensureTools` first. */
export async function startLab(): Promise<RunningLab> {
  const starting = [startCluster(), startGitea()] as const;
  const stop = async () => {
    await Promise.allSettled(starting.map(async (part) => (await part).stop()));
  };
  try {
    const [cluster, gitea] = await Promise.all(starting);
    return { address: { cluster: cluster.address, gitea: gitea.address }, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
