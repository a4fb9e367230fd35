/** Whether what declares an Application would undo a write to its spec. */

import { FIELD_MANAGER } from '../../../api/application.ts';
import { groupBy } from '../../../base/collections.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { formatRef } from '../../../base/objects.ts';
import { revertAdvice } from '../../../engine/argocd/revert-advice.ts';
import type { Owner } from '../../../engine/argocd/undoer.ts';
import { nameMatcher } from '../../../engine/artifacts/glob.ts';
import { overrideLists } from '../../../engine/images/fields/manifest-targets.ts';
import { overrideFileNamesOf } from '../../../engine/render/argocd/resolve-source.ts';
import { jsonNodeAt } from '../../../engine/yaml-edit/json-path.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import type { ArgoObject } from './argo-object.ts';
import { applicationSetOf } from './declarations.ts';
import type { FollowedApplication } from './followed.ts';
import { isInGit, type Placed } from './place.ts';

type SpecLayout = keyof typeof overrideLists;

export function checkReverts(
  followed: FollowedApplication,
  placed: readonly Placed[],
  argo: ArgoCheckout,
): void {
  const { declared, app, claim } = followed;
  const owner = declared.origin.parent ?? declared.origin.kustomization;
  const inSpec = placed.filter((one) => !isInGit(one));
  for (const [source, all] of groupBy(inSpec, (one) => one.source)) {
    const undoing = owner && undoingOf(declared, all[0], argo);
    if (!undoing) continue;
    const fix = revertAdvice({
      app,
      owner: owner.id as Owner,
      source,
      layout: all[0].layout as SpecLayout,
      fields: all.map(({ field }) => field),
      overrideFile: overrideFileNamesOf(app, argo.argoNamespace)[1],
      updater: claim && !claim.useAnnotations ? claim.updater : undefined,
    });
    const when = undoing === 'at once' ? '' : ' at its next sync';
    const message = `the write-back method argocd sets ${formatFieldPath(listOf(all[0]))}, and ${formatRef(owner.id)} would change it back${when}`;
    followed.report(undefined, undoing === 'at once' ? 'error' : 'warning', {
      reason: 'Reverted',
      message,
      fix,
    });
  }
}

function listOf({ source, layout }: Placed) {
  return [...source.at, ...overrideLists[layout as SpecLayout]];
}

function undoingOf(
  declared: ArgoObject,
  placed: Placed,
  argo: ArgoCheckout,
): 'at once' | 'on sync' | undefined {
  const { object, origin } = declared;
  if (ignoringParentOf(declared, placed)) return undefined;
  if (applicationSetOf(declared)) return 'at once';
  // An apply leaves alone a list that the manifest doesn't have, but `sources` is one list.
  const isDeclared = placed.source.at.includes('sources') || jsonNodeAt(object, listOf(placed)) !== undefined;
  if (origin.kustomization) {
    const isLeftAlone =
      /^(?:IfNotPresent|Ignore)$/i.test(
        textAt(object, 'metadata', 'annotations', 'kustomize.toolkit.fluxcd.io/ssa'),
      ) || listAt(origin.kustomization.object, 'spec', 'ignore').length > 0;
    return isDeclared && !isLeftAlone ? 'at once' : undefined;
  }
  if (!origin.parent || argo.hasGlobalIgnoreRules) return undefined;
  const policy = valueAt(origin.parent.object, 'spec', 'syncPolicy');
  if (!isDeclared) return syncOptionsOf(declared).includes('Replace=true') ? 'on sync' : undefined;
  const heals =
    valueAt(policy, 'automated', 'selfHeal') === true && valueAt(policy, 'automated', 'enabled') !== false;
  return heals && !isIgnoredInDiff(declared, placed) ? 'at once' : 'on sync';
}

/** The parent or ApplicationSet, if it leaves this place as it is in the cluster. */
export function ignoringParentOf(declared: ArgoObject, placed: Placed): ArgoObject | undefined {
  const { parent } = declared.origin;
  if (!applicationSetOf(declared))
    return isIgnoredInDiff(declared, placed) &&
      syncOptionsOf(declared).includes('RespectIgnoreDifferences=true')
      ? parent
      : undefined;
  const spec = parent?.object.spec;
  const neverUpdates = /^create-(?:only|delete)$/.test(textAt(spec, 'syncPolicy', 'applicationsSync'));
  const rules = listAt(spec, 'ignoreApplicationDifferences');
  return neverUpdates || rules.some((rule) => covers(rule, declared, placed)) ? parent : undefined;
}

function isIgnoredInDiff(declared: ArgoObject, placed: Placed): boolean {
  return listAt(declared.origin.parent?.object, 'spec', 'ignoreDifferences').some(
    (rule) =>
      nameMatcher(textAt(rule, 'group'))('argoproj.io') &&
      nameMatcher(textAt(rule, 'kind'))('Application') &&
      covers(rule, declared, placed),
  );
}

/** No jq runs here, so an expression that names the spec's sources is taken to be right. */
function covers(rule: unknown, { id }: ArgoObject, placed: Placed): boolean {
  const pointer = `/${listOf(placed).join('/')}/`;
  const overlaps = (other: unknown) => pointer.startsWith(`${other}/`) || `${other}/`.startsWith(pointer);
  return (
    (['name', 'namespace'] as const).every((key) => ['', id[key]].includes(textAt(rule, key))) &&
    (listAt(rule, 'jsonPointers').some(overlaps) ||
      listAt(rule, 'jqPathExpressions').some((expression) => /source/.test(String(expression))) ||
      listAt(rule, 'managedFieldsManagers').includes(FIELD_MANAGER))
  );
}

/** Those of the parent, and those that the Application's own annotation adds. */
function syncOptionsOf({ object, origin }: ArgoObject): unknown[] {
  const own = textAt(object, 'metadata', 'annotations', 'argocd.argoproj.io/sync-options').split(/\s*,\s*/);
  return [...listAt(origin.parent?.object, 'spec', 'syncPolicy', 'syncOptions'), ...own];
}
