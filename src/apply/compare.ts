import type { IgnoreRule } from '../api/applier.ts';
import { canonicalJson } from '../base/digest.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import type { KubeClient } from '../kube/client.ts';
import { asksTo, type Conventions } from './conventions.ts';
import { about, isImmutableError } from './errors.ts';
import { cleanUpPatch } from './field-managers.ts';
import { ignoredPaths, sparing } from './ignore.ts';
import { checkSuccessor } from './successor.ts';

export interface CompareOptions {
  kube: KubeClient;
  conventions: Conventions;
  ignore?: readonly IgnoreRule[] | undefined;
  force?: boolean | undefined;
}

/** What applying would do. `send` is the object to apply, and `merged` what the server would store. */
export type Comparison =
  | { action: 'skipped'; live: KubeObject | undefined }
  | { action: 'created'; live?: undefined; send: KubeObject; merged: KubeObject }
  | { action: 'unchanged' | 'configured'; live: KubeObject; send: KubeObject; merged: KubeObject }
  | { action: 'recreated'; live: KubeObject; send: KubeObject };

export function isSkipped(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): boolean {
  const { conventions, ignore = [] } = options;
  if (asksTo('skip', conventions, desired)) return true;
  if (!live) return false;
  const isWhollyIgnored = ignoredPaths(desired, ignore).some((path) => path.length === 0);
  return isWhollyIgnored || asksTo('skip', conventions, live) || asksTo('ifNotPresent', conventions, desired);
}

/** Compares a prepared object with its live one by a dry run, which changes nothing. */
export async function compare(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): Promise<Comparison> {
  if (isSkipped(desired, live, options)) return { action: 'skipped', live };
  return about(refOf(desired), () => dryRun(desired, live, options), desired);
}

async function dryRun(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: CompareOptions,
): Promise<Comparison> {
  const { kube, conventions, ignore = [], force } = options;
  const { fieldManager } = conventions;
  const send = live ? sparing(desired, live, ignoredPaths(desired, ignore), fieldManager) : desired;
  try {
    const { object: merged } = await kube.apply(send, { fieldManager, force: true, dryRun: true });
    if (!live) return { action: 'created', send, merged };
    const isSame =
      contentOf(live, desired) === contentOf(merged, desired) && !cleanUpPatch(desired, live, conventions);
    return { action: isSame ? 'unchanged' : 'configured', live, send, merged };
  } catch (error) {
    if (!live || !isImmutableError(error) || !(force || asksTo('force', conventions, desired, live)))
      throw error;
    await checkSuccessor(desired, live, kube, fieldManager);
    return { action: 'recreated', live, send: desired };
  }
}

function contentOf({ metadata, status, ...rest }: KubeObject, desired: KubeObject): string {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return canonicalJson([
    labels,
    annotations,
    finalizers,
    ownerReferences,
    rest,
    'status' in desired && status,
  ]);
}
