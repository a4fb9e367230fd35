/** The commands that work on a cluster with the user's permissions. */
import { Command, InvalidArgumentError, Option } from 'commander';
import {
  collectRepeated,
  durationOption,
  examples,
  lazily,
  nonNegatingFlag,
  withClusterFlags,
  withFeatureGatesFlag,
  withMirrorFlag,
  withTenancyFlags,
} from '../flags.ts';

const KINDS = `
Kinds:
  ks, hr, app, receiver, alert, alert-provider
  source git | oci | bucket | helm | chart | external
  image repository | policy | update
  or as kubectl names them: gitrepo, imagepolicy, grant, imageupdater`;

/** Adds the options of `SessionFlags`. */
function withSessionFlags(command: Command): Command {
  command
    .option('--json', 'print the result as one JSON object')
    .optionsGroup('Cluster:')
    .option(
      '-n, --namespace <name>',
      "the namespace (default: the context's, else flux-system, else default)",
    );
  return withClusterFlags(command).addOption(
    durationOption('--timeout <duration>', 'how long the command may take; 0s means no timeout', '5m'),
  );
}

const get = new Command('get')
  .description('List objects with their revision and status')
  .usage('<kind> [name...] [options]')
  .argument('<kind...>', 'all, sources, images, or one kind; then any names')
  .option('-A, --all-namespaces', 'include every namespace that you may list')
  .option('-l, --label-selector <selector>', 'list only objects with these labels')
  .option('--status-selector <type=status>', 'list only objects with this condition, such as ready=false')
  .option('--show-source', 'add a column for the source')
  .addOption(nonNegatingFlag('--no-header', 'leave out the column headings'))
  .option('-w, --watch', 'keep running and print each change')
  .addHelpText('after', KINDS)
  .addHelpText(
    'after',
    examples(
      'get ks -A',
      'get sources git',
      'get images all -n shop',
      'get app -n argocd',
      'get all -A --status-selector ready=false',
    ),
  )
  .action(lazily(async () => (await import('../cluster/get.ts')).runGet));

const tree = new Command('tree')
  .description('Show the objects that a Kustomization, HelmRelease or Application has applied')
  .usage('<kind> <name> [options]')
  .argument('<kind...>', 'ks, hr, app, imageupdater or artifact generator; then its name')
  .option('--compact', "show only Flux's and Fairlead's kinds, and Applications")
  .addOption(new Option('-o, --output <format>', 'print JSON or YAML').choices(['json', 'yaml']))
  .addHelpText('after', examples('tree ks flux-system --compact', 'tree hr cart -n shop'))
  .action(lazily(async () => (await import('../cluster/tree.ts')).runTree));

const trace = withMirrorFlag(new Command('trace'))
  .description("Show where an object and its images come from, and why it isn't Ready")
  .usage('<kind>/<name>... [options]')
  .argument('<object...>', 'objects of any kind, as kind/name or as a kind and then names')
  .option('--offline', 'contact only the cluster, and not Git or registries')
  .option('--all-tags', 'for an ImagePolicy, explain why each tag was or was not chosen')
  .option('--kind <kind>', 'the kind, when the arguments are only names')
  .option('--api-version <group/version>', 'choose between kinds that have the same name')
  .addHelpText(
    'after',
    examples(
      'trace deploy/cart -n shop       # what applied it, from which file, and what updates its images',
      'trace imagepolicy/cart -n shop  # why a tag was not chosen, and where the chosen tag is written',
      'trace app/shop -n argocd        # the state of each image that an Argo CD Application follows',
      'trace ks/apps                   # the root cause of a failure, and its fix',
    ),
  )
  .action(lazily(async () => (await import('../cluster/trace.ts')).runTrace));

const access = new Command('access')
  .description('Show the cross-namespace references that are granted, in use or denied')
  .option('-A, --all-namespaces', 'show them for all namespaces')
  .addHelpText(
    'after',
    examples('access -A', 'access -n team-a', 'access -A --multi-tenant --admin-namespaces=flux-system'),
  )
  .action(lazily(async () => (await import('../cluster/access.ts')).runAccess));

const reconcile = new Command('reconcile')
  .description('Request a reconciliation of an object, and wait for the result')
  .usage('<kind> <name> [options]')
  .argument('<kind...>', 'a kind, then a name')
  .option('--with-source', "first reconcile the object's sources")
  .option('--force', 'upgrade a HelmRelease even if nothing has changed')
  .option('--reset', "reset a HelmRelease's failure counts")
  .addHelpText('after', KINDS)
  .addHelpText(
    'after',
    examples(
      'reconcile source git fleet',
      'reconcile ks apps --with-source',
      'reconcile app shop -n argocd',
      'reconcile hr cart -n shop --force --reset',
    ),
  )
  .action(lazily(async () => (await import('../cluster/reconcile-suspend.ts')).runReconcile));

function suspendOrResume(name: string): Command {
  return new Command(name)
    .usage('<kind> <name...|--all> [options]')
    .argument('<kind...>', 'a kind, then names')
    .option('--all', 'act on every object of the kind in the namespace')
    .addHelpText('after', KINDS);
}

const suspend = suspendOrResume('suspend')
  .description('Suspend the reconciliation of objects')
  .addHelpText(
    'after',
    examples('suspend image update cart -n shop', 'suspend ks --all', 'suspend app shop -n argocd'),
  )
  .action(lazily(async () => (await import('../cluster/reconcile-suspend.ts')).runSuspend));

const resume = suspendOrResume('resume')
  .description('Resume the reconciliation of suspended objects')
  .option('--wait', 'wait for the result (default: only if you name one object)')
  .option('--no-wait', "don't wait for the result")
  .addHelpText('after', examples('resume hr cart -n shop', 'resume ks --all --wait'))
  .action(lazily(async () => (await import('../cluster/reconcile-suspend.ts')).runResume));

function buildOrDiff(name: string): Command {
  const command = new Command(name)
    .usage('<kind> <name> [options]')
    .argument('<kind...>', 'ks or hr, then its name')
    .option('--checkout <folder>', "the source's root (default: the Git checkout of --path or this folder)")
    .option('--path <folder>', 'a local folder to build instead of spec.path or the chart')
    .option('-f, --file <file>', 'take the Kustomization or HelmRelease from this manifest')
    .addOption(new Option('--kustomization-file <file>', 'the same as --file').conflicts('file'))
    .option('--entry-point <folder>', "the cluster's folder, if several clusters declare the object")
    .option('-r, --recursive', 'also build the Kustomizations and HelmReleases that it declares')
    .option(
      '--local-sources <pairs>',
      'checkouts of other sources, as Kind/namespace/name=folder,...',
      collectRepeated,
    )
    .option(
      '--ignore-paths <patterns>',
      "patterns to add to the source's spec.ignore, comma-separated",
      collectRepeated,
    )
    .option('--strict-substitute', "fail on an unset variable, whatever the instance's gates are");
  return withMirrorFlag(withFeatureGatesFlag(command));
}

const build = buildOrDiff('build')
  .description('Print what a Kustomization or HelmRelease would apply from a local checkout')
  .option('--dry-run', "don't contact a cluster, even if there is a kubeconfig")
  .option('--show-secrets', "don't mask the values of Secrets")
  .addHelpText(
    'after',
    examples(
      'build ks apps',
      'build hr cart -n shop --dry-run',
      'build ks apps --path ./apps/staging -f ./clusters/staging/apps.yaml',
    ),
  )
  .action(lazily(async () => (await import('../cluster/build.ts')).runBuild));

const diff = buildOrDiff('diff')
  .description('Compare a local checkout with the cluster, using a server-side dry run')
  .addHelpText('after', '\nExits with 1 if anything would change or be rejected.')
  .addHelpText(
    'after',
    examples('diff ks apps', 'diff hr cart -n shop', 'diff ks flux-system --recursive --json'),
  )
  .action(lazily(async () => (await import('../cluster/diff.ts')).runDiff));

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('Write a port from 0 to 65535.');
}

const ui = withClusterFlags(new Command('ui'))
  .description('Serve a live web page of the cluster, which uses your own permissions')
  .option('-n, --namespace <name>', 'show only this namespace and what it uses; repeatable', collectRepeated)
  .option('-A, --all-namespaces', 'show every namespace that you may list (the default without -n)')
  .option('--port <number>', 'the port to listen on, at 127.0.0.1 (default: any free port)', parsePort)
  .addHelpText('after', examples('ui', 'ui -n team-a -n team-b --port 8484'))
  .action(lazily(async () => (await import('../../ui/serve.ts')).serveUi));

const sessionCommands = [get, tree, trace, access, reconcile, suspend, resume, build, diff];
sessionCommands.forEach(withSessionFlags);
withTenancyFlags(access.optionsGroup('Also report what a controller with these flags would deny:'));

export const clusterCommands = [...sessionCommands, ui];
