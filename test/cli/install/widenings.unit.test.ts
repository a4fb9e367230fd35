import { expect, test } from 'vitest';
import { gateNames } from '../../../src/api/flux-flags/gates.ts';
import { runCommand } from '../../../src/cli/commands/run.ts';
import { namespace } from '../../support/builders.ts';
import { FakeCluster } from './fake-cluster.ts';

const gate = (entry: string) => `-- --feature-gates=${entry}`;
const identities = gate('ObjectLevelWorkloadIdentity=true');
const role = (name: string) => `--service-account-annotation=eks.amazonaws.com/role-arn=${name}`;

/** The first run, the second, and what the warning says. */
const widenings: ReadonlyArray<[string, string, string]> = [
  ['', '-- --insecure-kubeconfig-exec', 'run any program'],
  ['', '-- --enable-webhook', 'a port is open'],
  ['-- --enable-webhook', '-- --webhook-require-secret=false', 'anyone who reaches'],
  ['', '-- --insecure-kubeconfig-tls', 'skip the verification'],
  ['', '-- --sops-age-secret=keys', 'may decrypt'],
  ['-- --sops-age-secret=keys', '-- --sops-age-secret=others', 'may decrypt'],
  ['', '-- --sops-vault-configmap=vaults', 'may log in'],
  ['', '-- --ssh-hostkey-algos=ssh-rsa', 'weaker algorithms'],
  ['-- --ssh-kex-algos=curve25519-sha256', '--reset', 'default algorithms'],
  ['-- --controllers=argocd --dry-run', '--unset=dry-run', '--dry-run is off'],
  ['', identities, 'cloud identities'],
  ['', gate('AllowDNSLookups=true'), 'DNS server'],
  [gate('ExternalArtifact=false'), '--reset', 'ExternalArtifacts'],
  [gate('GitForcePushBranch=false'), '--unset=feature-gates', 'overwrite'],
  ...['cloud', 'decryption', 'kubeconfig'].flatMap((use): Array<[string, string, string]> => {
    const flag = `default-${use}-service-account`;
    return [
      [`${identities} --${flag}=a`, `--unset=${flag}`, "Fairlead's identity"],
      [`${identities} --${flag}=a`, `-- --${flag}=b`, 'no longer that of a'],
    ];
  }),
  [role('reader'), role('writer'), 'identity becomes writer'],
  ['', '--env=VAULT_TOKEN=hunter2', 'a change of VAULT_TOKEN may'],
  ['--env=SOPS_HC_VAULT_ALLOWLIST=none', '--unset=env', 'SOPS_HC_VAULT_ALLOWLIST'],
];

async function warningsAfter(...runs: string[]): Promise<string[]> {
  const cluster = new FakeCluster();
  cluster.put({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } });
  cluster.put(namespace('argocd'));
  let warnings: string[] = [];
  for (const run of runs) {
    const plan = await cluster.install(`--image=one ${run}`.trim());
    warnings = plan.warnings.flatMap(({ reason, message }) => (reason === 'RightsWidened' ? message : []));
  }
  return warnings;
}

test.each(widenings)('after "%s", "%s" widens rights, once', async (first, second, text) => {
  expect(await warningsAfter(first, second)).toEqual([expect.stringContaining(text)]);
  expect(await warningsAfter(first, second, '')).toEqual([]);
});

test.each([
  ['-- --insecure-kubeconfig-exec --sops-age-secret=keys', '--reset'],
  ['-- --ssh-kex-algos=a,b', '-- --ssh-kex-algos=a'],
  [`${role('reader')} --env=HTTPS_PROXY=http://proxy.test`, '--reset --env=GOMEMLIMIT=1'],
  ['', gate('ExternalArtifact=false,UseHelm3Defaults=true')],
])('after "%s", "%s" widens nothing', async (first, second) => {
  expect(await warningsAfter(first, second)).toEqual([]);
});

test('someone has decided for each flag and gate of run whether it widens rights', () => {
  // second-run.unit.test.ts and plan.unit.test.ts try these.
  const tenancy =
    /^(?:multi-tenant|no-.*|default-service-account|(?:admin|application|watch|watch-all)-namespaces|watch-label-selector|controllers|tenant-addresses|mirror|storage-open|argocd-(?:namespace|allow-credentials)|ignore-flux-lockdown)$/;
  const givingNothing =
    /^(?:kubeconfig|context|.*-addr|advertise-host|storage-(?:path|key-file)|.*leader-election.*|graceful-.*|concurrent|.*-(?:retry-delay|interval|max-size)|log-level|git-commit-.*|registries-conf-path|webhook-(?:port|tls-path|ratelimit-allowed)|override-manager|custom-apply-stage-kinds|AdditiveCELDependencyCheck|CancelHealthCheckOnNewRevision|DefaultToRetryOnFailure|Disable(?:ChartDigestTracking|FailFastBehavior)|GitAllBranchReferences|MigrateAPIVersion|StrictPostBuildSubstitutions|UseHelm3Defaults)$/;
  const flags = runCommand.options.flatMap((option) => (option.hidden ? [] : option.name()));
  const tried = widenings
    .flat()
    .join(' ')
    .split(/[\s=]-*/);
  expect(
    [...flags, ...gateNames].filter(
      (name) => !tenancy.test(name) && !givingNothing.test(name) && !tried.includes(name),
    ),
  ).toEqual([]);
});
