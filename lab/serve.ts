/** Runs a lab until interrupted, and writes its addresses to the file named by the first argument. */
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { waitForInterrupt } from './interruption.ts';
import { startLab } from './lab.ts';
import { ensureTools } from './tools.ts';

const file = resolve(process.argv[2] ?? '.lab/lab.json');
ensureTools();
const lab = await startLab();
await mkdir(dirname(file), { recursive: true });
await writeFile(file, JSON.stringify(lab.address, null, 2), { mode: 0o600 });
console.log(`export FAIRLEAD_LAB=${file}\nexport KUBECONFIG=${lab.address.cluster.kubeconfig}`);
await waitForInterrupt();
await rm(file, { force: true });
await lab.stop();
