import { Command, InvalidArgumentError, Option } from 'commander';
import {
  collectRepeated,
  durationOption,
  parseListenAddress,
  parsePositiveInteger,
  withClusterFlags,
  withMirrorFlag,
  withTenancyFlags,
} from '../flags.ts';
import { flagsWithoutEffect, unsupportedGates } from '../flux-flags.ts';
import { type ControllerName, controllerNames, type RunFlags } from '../run/options.ts';

function parseControllers(text: string): ControllerName[] {
  return [...new Set(text.split(',').map((name) => name.trim()))].map((name) => {
    const known = controllerNames.find((candidate) => candidate === name);
    if (!known) throw new InvalidArgumentError(`"${name}" is none of ${controllerNames.join(', ')}.`);
    return known;
  });
}

function parseStageKinds(text: string): string[] {
  return text
    .split(',')
    .filter(Boolean)
    .map((entry) => {
      const [, group, kind] = /^(?:([a-z\d.-]*)\/)?([A-Z]\w*)$/.exec(entry.trim()) ?? [];
      if (!kind) throw new InvalidArgumentError(`"${entry}" is not written as group/Kind.`);
      return group ? `${group}/${kind}` : kind;
    });
}

function parseFeatureGates(text: string): string {
  const unsupported = unsupportedGates(text);
  if (unsupported.length === 0) return text;
  throw new InvalidArgumentError(`Fairlead doesn't do ${unsupported.join(', ')}; see docs/migrating.md.`);
}

export const runCommand = new Command('run').description('Run the controller');

for (const name of [...flagsWithoutEffect, 'feature-gates']) {
  const option = new Option(`--${name} [value]`).hideHelp();
  runCommand
    .addOption(name === 'feature-gates' ? option.argParser(parseFeatureGates) : option)
    .on(`option:${name}`, () => {
      runCommand.setOptionValue(
        'withoutEffect',
        collectRepeated(`--${name}`, runCommand.getOptionValue('withoutEffect')),
      );
    });
}

withMirrorFlag(withClusterFlags(runCommand.optionsGroup('Connections:')));

runCommand
  .optionsGroup('What this instance handles:')
  .addOption(
    new Option('--controllers <names>', `any of ${controllerNames.join(', ')}`)
      .default(controllerNames, 'all')
      .argParser(parseControllers),
  )
  .option('--watch-namespaces <patterns>', 'names, globs or /regexes/; !pattern excludes (default: all)')
  .addOption(
    new Option('--watch-all-namespaces [bool]', "false watches only the Pod's or the context's namespace")
      .choices(['true', 'false'])
      .default('true')
      .preset('true'),
  )
  .option('--watch-label-selector <selector>', 'only objects with these labels');

withTenancyFlags(runCommand.optionsGroup('Tenancy:'));

runCommand
  .optionsGroup('Argo CD Applications:')
  .option('--argocd-namespace <name>', "Argo CD's own namespace", 'argocd')
  .option(
    '--application-namespaces <patterns>',
    'where annotations are followed (default: --argocd-namespace)',
  )
  .addOption(durationOption('--argocd-interval <duration>', 'how often to poll registries', '2m'))
  .option(
    '--argocd-allow-credentials <patterns>',
    'env:, ext: and secret: sources that Applications may name',
  )
  .option('--registries-conf-path <file>', "registries' addresses, credentials and limits")
  .option('--git-commit-user <name>', 'the author of commits for Applications', 'argocd-image-updater')
  .option('--git-commit-email <address>', "that author's address", 'noreply@argoproj.io')
  .option('--git-commit-message-path <file>', 'a template for their messages');

runCommand
  .optionsGroup('Kustomizations:')
  .option(
    '--override-manager <name>',
    "undo this field manager's changes, as kubectl's are; repeatable",
    collectRepeated,
  )
  .option('--custom-apply-stage-kinds <group/Kind,...>', 'apply these kinds before the rest', parseStageKinds)
  .option('--ignore-flux-lockdown', "continue even if Flux's Deployments have stricter tenancy flags")
  .optionsGroup('Listeners (by default on loopback outside a cluster):')
  .option('--health-addr <host:port>', '/healthz and /readyz (default port: 9440)', parseListenAddress)
  .option('--metrics-addr <host:port>', '/metrics (default port: 8080)', parseListenAddress)
  .option('--storage-addr <host:port>', 'artifacts (default port: 9090)', parseListenAddress)
  .option('--storage-adv-addr <host>', 'the host in artifact URLs (default: --storage-addr)')
  .option('--receiver-addr <host:port>', 'webhooks (default port: 9292)', parseListenAddress)
  .optionsGroup('Operation:')
  .option('--storage-key-file <file>', "a key with which instances fetch each other's artifacts")
  .option('--storage-open', 'serve artifacts to anyone, even if cross-namespace references are disabled')
  .option('--storage-path <folder>', 'the cache on disk (default: a temporary folder)')
  .option('--concurrent <number>', 'workers for each kind', parsePositiveInteger, 16)
  .addOption(durationOption('--min-retry-delay <duration>', 'the wait before a first retry', '750ms'))
  .addOption(durationOption('--max-retry-delay <duration>', 'the longest wait between retries', '15m'))
  .addOption(
    durationOption('--rate-limit-interval <duration>', 'how long an Alert omits a repeated event', '5m'),
  )
  .option('--enable-leader-election', 'work only while holding a Lease')
  .option(
    '--advertise-host <host>',
    "where standbys reach this replica's listeners (default: their addresses)",
  )
  .addOption(durationOption('--leader-election-lease-duration <duration>', 'how long a standby waits', '35s'))
  .addOption(
    durationOption('--leader-election-renew-deadline <duration>', 'how long a leader retries renewal', '30s'),
  )
  .addOption(durationOption('--leader-election-retry-period <duration>', 'the time between renewals', '5s'))
  .addOption(
    durationOption('--graceful-shutdown-timeout <duration>', 'how long work may finish after SIGTERM', '25s'),
  )
  .addOption(
    new Option('--log-level <level>', 'the level of the JSON logs on stderr')
      .choices(['trace', 'debug', 'info', 'error'])
      .default('info'),
  )
  .addHelpText(
    'after',
    '\nExamples:\n  fairlead run\n  fairlead run --multi-tenant --admin-namespaces=flux-system\n  fairlead run --controllers=image,source --mirror docker.io=127.0.0.1:5000',
  )
  .action(async (flags: RunFlags) => (await import('../run/run.ts')).runControllers(flags));
