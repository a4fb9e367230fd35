import { Command } from 'commander';
import type { TraceFlags } from '../cluster/trace.ts';
import { withExamples, withMirrorFlag, withSessionFlags } from '../flags.ts';

export const traceCommand = new Command('trace')
  .description('Show where an object and its images come from, and why it is not Ready')
  .usage('<kind>/<name>... [options]')
  .argument('<object...>', 'any kind of the cluster, as kind/name or as a kind and then names')
  .option('--offline', 'ask only the cluster: no files, and only a sample of tags')
  .option('--all-tags', 'for an ImagePolicy, explain every tag')
  .option('--kind <kind>', 'the kind, where the arguments are only names')
  .option('--api-version <group/version>', 'chooses between kinds with the same name')
  .action(async (words: string[], flags: TraceFlags) =>
    (await import('../cluster/trace.ts')).runTrace(words, flags),
  );

withExamples(withSessionFlags(withMirrorFlag(traceCommand)), [
  'trace deploy/cart -n shop       # owner, source, file, and who updates its images',
  'trace imagepolicy/cart -n shop  # why each tag lost, and where the choice is written',
  'trace ks/apps                   # the first cause of a failure, and its fix',
]);
