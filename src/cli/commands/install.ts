import { Command } from 'commander';
import {
  collectRepeated,
  examples,
  lazily,
  parsePositiveInteger,
  withClusterFlags,
  withTenancyFlags,
  withTenantAddressesFlag,
} from '../flags.ts';
import { parseControllers, runCommand } from './run.ts';

const crds = new Command('crds')
  .description('Print the CustomResourceDefinitions that Fairlead needs')
  .option('--controllers <names>', 'print only those that these controllers need', parseControllers)
  .option('--json', 'print one JSON List instead of YAML')
  .addHelpText('after', examples('crds | kubectl apply --server-side -f -'))
  .action(lazily(async () => (await import('../print-manifests.ts')).printCrds));

const install = withTenantAddressesFlag(withTenancyFlags(withClusterFlags(new Command('install'))))
  .description('Check a cluster, then install or upgrade Fairlead in it')
  .argument('[run flags...]', 'flags after --, which are passed on to the installed "fairlead run"')
  .option('--image <ref>', 'the container image to run; a new instance needs it')
  .option('--image-pull-secret <names>', "pull Secrets in the controller's namespace, comma-separated")
  .option(
    '-n, --namespace <name>',
    "the controller's namespace (default: the installed one, fairlead-system, or the first plain name in --watch-namespaces)",
  )
  .option('--name <name>', "the instance's name, if a namespace has several (default: fairlead)")
  .option(
    '--replicas <number>',
    'the number of replicas; all but one are standbys (default: 1)',
    parsePositiveInteger,
  )
  .option('--watch-namespaces <patterns>', 'the namespaces to watch; plain names also limit its RBAC to them')
  .option('--controllers <names>', 'the controllers to run; with argocd alone, it gets few CRDs and rights')
  .option(
    '--metrics-namespaces <names>',
    'the namespaces that may read the metrics (default: the admin namespaces)',
  )
  .option(
    '--env <NAME=VALUE>',
    'a variable for the controller, such as HTTPS_PROXY; repeatable',
    collectRepeated,
  )
  .option(
    '--env-from-secret <NAME=SECRET#KEY>',
    "the same, from a Secret in the controller's namespace",
    collectRepeated,
  )
  .option(
    '--registries-conf <file>',
    'the registries.conf for Applications: a local file, or configmap:NAME[#KEY]',
  )
  .option('--commit-template <file>', "the template for their commits' messages, likewise")
  .option('--git-signing-secret <NAME[#KEY]>', 'the Secret with the private key that signs those commits')
  .option(
    '--service-account-annotation <KEY=VALUE>',
    "an annotation for the controller's account, such as its cloud identity; repeatable",
    collectRepeated,
  )
  .option('--ignore-flux-lockdown', "run even if Flux's Deployments have stricter tenancy flags")
  .option('--url <url>', 'sync the cluster from this Git or oci:// repository, with a root Kustomization')
  .option('--branch <name>', 'the branch to sync (default: main)')
  .option('--tag <name>', 'with oci://, the tag to sync (default: latest)')
  .option('--tag-semver <range>', 'with oci://, sync the highest tag in this range')
  .option('--path <folder>', 'the folder to sync (default: the whole repository)')
  .option('--secret-ref <name>', "a Secret with the repository's credentials, in the root's namespace")
  .option('--provider <name>', "sign in to the repository as the source's spec.provider does, such as aws")
  .option('--verify-secret-ref <name>', 'with oci://, require a cosign signature by a key in this Secret')
  .option('--verify-issuer <regex>', 'with oci://, require a keyless cosign signature from this issuer')
  .option('--verify-subject <regex>', 'the subject that such a signature must have')
  .option(
    '--unset <flags>',
    'turn these flags of the installed instance off, as in --unset=mirror',
    collectRepeated,
  )
  .option('--reset', "drop the installed instance's flags, which otherwise stay unless they are given")
  .option('--export', 'print the manifests for the given flags alone, without contacting a cluster')
  .option('--dry-run', 'only check the cluster, and show what the takeover would change')
  .option('--no-preview', 'with --dry-run, only check the cluster, and fetch no source')
  .option('--force', 'install even if the checks report findings')
  .option('--json', 'print the result as one JSON object')
  .addHelpText(
    'after',
    examples(
      'install --image registry.example.com/fairlead:0.1.0 --dry-run',
      'install --image IMAGE --multi-tenant --url https://git.example.com/fleet --path clusters/prod',
      'install --image IMAGE --url oci://registry.example.com/fleet --tag prod --verify-secret-ref cosign-keys',
      'install --image IMAGE --watch-namespaces team-a --export -- --concurrent=4',
      'install --image IMAGE --controllers=argocd',
      'install --image NEWER_IMAGE --unset concurrent',
    ),
  )
  .action(lazily(async () => (await import('../install/install.ts')).install));

const uninstall = withClusterFlags(new Command('uninstall'))
  .description('Remove the controller, and leave every workload running')
  .option('-n, --namespace <name>', "the controller's namespace", 'fairlead-system')
  .option('--name <name>', "the instance's name, if a namespace has several", 'fairlead')
  .option('--dry-run', 'only list what would be removed')
  .option('--json', 'print the result as one JSON object')
  .action(lazily(async () => (await import('../install/uninstall.ts')).uninstall));

export const installCommands = [crds, install, uninstall];

/** Rewrites `install --flag=false` as `--unset`. Other commands drop such a flag, which here would keep it on. */
export function withFalseAsUnset(argv: readonly string[]): string[] {
  if (argv[2] !== install.name()) return [...argv];
  const runArgs = argv.includes('--') ? argv.slice(argv.indexOf('--')) : [];
  // Before `--`, `--dry-run` is about this command, and must not end the dry run of the instance.
  const off = runCommand.options.filter(
    (option) =>
      option.isBoolean() && (option.long === '--dry-run' ? runArgs : argv).includes(`${option.long}=false`),
  );
  return [...argv.slice(0, 3), ...off.map((option) => `--unset=${option.name()}`), ...argv.slice(3)];
}
