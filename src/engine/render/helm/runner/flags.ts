/** Turns a HelmRelease's settings into Helm's flags. Flags contain names, never the release's values. */
import type { HelmRelease } from '../../../../api/helm-release.ts';
import { formatDuration, parseDuration } from '../../../../dialects/duration.ts';

type HelmReleaseSpec = HelmRelease['spec'];
export type HelmVerb = 'install' | 'upgrade' | 'rollback' | 'uninstall' | 'test';
type ApplyVerb = 'install' | 'upgrade' | 'rollback';
type HelmFlags = Record<string, string | number | boolean | undefined>;

export function actionTimeoutMs(verb: HelmVerb, spec: HelmReleaseSpec): number {
  return parseDuration(spec[verb]?.timeout ?? spec.timeout ?? '5m');
}

/** `applyMethod` is that of the revision that an upgrade starts from, or that a rollback returns to. */
export function usesServerSideApply(verb: ApplyVerb, spec: HelmReleaseSpec, applyMethod = ''): boolean {
  if (verb === 'install') return spec.install?.serverSideApply ?? true;
  const mode = spec[verb]?.serverSideApply ?? 'auto';
  return mode === 'auto' ? applyMethod === 'ssa' : mode === 'enabled';
}

function waitFlags(verb: Exclude<HelmVerb, 'test'>, spec: HelmReleaseSpec): HelmFlags {
  const strategy = spec.waitStrategy?.name === 'legacy' ? 'legacy' : 'watcher';
  return { wait: spec[verb]?.disableWait ? 'hookOnly' : strategy, 'no-hooks': spec[verb]?.disableHooks };
}

function applyFlags(verb: ApplyVerb, spec: HelmReleaseSpec, serverSide: boolean): HelmFlags {
  return {
    ...waitFlags(verb, spec),
    'wait-for-jobs': !spec[verb]?.disableWaitForJobs,
    'server-side': String(serverSide),
    'force-conflicts': serverSide,
  };
}

function renderFlags(verb: 'install' | 'upgrade', spec: HelmReleaseSpec): HelmFlags {
  return {
    'disable-openapi-validation': spec[verb]?.disableOpenAPIValidation,
    'skip-schema-validation': spec[verb]?.disableSchemaValidation,
    'take-ownership': !spec[verb]?.disableTakeOwnership,
    'skip-crds': true,
    'hide-notes': true,
  };
}

function replaceFlags(verb: 'upgrade' | 'rollback', spec: HelmReleaseSpec, serverSide: boolean): HelmFlags {
  return {
    'cleanup-on-fail': spec[verb]?.cleanupOnFail,
    'force-replace': spec[verb]?.force && !serverSide,
    'history-max': spec.maxHistory ?? 5,
  };
}

const flagsByVerb: Record<HelmVerb, (spec: HelmReleaseSpec, serverSide: boolean) => HelmFlags> = {
  install: (spec, serverSide) => ({
    ...applyFlags('install', spec, serverSide),
    ...renderFlags('install', spec),
  }),
  upgrade: (spec, serverSide) => ({
    ...applyFlags('upgrade', spec, serverSide),
    ...renderFlags('upgrade', spec),
    ...replaceFlags('upgrade', spec, serverSide),
    // With neither flag and empty values, Helm would reuse the previous values.
    [spec.upgrade?.preserveValues ? 'reuse-values' : 'reset-values']: true,
  }),
  rollback: (spec, serverSide) => ({
    ...applyFlags('rollback', spec, serverSide),
    ...replaceFlags('rollback', spec, serverSide),
  }),
  uninstall: (spec) => ({
    ...waitFlags('uninstall', spec),
    'keep-history': spec.uninstall?.keepHistory,
    cascade: spec.uninstall?.deletionPropagation,
  }),
  test: () => ({}),
};

/**
 * Tests are only ever excluded, never included. While tests run, Helm stores the record with only the hooks
 * that pass the filter, so an interrupted run with an include filter would lose the delete and rollback hooks.
 */
export function skipTestsFlags(tests: readonly string[]): HelmFlags {
  // Helm reads the list as CSV.
  return { filter: tests.map((name) => `"!name=${name.replaceAll('"', '""')}"`).join(',') };
}

export function helmFlags(
  verb: HelmVerb,
  spec: HelmReleaseSpec,
  serverSide: boolean,
  more: HelmFlags = {},
): string[] {
  const flags: HelmFlags = {
    ...flagsByVerb[verb](spec, serverSide),
    timeout: formatDuration(actionTimeoutMs(verb, spec)),
    ...more,
  };
  return Object.entries(flags)
    .filter(([, value]) => value !== undefined && value !== false && value !== '')
    .map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
}
