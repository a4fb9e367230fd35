/** Runs the tests that the arguments name on the Node major version of the Dockerfile. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureNode, projectRoot } from './tools.ts';

const major = /^ARG BASE=\S*\bnode:(\d+)/m.exec(readFileSync(join(projectRoot, 'Dockerfile'), 'utf8'))?.[1];
if (!major) throw new Error("The Dockerfile's BASE names no Node version");

// The lab starts controllers with the Node that runs it, and the main job's test checks that.
const vitest = join(projectRoot, 'node_modules', 'vitest', 'vitest.mjs');
const { status } = spawnSync(ensureNode(major), [vitest, 'run', ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...process.env, FAIRLEAD_NODE_MAJOR: major },
});
process.exitCode = status ?? 1;
