/** How Fairlead treats Flux's flags and feature gates. Loaded for `--help`: avoid heavy imports. */

/** These tune something that Fairlead lacks or decides itself. `run` accepts them and logs a notice. */
export const flagsWithoutEffect = [
  'artifact-retention-records',
  'artifact-retention-ttl',
  'concurrent-ssa',
  'events-addr',
  'helm-cache-max-size',
  'helm-cache-purge-interval',
  'helm-cache-ttl',
  'http-retry',
  'interval-jitter-percentage',
  'kube-api-burst',
  'kube-api-qps',
  'leader-election-release-on-cancel',
  'log-encoding',
  'oom-watch-interval',
  'oom-watch-memory-threshold',
  'requeue-dependency',
  'watch-configs-label-selector',
];

/** The value of each gate that matches Fairlead, or `either` if it affects only cost or a harmless refusal. */
const gates = new Map<string, boolean | 'either'>([
  ['AdditiveCELDependencyCheck', false],
  ['AdoptLegacyReleases', false],
  ['AllowDNSLookups', false],
  ['CacheSecretsAndConfigMaps', 'either'],
  ['CancelHealthCheckOnNewRevision', 'either'],
  ['CorrectDrift', false],
  ['DefaultToRetryOnFailure', false],
  ['DetectDrift', false],
  ['DirectSourceFetch', 'either'],
  ['DisableChartDigestTracking', false],
  ['DisableConfigWatchers', 'either'],
  ['DisableFailFastBehavior', false],
  ['DisableStatusPollerCache', 'either'],
  ['ExternalArtifact', 'either'],
  ['FluxStorage', 'either'],
  ['GitAllBranchReferences', true],
  ['GitForcePushBranch', 'either'],
  ['GitShallowClone', 'either'],
  ['GitSparseCheckout', 'either'],
  ['GroupChangeLog', 'either'],
  ['MigrateAPIVersion', false],
  ['ObjectLevelWorkloadIdentity', false],
  ['OOMWatch', 'either'],
  ['StrictPostBuildSubstitutions', true],
  ['UseHelm3Defaults', false],
]);

/** The entries of a `--feature-gates` value that ask for something Fairlead doesn't do. */
export function unsupportedGates(list: string): string[] {
  return list
    .split(',')
    .map((entry) => entry.trim())
    .filter((entry) => {
      const [name = '', value = ''] = entry.split('=');
      const ours = gates.get(name);
      return entry !== '' && ours !== 'either' && ours !== /^(?:true|t|1)$/i.test(value);
    });
}
