/** Runs a lab until it is interrupted, and describes it in the file that the argument names. */
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { interruption } from './interruption.ts';
import { startLab } from './lab.ts';
import { provideTools } from './tools.ts';

const file = resolve(process.argv[2] ?? '.lab/lab.json');
provideTools();
const lab = await startLab();
await mkdir(dirname(file), { recursive: true });
await writeFile(file, JSON.stringify(lab.address, null, 2), { mode: 0o600 });
console.log(`export FAIRLEAD_LAB=${file}\nexport KUBECONFIG=${lab.address.cluster.kubeconfig}`);
await interruption();
await rm(file, { force: true });
await lab.stop();
