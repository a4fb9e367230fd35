import { Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_CONCURRENCY, defaultChartLimits, flagsWithoutEffect } from '../../api/flux-flags/flags.ts';
import {
  collectRepeated,
  durationOption,
  examples,
  type ListenAddress,
  lazily,
  parseListenAddress,
  parsePositiveInteger,
  withClusterFlags,
  withFeatureGatesFlag,
  withMirrorFlag,
  withTenancyFlags,
  withTenantAddressesFlag,
} from '../flags.ts';
import { type ControllerName, controllerNames } from '../run/options.ts';

export function parseControllers(text: string): ControllerName[] {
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

function parseAlgorithms(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  return [...earlier, ...names.filter(Boolean)];
}

export const runCommand = new Command('run').description('Run the controller');

function noteWithoutEffect(flag: string): void {
  runCommand.setOptionValue(
    'withoutEffect',
    collectRepeated(flag, runCommand.getOptionValue('withoutEffect')),
  );
}

for (const name of flagsWithoutEffect) {
  runCommand.addOption(new Option(`--${name} [value]`).hideHelp());
  runCommand.on(`option:${name}`, () => noteWithoutEffect(`--${name}`));
}

/** Flux's notification-controller listens on this flag's address. Its other controllers post to a URL there. */
function isEventsUrl(text: string): boolean {
  return text === '' || /^https?:\/\//i.test(text);
}

runCommand.on(
  'option:events-addr',
  (text: string) => isEventsUrl(text) && noteWithoutEffect('--events-addr'),
);

withMirrorFlag(withClusterFlags(runCommand.optionsGroup('Connections:')))
  .option('--insecure-kubeconfig-exec', "let a kubeconfig in a Secret run a program, unless it is a tenant's")
  .option('--insecure-kubeconfig-tls', 'let a kubeconfig in a Secret skip TLS verification')
  .option(
    '--ssh-hostkey-algos <names>',
    "the host key algorithms for Git (default: OpenSSH's)",
    parseAlgorithms,
  )
  .option(
    '--ssh-kex-algos <names>',
    "the key exchange algorithms for Git (default: OpenSSH's)",
    parseAlgorithms,
  )
  .option(
    '--helm-index-max-size <bytes>',
    "the limit on a chart repository's index",
    parsePositiveInteger,
    defaultChartLimits.indexBytes,
  )
  .option(
    '--helm-chart-max-size <bytes>',
    "the limit on a chart's archive",
    parsePositiveInteger,
    defaultChartLimits.archiveBytes,
  );

runCommand
  .optionsGroup('Selecting objects:')
  .addOption(
    new Option('--controllers <names>', `the controllers to run: any of ${controllerNames.join(', ')}`)
      .default(controllerNames, 'all')
      .argParser(parseControllers),
  )
  .option(
    '--watch-namespaces <patterns>',
    'names, globs or /regexes/ to watch; !pattern excludes (default: all)',
  )
  .addOption(
    new Option('--watch-all-namespaces [bool]', "if false, watch only the Pod's or the context's namespace")
      .choices(['true', 'false'])
      .default('true')
      .preset('true'),
  )
  .option('--watch-label-selector <selector>', 'handle only objects with these labels');

withTenantAddressesFlag(withTenancyFlags(runCommand.optionsGroup('Tenancy:')))
  .option('--default-cloud-service-account <name>', 'the cloud identity of an object that names no account')
  .option('--default-decryption-service-account <name>', 'the same, for decrypting with SOPS')
  .option('--default-kubeconfig-service-account <name>', 'the same, for kubeConfig.configMapRef');

runCommand
  .optionsGroup('Argo CD Applications:')
  .option('--argocd-namespace <name>', "Argo CD's own namespace", 'argocd')
  .option(
    '--application-namespaces <patterns>',
    'the namespaces in which annotated Applications are updated (default: --argocd-namespace)',
  )
  .addOption(durationOption('--argocd-interval <duration>', 'how often to poll registries', '2m'))
  .option(
    '--argocd-allow-credentials <patterns>',
    'the env:, ext: and secret: credential sources that Applications may use',
  )
  .option('--registries-conf-path <file>', 'the file that configures registries for Applications')
  .option('--git-commit-user <name>', 'the author of commits for Applications', 'argocd-image-updater')
  .option('--git-commit-email <address>', "that author's email address", 'noreply@argoproj.io')
  .option('--git-commit-message-path <file>', 'the file with the message template for those commits')
  .option(
    '--git-commit-signing-key <file>',
    'the private key, or the ID of a GnuPG key, that signs those commits',
  )
  .addOption(
    new Option(
      '--git-commit-signing-method <method>',
      'the kind of that key (default: as the key says)',
    ).choices(['openpgp', 'ssh']),
  )
  .option('--git-commit-sign-off', 'add Signed-off-by to those commits')
  .option('--dry-run', 'report the updates of Applications, and make none; needs --controllers=argocd')
  .option('--enable-webhook', "take registries' webhooks, with secrets from the environment")
  .option('--webhook-port <[host:]port>', 'for those webhooks (default: 8082)', (text) =>
    /^\d+$/.test(text) ? { port: parseListenAddress(`:${text}`).port } : parseListenAddress(text),
  )
  .addOption(
    new Option('--webhook-require-secret [bool]', 'if false, a registry with no secret may send them too')
      .choices(['true', 'false'])
      .default('true')
      .preset('true'),
  )
  .option(
    '--webhook-ratelimit-allowed <number>',
    'how often in an hour they may wake Applications (default: 3600)',
    (text) => (text === '0' ? 0 : parsePositiveInteger(text)),
  )
  .option(
    '--webhook-tls-path <folder>',
    'the folder with tls.crt and tls.key for them (default: /app/config/tls)',
  );

withFeatureGatesFlag(runCommand.optionsGroup('Applying:'))
  .option(
    '--override-manager <name>',
    'revert changes by this field manager, like those by kubectl; Kind/name limits it to one kind; repeatable',
    collectRepeated,
  )
  .option('--custom-apply-stage-kinds <group/Kind,...>', 'apply these kinds before the rest', parseStageKinds)
  .option('--sops-age-secret <[namespace/]name>', 'the age keys for a spec.decryption with no secretRef')
  .option('--sops-vault-configmap <[namespace/]name>', 'the Vault servers at which service accounts log in')
  .option('--ignore-flux-lockdown', "run even if Flux's Deployments have stricter tenancy flags")
  .optionsGroup('Listeners and storage (outside a cluster, the default host is loopback):')
  .option('--health-addr <host:port>', 'for /healthz and /readyz (default port: 9440)', parseListenAddress)
  .option('--metrics-addr <host:port>', 'for /metrics (default port: 8080)', parseListenAddress)
  .option('--storage-addr <host:port>', 'for artifacts (default port: 9090)', parseListenAddress)
  .option('--storage-adv-addr <host>', 'the host in artifact URLs (default: --storage-addr)')
  .option('--receiver-addr <host:port>', 'for webhooks (default port: 9292)', parseListenAddress)
  .option(
    '--events-addr <host:port>',
    "for the Flux Operator's events (default in a cluster: port 9293)",
    (text, earlier: ListenAddress | false | undefined) =>
      isEventsUrl(text) ? (earlier ?? false) : parseListenAddress(text),
  )
  .option('--storage-key-file <file>', "a shared key that lets instances fetch each other's artifacts")
  .option('--storage-open', 'serve artifacts to anyone, even if cross-namespace references are disabled')
  .option('--storage-path <folder>', 'the folder for the cache (default: a temporary folder)')
  .optionsGroup('Leader election:')
  .option('--enable-leader-election', 'reconcile only while holding a Lease')
  .option(
    '--advertise-host <host>',
    'the host at which standbys reach this replica (default: its listen host)',
  )
  .addOption(
    durationOption(
      '--leader-election-lease-duration <duration>',
      'how long a standby waits before it takes over',
      '35s',
    ),
  )
  .addOption(
    durationOption(
      '--leader-election-renew-deadline <duration>',
      'how long the leader retries a renewal',
      '30s',
    ),
  )
  .addOption(durationOption('--leader-election-retry-period <duration>', 'the time between renewals', '5s'))
  .optionsGroup('Concurrency, timing and logs:')
  .option(
    '--concurrent <number>',
    'concurrent reconciliations for each kind',
    parsePositiveInteger,
    DEFAULT_CONCURRENCY,
  )
  .addOption(durationOption('--min-retry-delay <duration>', 'the delay before a first retry', '750ms'))
  .addOption(durationOption('--max-retry-delay <duration>', 'the longest delay before a retry', '15m'))
  .addOption(
    durationOption('--rate-limit-interval <duration>', 'how long an Alert suppresses a repeated event', '5m'),
  )
  .addOption(
    durationOption(
      '--graceful-shutdown-timeout <duration>',
      'how long work may continue after SIGTERM',
      '25s',
    ),
  )
  .addOption(
    new Option('--log-level <level>', 'the level of the JSON logs on stderr')
      .choices(['trace', 'debug', 'info', 'error'])
      .default('info'),
  )
  .addHelpText(
    'after',
    examples(
      'run',
      'run --multi-tenant --admin-namespaces=flux-system',
      'run --controllers=image,source --mirror docker.io=127.0.0.1:5000',
    ),
  )
  .action(lazily(async () => (await import('../run/run.ts')).runControllers));
