import { Command, Option } from 'commander';
import type { BuildFlags } from '../cluster/build.ts';
import { withExamples, withMirrorFlag, withSessionFlags } from '../flags.ts';

function buildOrDiffCommand(name: string, description: string): Command {
  const command = new Command(name)
    .description(description)
    .usage('<kind> <name> [options]')
    .argument('<kind...>', 'ks or hr, then its name')
    .option(
      '--checkout <folder>',
      'the root of the source (default: the Git checkout around --path, or here)',
    )
    .option('--path <folder>', 'build this folder in place of spec.path, or of the chart')
    .option('-f, --file <file>', 'take the Kustomization or HelmRelease from this manifest')
    .addOption(new Option('--kustomization-file <file>', 'the same as --file').conflicts('file'))
    .option('--entry-point <folder>', "which cluster's objects to look in, where the checkout has several")
    .option('-r, --recursive', 'also build the Kustomizations and HelmReleases that it declares');
  return withMirrorFlag(command);
}

export const buildCommand = buildOrDiffCommand(
  'build',
  'Print what a Kustomization or HelmRelease would apply, from a checkout',
)
  .option('--dry-run', 'use no cluster, even if there is a kubeconfig')
  .option('--show-secrets', "don't mask the values of Secrets")
  .action(async (words: string[], flags: BuildFlags) =>
    (await import('../cluster/build.ts')).runBuild(words, flags),
  );

withExamples(withSessionFlags(buildCommand), [
  'build ks apps',
  'build hr cart -n shop --dry-run',
  'build ks apps --path ./apps/staging -f ./clusters/staging/apps.yaml',
]);

export const diffCommand = buildOrDiffCommand(
  'diff',
  'Show what a checkout would change in the cluster, by a server dry run',
).action(async (words: string[], flags: BuildFlags) =>
  (await import('../cluster/diff.ts')).runDiff(words, flags),
);

withExamples(
  withSessionFlags(diffCommand),
  ['diff ks apps', 'diff hr cart -n shop', 'diff ks flux-system --recursive --json'],
  'Exits with 1 if anything would change.',
);
