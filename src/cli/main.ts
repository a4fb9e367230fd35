#!/usr/bin/env node
// Keep the static imports light, here and in commands/: each command loads its own code when it runs.
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { describeError, errorCode, Failure } from '../base/failure.ts';
import { valueAt } from '../base/json.ts';
import { clusterCommands } from './commands/cluster.ts';
import { installCommands, withFalseAsUnset } from './commands/install.ts';
import { offlineCommands } from './commands/offline.ts';
import { runCommand } from './commands/run.ts';
import { normalizeBooleanFlags, withCommandFirst } from './flags.ts';
import { printable } from './terminal.ts';

const commands = [...clusterCommands, ...offlineCommands, ...installCommands, runCommand];

const FAILURE = 1;
const BAD_USAGE = 2;

function version(): string {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  return String(valueAt(JSON.parse(manifest), 'version'));
}

/** Makes commander throw where it would exit, so that one place decides the exit code. */
function throwOnExit(command: Command): Command {
  command.commands.forEach(throwOnExit);
  return command.exitOverride().showHelpAfterError('Add --help to see the usage.');
}

function report(error: unknown): number {
  // commander has printed its own message, or the help or the version that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  process.stderr.write(`error: ${describeError(error).split('\n').map(printable).join('\n')}\n`);
  return error instanceof Failure && error.reason === 'InvalidUsage' ? BAD_USAGE : FAILURE;
}

// A reader such as `head` may close the pipe early. The command still finishes, so its exit code is correct.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') process.exitCode = report(error);
});

const program = new Command('fairlead')
  .description('Keeps a Kubernetes cluster in sync with Git, and updates the images in Git by policy.')
  .version(version())
  .enablePositionalOptions();
for (const command of commands) program.addCommand(command);

try {
  const argv = withFalseAsUnset(withCommandFirst(process.argv));
  await throwOnExit(program).parseAsync(normalizeBooleanFlags(argv, program));
} catch (error) {
  process.exitCode = report(error);
}
