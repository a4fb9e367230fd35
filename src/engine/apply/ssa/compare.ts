import type { IgnoreRule } from '../../../api/owner-fields.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { type KubeObject, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus } from '../../../clients/kube/errors.ts';
import { type ApplyConventions, hasBehaviour } from '../conventions.ts';
import { settableValues } from './digests.ts';
import { dryRunFailure, forceAdvice, isImmutableError, withDryRunErrors } from './errors.ts';
import { cleanUpPatch, versionPatch } from './field-managers.ts';
import { ignoredPaths, preserveIgnoredFields } from './ignore.ts';
import { withAssignedFields } from './normalize/assigned-fields.ts';
import { checkReplacement, isValidAsNew } from './replacement-check.ts';
import { outdatedStrategy, withStrategyOf } from './update-strategy.ts';

const INVALID_UPDATE_FIX =
  'The manifest is valid, but not as a change to the live object. Undo the change, correct that field on the live object';

export interface CompareOptions {
  kube: KubeClient;
  conventions: ApplyConventions;
  ignore?: readonly IgnoreRule[] | undefined;
  force?: boolean | undefined;
}

/** What applying would do. `send` is the object to apply, and `merged` what the server would store. */
export type ApplyComparison =
  | { action: 'skipped'; live: KubeObject | undefined }
  | { action: 'created'; live?: undefined; send: KubeObject; merged: KubeObject }
  | {
      action: 'unchanged' | 'configured';
      live: KubeObject;
      send: KubeObject;
      merged: KubeObject;
      /** Only `managedFields` are known to change. If `blocking`, the server compares nothing until they have. */
      migration?: 'only' | 'blocking';
    }
  | { action: 'recreated'; live: KubeObject; send: KubeObject };

export function migrationOf(comparison: ApplyComparison) {
  return comparison.action === 'configured' ? comparison.migration : undefined;
}

export function isSkipped(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): boolean {
  const { conventions, ignore = [] } = options;
  if (hasBehaviour('skip', conventions, desired)) return true;
  if (!live) return false;
  const isWhollyIgnored = ignoredPaths(desired, ignore).some((path) => path.length === 0);
  return (
    isWhollyIgnored ||
    hasBehaviour('skip', conventions, live) ||
    hasBehaviour('ifNotPresent', conventions, desired)
  );
}

/** Compares a prepared object with its live one by a dry run, which changes nothing. */
export async function compareWithLive(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): Promise<ApplyComparison> {
  if (isSkipped(desired, live, options)) return { action: 'skipped', live };
  return withDryRunErrors(refOf(desired), () => dryRun(desired, live, options), desired);
}

async function dryRun(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): Promise<ApplyComparison> {
  const { conventions, ignore = [] } = options;
  if (!live) return { action: 'created', send: desired, merged: await tryApply(desired, options) };
  const paths = ignoredPaths(desired, ignore);
  const preserved = preserveIgnoredFields(desired, live, paths, conventions.fieldManager);
  const send = withAssignedFields(preserved, live, conventions);
  const migrates = versionPatch(desired, live, conventions) !== undefined;
  try {
    const merged = await tryUpdate(send, live, options);
    const isSame =
      contentOf(live, desired) === contentOf(merged, desired) && !cleanUpPatch(desired, live, conventions);
    if (isSame && migrates) return { action: 'configured', live, send, merged, migration: 'only' };
    return { action: isSame ? 'unchanged' : 'configured', live, send, merged };
  } catch (error) {
    if (migrates && hasStatus(error, 500))
      return { action: 'configured', live, send, merged: live, migration: 'blocking' };
    return recreation(desired, live, error, options);
  }
}

async function tryApply(object: KubeObject, { kube, conventions }: CompareOptions): Promise<KubeObject> {
  const { fieldManager } = conventions;
  return (await kube.apply(object, { fieldManager, force: true, dryRun: true })).object;
}

/** A dry run can't take over a field first, as `updateObject` does, so it keeps the live strategy. */
async function tryUpdate(send: KubeObject, live: KubeObject, options: CompareOptions): Promise<KubeObject> {
  const strategy = outdatedStrategy(send, live);
  if (!strategy) return tryApply(send, options);
  return withStrategyOf(send, strategy, await tryApply(withStrategyOf(live, strategy, send), options));
}

/** Throws unless only the live object's state made the update invalid, and `force` allows recreating it. */
async function recreation(
  desired: KubeObject,
  live: KubeObject,
  refusal: unknown,
  { kube, conventions, force }: CompareOptions,
): Promise<ApplyComparison> {
  const isImmutable = isImmutableError(refusal);
  if (!isImmutable && !hasStatus(refusal, 422)) throw refusal;
  if (force || hasBehaviour('force', conventions, desired, live)) {
    await checkReplacement(desired, live, kube, conventions.fieldManager);
    return { action: 'recreated', live, send: desired };
  }
  if (isImmutable || !(await isValidAsNew(desired, live, kube, conventions.fieldManager))) throw refusal;
  throw dryRunFailure(refOf(desired), refusal, desired, `${INVALID_UPDATE_FIX}, or ${forceAdvice(desired)}`);
}

function contentOf(object: KubeObject, desired: KubeObject): string {
  return canonicalJson([settableValues(object), 'status' in desired && object.status]);
}
