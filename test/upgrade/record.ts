/**
 * Runs a release over `fleet.ts`, and saves what it stored in `recordings/<release>`:
 *
 *   node --import tsx test/upgrade/record.ts <release> <its checkout, already built>
 */
import { join, resolve } from 'node:path';
import { argoCrds } from '../../lab/argocd.ts';
import { archiveOf, chartArchive } from '../../lab/charts.ts';
import { runCommand } from '../../lab/command.ts';
import { type Controller, installCrds, startController } from '../../lab/controller.ts';
import { temporaryFolder } from '../../lab/daemon.ts';
import type { LiveObject } from '../../lab/kube-client.ts';
import { startLab } from '../../lab/lab.ts';
import { parseManifests } from '../../lab/manifests.ts';
import { imageOf } from '../../lab/objects.ts';
import { Registry } from '../../lab/registry.ts';
import { Repository } from '../../lab/repository.ts';
import { ensureTools } from '../../lab/tools.ts';
import { namespace, ref } from '../support/builders.ts';
import { Cluster } from '../support/cluster.ts';
import { applications, bootstrap, cacheChart, fleetFiles, policyFiles, releases } from './fleet.ts';
import { forRestore, storedObjects, writeRecording } from './recording.ts';
import { startRemotes } from './remotes.ts';

const author = 'Platform <platform@shop.test>';

const [release, checkout] = process.argv.slice(2);
if (!release || !checkout) throw new Error('Give the name of a release, and the path of its built checkout');
const bin = join(resolve(checkout), 'dist', 'cli', 'main.js');

ensureTools();
const { cluster: address, gitea } = (await startLab()).address;
let controller: Controller | undefined;
const logTail = () => controller?.daemon.logTail() ?? '';
const cluster = new Cluster({
  address,
  namespace: 'flux-system',
  folder: temporaryFolder('record').path,
  logTail,
});
await installCrds(cluster.kube, [
  ...parseManifests(await runCommand(process.execPath, [bin, 'crds'])),
  ...argoCrds,
]);

const git = await new Repository(gitea, 'fleet').create();
const archives = { chart: await chartArchive(cacheChart), policies: await archiveOf(policyFiles) };
const { args, gitSecrets } = await startRemotes(git, new Registry(gitea), archives);
await git.commit(fleetFiles, { message: 'Set up the fleet', author });
await cluster.apply(namespace('argocd'), ...bootstrap, ...gitSecrets, ...applications);
controller = await startController({ bin, kubeconfig: address.kubeconfig, args });

await cluster.until(ref('Deployment', 'web', 'shop'), (live) => imageOf(live)?.includes(':1.1.0'));
for (const application of applications) await cluster.untilEvent(application, /Images(Written|Updated)/);
await untilApplied(await git.head());
await untilApplied(
  await git.commit({ 'apps/releases.yaml': releases('256mb') }, { message: 'Grow the cache', author }),
);
await controller.daemon.stop('SIGTERM');

const isGitSecret = ({ kind, metadata }: LiveObject) => kind === 'Secret' && metadata.name === 'git';
const objects = (await storedObjects(cluster.kube)).filter((object) => !isGitSecret(object)).map(forRestore);
await writeRecording(release, { objects, history: await git.git(['fast-export', 'main']), archives });
console.log(`Recorded ${objects.length} objects.`);
// The lab ends with this process.
process.exit();

async function untilApplied(revision: string): Promise<void> {
  await cluster.reconcile(ref('GitRepository', 'fleet'));
  await cluster.untilReady(ref('Kustomization', 'apps'), { revision });
  await cluster.untilReady(ref('Kustomization', 'preview', 'team-a'), { revision });
  for (const object of await storedObjects(cluster.kube))
    if (object.metadata.finalizers?.includes('finalizers.fluxcd.io')) await cluster.untilReady(object);
}
