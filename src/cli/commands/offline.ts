/** The commands that work on a checkout, and need no cluster. */
import { Command } from 'commander';
import {
  collectRepeated,
  examples,
  lazily,
  withFeatureGatesFlag,
  withMirrorFlag,
  withTenancyFlags,
} from '../flags.ts';

/** Has the options of `CheckoutFlags`. */
function checkoutCommand(name: string): Command {
  return new Command(name)
    .argument('<dir>', 'the root of the repository')
    .option('--path <folder>', "a cluster's folder in <dir>; repeatable (default: detected)", collectRepeated)
    .option('--json', 'print the result as one JSON object');
}

function withControllerFlags(command: Command): Command {
  command.optionsGroup("The controller's flags, beside those that the repository installs:");
  return withFeatureGatesFlag(withTenancyFlags(command))
    .option('--ignore-flux-lockdown', "don't apply the tenancy flags of the repository's Flux")
    .option('--argocd-namespace <name>', "Argo CD's namespace (default: detected)")
    .option(
      '--application-namespaces <patterns>',
      "the namespaces in which Applications' annotations are read",
    )
    .option('--argocd-allow-credentials <patterns>', 'the shared credentials that Applications may name');
}

const check = checkoutCommand('check')
  .description('Build a repository without a cluster or a network, and report its problems')
  .addHelpText(
    'after',
    '\nExits with 1 if there is an error, and with 0 if there are only warnings and notes.',
  )
  .addHelpText(
    'after',
    examples('check .', 'check . --path clusters/production --multi-tenant --admin-namespaces=flux-system'),
  )
  .action(lazily(async () => (await import('../offline/check.ts')).runCheck));
withControllerFlags(check).option(
  '--sops-age-secret <[namespace/]name>',
  'the age keys for a spec.decryption with no secretRef',
);

const update = withMirrorFlag(checkoutCommand('update'))
  .description("Scan registries and write the newest allowed images into a repository's files")
  .option('--dry-run', 'show the changes without writing them')
  .addHelpText('after', '\nIt signs in to registries as "docker pull" would, and makes no commit.')
  .addHelpText(
    'after',
    examples('update . --dry-run', 'update . --path clusters/staging && git commit -am "Update images"'),
  )
  .action(lazily(async () => (await import('../offline/update.ts')).runUpdate));
withControllerFlags(update).option(
  '--registries-conf-path <file>',
  "Image Updater's registries.conf, for Applications",
);

export const offlineCommands = [check, update];
