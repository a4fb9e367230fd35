import { Command } from 'commander';
import { parsePositiveInteger, withClusterFlags, withTenancyFlags } from '../flags.ts';
import type { InstallFlags, UninstallFlags } from '../install/options.ts';

const NAME = ['--name <name>', 'tells apart the instances in one namespace', 'fairlead'] as const;

export const installCommand = withTenancyFlags(withClusterFlags(new Command('install')))
  .description('Check a cluster, then install or upgrade Fairlead in it')
  .argument('[run flags...]', 'more flags of "fairlead run", after --')
  .requiredOption('--image <ref>', 'the container image to run')
  .option(
    '--image-pull-secret <names>',
    "Secrets in the controller's namespace to pull it with, comma-separated",
  )
  .option('-n, --namespace <name>', 'default: fairlead-system, or the first of a plain --watch-namespaces')
  .option(...NAME)
  .option('--replicas <number>', 'one leader; the others are standbys', parsePositiveInteger, 1)
  .option('--watch-namespaces <patterns>', 'with plain names, the instance holds only Roles in those')
  .option('--ignore-flux-lockdown', "continue even if Flux's Deployments have stricter tenancy flags")
  .option('--url <url>', 'also create a GitRepository and a Kustomization that apply this repository')
  .option('--branch <name>', 'its branch (default: main)')
  .option('--path <folder>', 'its folder for this cluster (default: all of it)')
  .option('--secret-ref <name>', 'a Secret with its credentials, beside the GitRepository')
  .option('--export', 'print the manifests; needs no cluster, and checks none')
  .option('--dry-run', 'check the cluster and change nothing')
  .option('--force', 'install in spite of the findings')
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    '\nExamples:\n  fairlead install --image registry.example.com/fairlead:0.1.0 --dry-run\n  fairlead install --image IMAGE --multi-tenant --url https://git.example.com/fleet --path clusters/prod\n  fairlead install --image IMAGE --watch-namespaces team-a --export -- --concurrent=4',
  )
  .action(async (runArgs: string[], flags: InstallFlags) =>
    (await import('../install/install.ts')).install(flags, runArgs),
  );

export const uninstallCommand = withClusterFlags(new Command('uninstall'))
  .description('Remove the controller, and leave every workload running')
  .option('-n, --namespace <name>', 'where it runs', 'fairlead-system')
  .option(...NAME)
  .option('--dry-run', 'list what would be removed')
  .option('--json', 'print JSON')
  .action(async (flags: UninstallFlags) => (await import('../install/uninstall.ts')).uninstall(flags));
