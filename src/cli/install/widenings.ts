/** Says how a change of flags widens what the instance, or those who use it, may do. */
import { featureGates, type GateName } from '../../api/flux-flags/gates.ts';
import { identityAnnotations, isPlumbingVariable } from '../../api/flux-flags/pod.ts';
import { parseSelector } from '../../api/selectors.ts';
import { canonicalJson } from '../../base/digest.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { isFileFlag } from './file-flags.ts';
import type { Instance } from './instance.ts';
import { argsOf } from './settings.ts';

type Widening = (before: Instance, after: Instance) => string | false | undefined;

const widenings: readonly Widening[] = [
  (before, after) => more('the instance also handles', before.watched, after.watched),
  (before, after) => {
    const added = after.flags.controllers.filter((name) => !before.flags.controllers.includes(name));
    return added.length > 0 && `the instance also runs the controllers ${added.join(', ')}`;
  },
  (before, after) =>
    labelTests(before).some((test) => !labelTests(after).includes(test)) &&
    'the instance handles objects outside its present --watch-label-selector',
  (before, after) =>
    before.flags.multiTenant &&
    !after.flags.multiTenant &&
    "--multi-tenant is off, so every namespace may use Fairlead's cloud identity and its local addresses",
  ({ tenancy: before }, { tenancy: after }) =>
    before.crossNamespaceRefsDisabled &&
    !after.crossNamespaceRefsDisabled &&
    "objects may use every namespace's sources without a Grant",
  ({ tenancy: before }, { tenancy: after }) =>
    !before.remoteBases && after.remoteBases && 'builds may load files from URLs',
  ({ tenancy: { defaultServiceAccount: before } }, { tenancy: { defaultServiceAccount: after } }) =>
    before !== undefined &&
    before !== after &&
    `objects that name no service account apply as ${after ?? 'Fairlead itself'}, and no longer as ${before}`,
  ({ tenancy: before }, { tenancy: after }) =>
    more("every namespace's sources and Secrets are open to", before.adminNamespaces, after.adminNamespaces),
  ...(['cloud', 'decryption', 'kubeconfig'] as const).map(
    (use): Widening =>
      (before, after) => {
        const [was, is] = [before, after].map(({ tenancy }) => tenancy.defaultIdentities[use]);
        if (was === undefined || was === is) return false;
        return is === undefined
          ? `without --default-${use}-service-account, objects that name no account may get Fairlead's identity`
          : `with --default-${use}-service-account=${is}, objects that name no account get that identity, and no longer that of ${was}`;
      },
  ),
  (before, after) => more('the metrics port also admits', before.metricsReaders, after.metricsReaders),
  (before, after) => {
    const [was, is] = [applicationNamespaces(before), applicationNamespaces(after)];
    return was && is && more('Applications are also updated in', was, is);
  },
  (before, after) =>
    before.flags.dryRun && !after.flags.dryRun && '--dry-run is off, so Applications are updated',
  gains('storage-open', 'anyone who reaches the artifact port may download every source'),
  gains('tenant-addresses', 'tenants may reach more addresses'),
  gains('mirror', "requests and their credentials go to another server, whatever that server's address"),
  gains('argocd-allow-credentials', 'Applications may use more credentials'),
  (before, after) =>
    before.flags.argocdNamespace !== after.flags.argocdNamespace &&
    `Applications use the AppProjects and Git credentials in ${after.flags.argocdNamespace}`,
  gains('enable-webhook', 'a port is open to the webhooks of registries'),
  ({ flags: before }, { flags: after }) =>
    before.webhookRequireSecret !== 'false' &&
    after.webhookRequireSecret === 'false' &&
    "with --webhook-require-secret=false, anyone who reaches that port may have Applications' registries checked",
  gains('ignore-flux-lockdown', "the instance runs even with weaker tenancy flags than Flux's"),
  gains('insecure-kubeconfig-exec', "a kubeconfig in a Secret may run any program with Fairlead's rights"),
  gains('insecure-kubeconfig-tls', 'a kubeconfig in a Secret may skip the verification of its server'),
  gains('sops-age-secret', 'Kustomizations may decrypt every file that was encrypted for those keys'),
  gains('sops-vault-configmap', 'Kustomizations may log in at the Vault servers that it lists'),
  ...['ssh-hostkey-algos', 'ssh-kex-algos'].flatMap((name): Widening[] => [
    gains(name, 'Git may accept weaker algorithms over SSH'),
    (before, after) =>
      before.settings.has(name) &&
      !after.settings.has(name) &&
      `without --${name}, Git accepts all of OpenSSH's default algorithms`,
  ]),
  gains('env-from-secret', 'Fairlead may have other credentials'),
  gains('registries-conf', "every Application may use that file's credentials, at the addresses in it"),
  gains('git-signing-secret', "Applications' commits are signed with that key"),
  opens('AllowDNSLookups', "charts may ask Fairlead's DNS server for any name"),
  opens('ExternalArtifact', 'objects may be deployed from ExternalArtifacts'),
  opens('GitForcePushBranch', 'image updates may overwrite their push branch'),
  opens('ObjectLevelWorkloadIdentity', "objects may use the cloud identities of their namespace's accounts"),
  ({ accountAnnotations: before }, { accountAnnotations: after }) => {
    const gained = identityAnnotations.flatMap((key) => (after[key] !== before[key] && after[key]) || []);
    return gained.length > 0 && `Fairlead's own cloud identity becomes ${gained.join(', ')}`;
  },
  ({ env: before }, { env: after }) => {
    // Any variable may add something, and one takes something away. No values, since they may be secrets.
    const changed = Object.keys({ ...after, SOPS_HC_VAULT_ALLOWLIST: '' }).filter(
      (name) => after[name] !== before[name] && !isPlumbingVariable(name),
    );
    return (
      changed.length > 0 &&
      `a change of ${changed.join(', ')} may give Fairlead other credentials, or let its requests go elsewhere`
    );
  },
];

export function wideningsOf(before: Instance, after: Instance): string[] {
  return widenings.flatMap((widening) => widening(before, after) || []);
}

/** For a flag whose every value allows something. */
function gains(name: string, effect: string): Widening {
  const entries = ({ settings }: Instance) =>
    settings
      .get(name)
      ?.flatMap((value) =>
        isFileFlag(name) ? `${value}` : `${value}`.split(',').map((entry) => entry.trim()),
      ) ?? [];
  return (before, after) =>
    entries(after).some((entry) => !entries(before).includes(entry)) &&
    `with ${argsOf(after.settings, name).join(' ')}, ${effect}`;
}

function opens(gate: GateName, effect: string): Widening {
  const isOn = ({ flags }: Instance) => featureGates(flags.featureGates)[gate];
  return (before, after) => !isOn(before) && isOn(after) && `with the gate ${gate}, ${effect}`;
}

/** Names the namespaces that `after` adds. Globs count as wider unless their text shows that they aren't. */
function more(effect: string, before: Patterns, after: Patterns): string | false {
  if (after.exactNames) {
    const added = after.exactNames.filter((name) => !before.matches(name));
    return added.length > 0 && `${effect} ${added.join(', ')}`;
  }
  if (after.entries.includes('!*')) return false;
  const isCovered = (entry: string) =>
    entry.startsWith('!') || ['*', entry].some((one) => before.entries.includes(one));
  const staysOut = (entry: string) => !entry.startsWith('!') || after.entries.includes(entry);
  if (after.entries.every(isCovered) && before.entries.every(staysOut)) return false;
  return `${effect} ${`${after}` === '*' ? 'all namespaces' : `the namespaces that match ${after}`}`;
}

function labelTests({ flags }: Instance): string[] {
  return (parseSelector(flags.watchLabelSelector ?? '').matchExpressions ?? []).map((test) =>
    canonicalJson(test),
  );
}

function applicationNamespaces({ flags }: Instance): Patterns | undefined {
  return unlessInvalid(() => Patterns.parse(flags.applicationNamespaces ?? flags.argocdNamespace));
}
