import { Command, Option } from 'commander';
import type { TreeFlags } from '../cluster/tree.ts';
import { withExamples, withSessionFlags } from '../flags.ts';

export const treeCommand = new Command('tree')
  .description('Show what a Kustomization or HelmRelease has applied')
  .usage('<kind> <name> [options]')
  .argument('<kind...>', 'ks, hr or artifact generator; then its name')
  .option('--compact', "show only Fairlead's own kinds")
  .addOption(new Option('-o, --output <format>', 'print data, not a tree').choices(['json', 'yaml']))
  .action(async (words: string[], flags: TreeFlags) =>
    (await import('../cluster/tree.ts')).runTree(words, flags),
  );

withExamples(withSessionFlags(treeCommand), ['tree ks flux-system --compact', 'tree hr cart -n shop']);
