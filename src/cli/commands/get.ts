import { Command } from 'commander';
import type { GetFlags } from '../cluster/get.ts';
import { KINDS_HELP, nonNegatingFlag, withExamples, withSessionFlags } from '../flags.ts';

export const getCommand = new Command('get')
  .description('List objects with their revision and state')
  .usage('<kind> [name...] [options]')
  .argument('<kind...>', 'all, sources, images, or one kind; then any names')
  .option('-A, --all-namespaces', 'look in every namespace that you may list')
  .option('-l, --label-selector <selector>', 'only objects with these labels')
  .option('--status-selector <type=status>', 'only objects with this condition, such as ready=false')
  .option('--show-source', "add each object's source")
  .addOption(nonNegatingFlag('--no-header', 'leave out the headings'))
  .option('-w, --watch', 'keep printing each change')
  .action(async (words: string[], flags: GetFlags) =>
    (await import('../cluster/get.ts')).runGet(words, flags),
  );

withExamples(
  withSessionFlags(getCommand),
  ['get ks -A', 'get sources git', 'get images all -n shop', 'get all -A --status-selector ready=false'],
  KINDS_HELP,
);
