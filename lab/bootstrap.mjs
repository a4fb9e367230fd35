// Runs `npm ci` if node_modules is missing or older than the lock file. It is plain JavaScript
// because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** @param {string} path From the project's root. */
const stat = (path) => lstatSync(new URL(`../${path}`, import.meta.url), { throwIfNoEntry: false });

// `npm ci` empties node_modules, and a linked one belongs to another checkout.
const isLinked = stat('node_modules')?.isSymbolicLink();
const installedAt = stat('node_modules/vitest') ? (stat('node_modules/.package-lock.json')?.mtimeMs ?? 0) : 0;

if (!isLinked && installedAt < (stat('package-lock.json')?.mtimeMs ?? 0)) {
  console.error('Installing the npm packages (once)');
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  process.exitCode = spawnSync('npm', args, { cwd, stdio: 'inherit' }).status ?? 1;
}
