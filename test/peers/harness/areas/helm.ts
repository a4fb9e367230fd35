import type { Area } from './area.ts';

export const helm: Area = {
  phrases: [/^Helm (install|upgrade|test|uninstall) (succeeded|failed)/, /^Helm rollback to/],
  leftOut: [/^HelmRelease\/\S+ status\.(failures|lastAttemptedReleaseActionDuration|history\.\d+\.digest)$/],
};
