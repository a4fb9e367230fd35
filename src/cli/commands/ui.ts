import { Command, InvalidArgumentError } from 'commander';
import type { UiFlags } from '../../ui/serve.ts';
import { collectRepeated, withClusterFlags } from '../flags.ts';

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError('Write a port from 0 to 65535.');
  return Number(text);
}

export const uiCommand = withClusterFlags(new Command('ui'))
  .description('Show the cluster live in a local web page, with your own rights')
  .option('-n, --namespace <name>', 'only this namespace and what it refers to; repeatable', collectRepeated)
  .option('-A, --all-namespaces', 'everything that you may list (the default without -n)')
  .option('--port <number>', 'the port on 127.0.0.1 (default: any free one)', port)
  .addHelpText('after', '\nExamples:\n  fairlead ui\n  fairlead ui -n team-a -n team-b --port 8484')
  .action(async (flags: UiFlags) => (await import('../../ui/serve.ts')).serveUi(flags));
