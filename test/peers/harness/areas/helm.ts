import { helmActions } from '../actions/helm.ts';
import type { Area } from './area.ts';

export const helm: Area = {
  actions: helmActions,
  phrases: [
    /^Helm (install|upgrade|test|uninstall) (succeeded|failed) for release \S+ with chart [^\s:]+/,
    /^Helm (rollback to previous|uninstall remediation for) release \S+ with chart \S+ (succeeded|failed)/,
    /^Failed to (install|upgrade) after \d+ attempt\(s\)/,
    /(?<=^Helm .*)(?:timeout waiting for|failed early due to stalled resources): \[/,
    /^Failed to perform remediation/,
    /^Cluster state of release \S+ has (drifted from the desired state|been corrected)/,
    /^No drift detected/,
    /^could not get Source object/,
    /^(HelmChart|OCIRepository) '\S+' is not ready/,
    /^unable to get '\S+' dependency/,
    /^(Created|Configured) HelmChart\/\S+ with SourceRef '\S+'/,
    /^deleted HelmChart '\S+'/,
  ],
  leftOut: [/^HelmRelease\/\S+ status\.(failures|lastAttemptedReleaseActionDuration|history\.\d+\.digest)$/],
};
