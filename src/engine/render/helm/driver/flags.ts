/** A HelmRelease's settings for each action, as Helm's flags. They hold names, but none of the release's values. */
import type { HelmRelease } from '../../../../api/helm-release.ts';
import { formatDuration, parseDuration } from '../../../../dialects/duration.ts';

type Spec = HelmRelease['spec'];
export type Verb = 'install' | 'upgrade' | 'rollback' | 'uninstall' | 'test';
type Flags = Record<string, string | number | boolean | undefined>;

export function timeoutMsOf(verb: Verb, spec: Spec): number {
  return parseDuration(spec[verb]?.timeout ?? spec.timeout ?? '5m');
}

/** `applyMethod` is that of the revision that an upgrade starts from, or that a rollback returns to. */
export function appliesOnServer(
  verb: 'install' | 'upgrade' | 'rollback',
  spec: Spec,
  applyMethod = '',
): boolean {
  if (verb === 'install') return spec.install?.serverSideApply ?? true;
  const mode = spec[verb]?.serverSideApply ?? 'auto';
  return mode === 'auto' ? applyMethod === 'ssa' : mode === 'enabled';
}

function waiting(verb: Exclude<Verb, 'test'>, spec: Spec): Flags {
  const strategy = spec.waitStrategy?.name === 'legacy' ? 'legacy' : 'watcher';
  return { wait: spec[verb]?.disableWait ? 'hookOnly' : strategy, 'no-hooks': spec[verb]?.disableHooks };
}

function applying(verb: 'install' | 'upgrade' | 'rollback', spec: Spec, onServer: boolean): Flags {
  return {
    ...waiting(verb, spec),
    'wait-for-jobs': !spec[verb]?.disableWaitForJobs,
    'server-side': String(onServer),
    'force-conflicts': onServer,
  };
}

function rendering(verb: 'install' | 'upgrade', spec: Spec): Flags {
  return {
    'disable-openapi-validation': spec[verb]?.disableOpenAPIValidation,
    'skip-schema-validation': spec[verb]?.disableSchemaValidation,
    'take-ownership': !spec[verb]?.disableTakeOwnership,
    'skip-crds': true,
    'hide-notes': true,
  };
}

function replacing(verb: 'upgrade' | 'rollback', spec: Spec, onServer: boolean): Flags {
  return {
    'cleanup-on-fail': spec[verb]?.cleanupOnFail,
    'force-replace': spec[verb]?.force && !onServer,
    'history-max': spec.maxHistory ?? 5,
  };
}

const flagsByVerb: Record<Verb, (spec: Spec, onServer: boolean) => Flags> = {
  install: (spec, onServer) => ({ ...applying('install', spec, onServer), ...rendering('install', spec) }),
  upgrade: (spec, onServer) => ({
    ...applying('upgrade', spec, onServer),
    ...rendering('upgrade', spec),
    ...replacing('upgrade', spec, onServer),
    // Given neither, and no values, Helm would keep the last ones.
    [spec.upgrade?.preserveValues ? 'reuse-values' : 'reset-values']: true,
  }),
  rollback: (spec, onServer) => ({
    ...applying('rollback', spec, onServer),
    ...replacing('rollback', spec, onServer),
  }),
  uninstall: (spec) => ({
    ...waiting('uninstall', spec),
    'keep-history': spec.uninstall?.keepHistory,
    cascade: spec.uninstall?.deletionPropagation,
  }),
  test: () => ({}),
};

/**
 * Never the tests to include: while they run, Helm stores the record with only the hooks that the filter lets
 * through, so a run that is cut short would lose those for deletion and rollback.
 */
export function skipping(tests: readonly string[]): Flags {
  // Helm reads the list as CSV.
  return { filter: tests.map((name) => `"!name=${name.replaceAll('"', '""')}"`).join(',') };
}

export function flagsFor(verb: Verb, spec: Spec, onServer: boolean, more: Flags = {}): string[] {
  const flags: Flags = {
    ...flagsByVerb[verb](spec, onServer),
    timeout: formatDuration(timeoutMsOf(verb, spec)),
    ...more,
  };
  return Object.entries(flags)
    .filter(([, value]) => value !== undefined && value !== false && value !== '')
    .map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
}
