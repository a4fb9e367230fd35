/** `npm start`: starts the lab and Fairlead, runs the demo, and leaves it all running until Ctrl-C. */
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { describeError } from '../src/base/failure.ts';
import { requireTool } from '../src/clients/exec/tools.ts';
import { type Controller, fairleadBin, fairleadCrds, installCrds, startController } from './controller.ts';
import { temporaryFolder } from './daemon.ts';
import { type DemoEnvironment, IMAGE, mirrorFlags, runDemo } from './demo.ts';
import { waitForInterrupt } from './interruption.ts';
import { KubeClient } from './kube-client.ts';
import { type LabAddress, startLab } from './lab.ts';
import { Registry } from './registry.ts';
import { Repository } from './repository.ts';
import { paint, printField, printHeading } from './terminal.ts';
import { ensureTools } from './tools.ts';
import { startUi, type Ui } from './ui.ts';

const { once } = new Command('npm start --')
  .description(
    'Starts a local cluster, Git server and registry, and shows a new image tag reach a Deployment',
  )
  .option('--once', 'exit when the demo ends')
  .parse()
  .opts<{ once?: boolean }>();

/** What to stop at the end, last started first. */
const running: { stop(): Promise<void> }[] = [];

try {
  await main();
} catch (error) {
  console.error(`\n${describeError(error)}`);
  process.exitCode = 1;
} finally {
  for (const part of running) await part.stop();
}

async function main(): Promise<void> {
  ensureTools();
  console.log('Starting etcd, the Kubernetes API server, Gitea and Fairlead, all on loopback.');
  console.log(paint('dim', 'There is no kubelet: the lab marks Pods ready itself, and no container runs.'));
  const lab = await startLab();
  running.unshift(lab);
  const demo = await setUpDemo(lab.address);
  const controller = await startController({
    kubeconfig: lab.address.cluster.kubeconfig,
    args: mirrorFlags(demo),
  });
  running.unshift(controller);
  const ui = await startUi(lab.address.cluster.kubeconfig);
  running.unshift(ui);
  console.log(`\nWatch it in the page: ${ui.link()}`);

  await runDemo(demo).catch((error) => {
    console.error(`\nFairlead's log ends:\n${controller.daemon.logTail()}`);
    throw error;
  });
  if (once) return;
  await printNextSteps(lab.address, demo, controller, ui);
  await waitForInterrupt();
}

async function setUpDemo({ cluster, gitea }: LabAddress): Promise<DemoEnvironment> {
  const kube = new KubeClient(cluster);
  await installCrds(kube, await fairleadCrds());
  return {
    kube,
    git: await new Repository(gitea, 'fleet', { hooks: true }).create(),
    registry: new Registry(gitea),
  };
}

async function printNextSteps(
  { cluster, gitea }: LabAddress,
  { git, registry }: DemoEnvironment,
  controller: Controller,
  ui: Ui,
): Promise<void> {
  const docker = temporaryFolder('docker');
  running.unshift({ stop: docker.remove });
  await writeFile(join(docker.path, 'config.json'), registry.dockerConfig());

  printHeading('Your turn. It all keeps running until Ctrl-C');
  printField('Page', ui.link());
  printField('', paint('dim', `A link works once. The next one is in ${ui.daemon.logFile}`));
  printField(
    'Gitea',
    `${git.url.replace(/\.git$/, '')} (user ${gitea.username}, password ${gitea.password})`,
  );
  printField('Log', controller.daemon.logFile);
  console.log(`
   In another terminal, push a tag and watch it arrive:

   export KUBECONFIG=${shellQuote(cluster.kubeconfig)} DOCKER_CONFIG=${shellQuote(docker.path)}
   export PATH=${shellQuote(dirname(requireTool('crane')))}:"$PATH"
   crane tag ${registry.image(IMAGE)}:v3.5.0 v3.6.0
   kubectl -n monitoring get deployment prometheus -o wide --watch
   node ${shellQuote(fairleadBin)} --help`);
}

function shellQuote(word: string): string {
  return /^[\w/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
