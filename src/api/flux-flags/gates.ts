/** Flux's feature gates. Loaded for `--help`: avoid heavy imports. */
import { usageError } from '../../base/failure.ts';
import { closestMatch } from '../../base/text.ts';
import { APPLIERS, allExcept, type Controllers, HELM, KUSTOMIZE } from './controllers.ts';

export interface GateRow {
  /** Fairlead's default. */
  default: boolean;
  /** The controllers of Flux in which the gate does something. */
  on: Controllers;
  /** Before this minor version of Flux 2, they behaved as if the gate had the other value. */
  defaultSince?: number;
  /** The gate only permits something, so it is on if any controller has it on. */
  permits?: true;
}

const AUTOMATION: Controllers = ['image-automation-controller'];

/** The gates that change what is deployed or pushed. */
export const gateRows = {
  AdditiveCELDependencyCheck: { default: false, on: APPLIERS },
  AllowDNSLookups: { default: false, on: HELM },
  // A Kustomization's check is always canceled.
  CancelHealthCheckOnNewRevision: { default: false, on: HELM },
  DefaultToRetryOnFailure: { default: false, on: HELM },
  DisableChartDigestTracking: { default: false, on: HELM },
  DisableFailFastBehavior: { default: false, on: KUSTOMIZE },
  // Off in Flux, where an object that refers to an ExternalArtifact then fails.
  ExternalArtifact: { default: true, on: APPLIERS, permits: true },
  GitAllBranchReferences: { default: true, on: AUTOMATION },
  GitForcePushBranch: { default: true, on: AUTOMATION },
  MigrateAPIVersion: { default: false, on: KUSTOMIZE },
  ObjectLevelWorkloadIdentity: { default: false, on: allExcept(['source-watcher']), permits: true },
  StrictPostBuildSubstitutions: { default: true, on: KUSTOMIZE, defaultSince: 9 },
  UseHelm3Defaults: { default: false, on: HELM, defaultSince: 8 },
} as const satisfies Record<string, GateRow>;

export type GateName = keyof typeof gateRows;
export type FeatureGates = Readonly<Record<GateName, boolean>>;

export const gateNames = Object.keys(gateRows) as GateName[];

export const gatesWithoutEffect: readonly string[] = [
  // Flux 2.9 accepts these, and ignores them too.
  'AdoptLegacyReleases',
  'CorrectDrift',
  'DetectDrift',
  // These change only cost, timing or logs.
  'CacheSecretsAndConfigMaps',
  'DirectSourceFetch',
  'DisableConfigWatchers',
  'DisableStatusPollerCache',
  'FluxStorage',
  'GitShallowClone',
  'GitSparseCheckout',
  'GroupChangeLog',
  'OOMWatch',
];

/** The value of each gate that is named. */
export type GateValues = Readonly<Record<string, boolean>>;

export function isGateName(name: string): name is GateName {
  return Object.hasOwn(gateRows, name);
}

export function featureGates(given: GateValues = {}): FeatureGates {
  const entries = gateNames.map((name) => [name, given[name] ?? gateRows[name].default]);
  return Object.fromEntries(entries);
}

export const defaultGates = featureGates();

/** Reads a boolean as Go's flags do. */
export function parseGoBoolean(text: string): boolean | undefined {
  if (/^(?:1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(?:0|f|F|false|FALSE|False)$/.test(text) ? false : undefined;
}

/** The entries of one `--feature-gates` value, such as `A=true,B=false`. */
export function gateEntries(list: string): string[] {
  return list.split(',').filter((entry) => entry.trim() !== '');
}

export function parseGate(entry: string): [name: string, value: boolean] {
  const [name = '', ...rest] = entry.split('=').map((part) => part.trim());
  if (!isGateName(name) && !gatesWithoutEffect.includes(name)) {
    const meant = closestMatch(name, [...gateNames, ...gatesWithoutEffect]);
    throw usageError(
      `Flux 2.9 has no feature gate ${JSON.stringify(name)}`,
      meant ? `Write ${meant}` : 'See the gates in docs/migrating.md',
    );
  }
  const value = parseGoBoolean(rest.join('='));
  if (value !== undefined) return [name, value];
  throw usageError(
    `the feature gate ${name} is neither true nor false`,
    `Write ${name}=true or ${name}=false`,
  );
}

/** A later `--feature-gates` adds to the earlier ones, as in Flux. */
export function parseGates(list: string, earlier: GateValues = {}): GateValues {
  return { ...earlier, ...Object.fromEntries(gateEntries(list).map(parseGate)) };
}

/** The value of `--feature-gates` that gives these gates. Empty if they are the defaults. */
export function formatGates(gates: FeatureGates): string {
  const changed = gateNames.filter((name) => gates[name] !== defaultGates[name]);
  return changed.map((name) => `${name}=${gates[name]}`).join(',');
}
