/** `npm start`: starts the lab and Fairlead, plays the example, and leaves it all running until Ctrl-C. */
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { describe } from '../src/base/failure.ts';
import { requireTool } from '../src/clients/exec/tools.ts';
import { type Controller, fairleadBin, fairleadCrds, installCrds, startController } from './controller.ts';
import { temporaryFolder } from './daemon.ts';
import { interruption } from './interruption.ts';
import { KubeClient } from './kube-client.ts';
import { type LabAddress, startLab } from './lab.ts';
import { Registry } from './registry.ts';
import { Repository } from './repository.ts';
import { IMAGE, mirrorFlags, playStory, type Stage } from './story.ts';
import { fact, heading, paint } from './terminal.ts';
import { provideTools } from './tools.ts';
import { startUi, type Ui } from './ui.ts';

const { once } = new Command('npm start --')
  .description(
    'Starts a local cluster, Git server and registry, and shows a new image tag reach a Deployment',
  )
  .option('--once', 'exit when the story ends')
  .parse()
  .opts<{ once?: boolean }>();

/** What to stop at the end, last started first. */
const running: { stop(): Promise<void> }[] = [];

try {
  await main();
} catch (error) {
  console.error(`\n${describe(error)}`);
  process.exitCode = 1;
} finally {
  for (const part of running) await part.stop();
}

async function main(): Promise<void> {
  provideTools();
  console.log('Starting etcd, the Kubernetes API server, Gitea and Fairlead, all on loopback.');
  console.log(paint('dim', 'There is no kubelet: the lab marks Pods ready itself, and no container runs.'));
  const lab = await startLab();
  running.unshift(lab);
  const stage = await setStage(lab.address);
  const controller = await startController({
    kubeconfig: lab.address.cluster.kubeconfig,
    args: mirrorFlags(stage),
  });
  running.unshift(controller);
  const ui = await startUi(lab.address.cluster.kubeconfig);
  running.unshift(ui);
  console.log(`\nWatch it in the page: ${ui.link()}`);

  await playStory(stage).catch((error) => {
    console.error(`\nFairlead's log ends:\n${controller.daemon.logTail()}`);
    throw error;
  });
  if (once) return;
  await invite(lab.address, stage, controller, ui);
  await interruption();
}

async function setStage({ cluster, gitea }: LabAddress): Promise<Stage> {
  const kube = new KubeClient(cluster);
  await installCrds(kube, await fairleadCrds());
  return {
    kube,
    git: await new Repository(gitea, 'fleet', { hooks: true }).create(),
    registry: new Registry(gitea),
  };
}

async function invite(
  { cluster, gitea }: LabAddress,
  { git, registry }: Stage,
  controller: Controller,
  ui: Ui,
): Promise<void> {
  const docker = temporaryFolder('docker');
  running.unshift({ stop: docker.remove });
  await writeFile(join(docker.path, 'config.json'), registry.dockerConfig());

  heading('Your turn. It all keeps running until Ctrl-C');
  fact('Page', ui.link());
  fact('', paint('dim', `A link works once. The next one is in ${ui.daemon.logFile}`));
  fact('Gitea', `${git.url.replace(/\.git$/, '')} (user ${gitea.username}, password ${gitea.password})`);
  fact('Log', controller.daemon.logFile);
  console.log(`
   In another terminal, push a tag and watch it arrive:

   export KUBECONFIG=${quoted(cluster.kubeconfig)} DOCKER_CONFIG=${quoted(docker.path)}
   export PATH=${quoted(dirname(requireTool('crane')))}:"$PATH"
   crane tag ${registry.image(IMAGE)}:v3.5.0 v3.6.0
   kubectl -n monitoring get deployment prometheus -o wide --watch
   node ${quoted(fairleadBin)} --help`);
}

/** A word for a POSIX shell. */
function quoted(word: string): string {
  return /^[\w/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
