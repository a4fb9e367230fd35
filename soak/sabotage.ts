/** Ways to break a copy of the built product, to show that the checks can fail. */
import { cp, readFile, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { fairleadBin } from '../lab/controller.ts';
import { projectRoot } from '../lab/tools.ts';
import type { Check } from './check.ts';

interface Edit {
  file: string;
  find: string;
  put: string;
  /** Another check that fails as a consequence. */
  also?: Check;
}

/** Each is named for the check that must catch it. */
export const sabotages = {
  // Says that it has updated a ConfigMap's data, and hasn't.
  content: {
    file: 'engine/apply/ssa/write.js',
    find: 'const strategy = outdatedStrategy(',
    put: 'if (live.data) send = { ...send, data: live.data }; const strategy = outdatedStrategy(',
  },
  // Never leaves the first tag, so the cluster doesn't either.
  tags: {
    file: 'engine/images/select/policy-selector.js',
    find: 'strategies.semver(semver.range,',
    put: "strategies.semver('1.0.0',",
    also: 'content',
  },
  // Forgets what it should delete. A Kustomization that stays keeps its labels on what has moved out of it.
  pruning: {
    file: 'engine/apply/deletion/prune.js',
    find: 'if (refs.length === 0)',
    put: 'if (true)',
    also: 'content',
  },
  // Deletes a ConfigMap where it should update it. Deleting owners too would fail most other checks.
  uids: {
    file: 'engine/apply/ssa/write.js',
    find: 'const strategy = outdatedStrategy(',
    put: 'if (live.kind === "ConfigMap" && await kube.delete(refOf(live))) return undefined; const strategy = outdatedStrategy(',
  },
  // Makes each commit twice.
  commits: {
    file: 'engine/writeback/write-batch.js',
    find: 'writeAttempt.start.parent, changing)',
    put: 'writeAttempt.start.parent, [...changing, ...changing])',
  },
  // Takes every object for healthy.
  waits: { file: 'controllers/kustomize/health.js', find: 'if (selected.length === 0)', put: 'if (true)' },
  // Works on without the Lease.
  leaders: { file: 'cli/run/leader-election.js', find: 'process.exit(1);', put: '' },
} satisfies Partial<Record<Check, Edit>>;

export type Sabotage = keyof typeof sabotages;

/** Whether its own check failed, and no check that has nothing to do with it. */
export function isCaught(sabotage: Sabotage, failed: readonly Check[]): boolean {
  const { also }: Edit = sabotages[sabotage];
  return failed.includes(sabotage) && failed.every((check) => check === sabotage || check === also);
}

/** Copies the build into `folder`, so that a later build can't change it mid-run. Returns its command line. */
export async function buildWith(sabotage: Sabotage | undefined, folder: string): Promise<string> {
  for (const name of ['dist', 'package.json'])
    await cp(join(projectRoot, name), join(folder, name), { recursive: true });
  await symlink(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  if (sabotage) {
    const { file, find, put } = sabotages[sabotage];
    const path = join(folder, 'dist', file);
    const parts = (await readFile(path, 'utf8')).split(find);
    if (parts.length !== 2) throw new Error(`dist/${file} must hold "${find}" once: update soak/sabotage.ts`);
    await writeFile(path, parts.join(put));
  }
  return join(folder, relative(projectRoot, fairleadBin));
}
