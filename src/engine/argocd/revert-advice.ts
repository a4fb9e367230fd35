/**
 * How to make a write to an Application's spec last. Argo CD can ignore a part of a list when it compares, but it
 * applies lists whole. So a rule that ignores a difference is safe only for a list that holds nothing else, and
 * never for `sources`: it would hold back the owner's other changes, or drop the image with each of them.
 */
import { posix } from 'node:path';
import { ANNOTATION_PREFIX } from '../../api/application-annotations.ts';
import { listAt, textAt } from '../../base/json.ts';
import { keyOf, type ObjectName } from '../../base/objects.ts';
import { splitImage } from '../../clients/oci/name.ts';
import { type ManifestTarget, overrideLists } from '../images/fields/manifest-targets.ts';
import { jsonReaderOf } from '../yaml-edit/json-path.ts';
import type { ArgoApp, ArgoSource } from './application.ts';
import type { Owner } from './undoer.ts';

export interface RevertFacts {
  /** As its owner declares it. */
  app: Pick<ArgoApp, 'name' | 'namespace' | 'sources'>;
  owner: Owner | undefined;
  source: ArgoSource;
  layout: keyof typeof overrideLists;
  /** Those of all the images that are written to this source. */
  fields: readonly ManifestTarget[];
  /** The name of the Application's own `.argocd-source` file. */
  overrideFile: string;
  /** The ImageUpdater that has the write-back settings. Undefined if the annotations have them. */
  updater?: ObjectName | undefined;
}

/** Where there are two ways, the first freezes no list. */
export function revertAdvice(facts: RevertFacts): string {
  const { owner, source, layout } = facts;
  const entries = entriesOf(facts);
  const { foreign } = entries;
  const isOneOfSources = source.at[1] === 'sources';
  if (!owner) return writeToGit(facts, entries);
  if (owner.kind === 'ApplicationSet') {
    if (isOneOfSources || (foreign.length > 0 && layout !== 'Helm')) return writeToGit(facts, entries);
    const rule = `add ${JSON.stringify(setRule(facts, entries))} to spec.ignoreApplicationDifferences`;
    const move = foreign.length > 0 ? `, and in its template ${moveToValues(source, foreign)}` : '';
    return `In the ApplicationSet, ${rule}${move}`;
  }
  // Any other owner leaves alone a list that it doesn't declare.
  const undeclare = removeList(facts, entries);
  const either = (...ways: Array<string | undefined>) => ways.filter(Boolean).join('. Or: ');
  if (isOneOfSources) {
    const isCopied = layout === 'Kustomize' && foreign.length > 0;
    const first = isCopied ? `${undeclare}. Then write to Git: ${settingsText(facts)}` : undefined;
    return either(first, writeToGit(facts, entries));
  }
  if (owner.kind === 'Application' && foreign.length === 0) return either(undeclare, ignoreInParent(facts));
  return layout === 'Helm' && undeclare ? undeclare : either(undeclare, writeToGit(facts, entries));
}

/** Undefined if the manifest has no such list, or its entries have no other place. */
function removeList({ source, layout }: RevertFacts, { declared }: Entries): string | undefined {
  if (declared.length === 0 || layout === 'Plugin') return undefined;
  if (layout === 'Helm')
    return `In this Application's manifest, ${moveToValues(source, declared)}, and remove helm.parameters`;
  return [
    `If no other Application builds ${source.path || '.'},`,
    'copy kustomize.images to the images of its kustomization,',
    "and then remove kustomize.images from this Application's manifest",
  ].join(' ');
}

function ignoreInParent(facts: RevertFacts): string {
  return [
    `In the parent, add ${JSON.stringify(parentRule(facts))} to spec.ignoreDifferences,`,
    'and RespectIgnoreDifferences=true to spec.syncPolicy.syncOptions.',
    `The parent then leaves ${overrideLists[facts.layout].join('.')} alone, so put nothing else in that list`,
  ].join(' ');
}

type Entries = ReturnType<typeof entriesOf>;

/** The names of the list's entries: those that Fairlead writes, those that the owner declares, and only the owner's. */
function entriesOf({ source, layout, fields }: RevertFacts) {
  const nameOf = (entry: unknown) =>
    typeof entry === 'string' ? splitImage(entry.split('=')[0] ?? '').name : textAt(entry, 'name');
  const list = overrideLists[layout];
  // Any version that the source lacks shows which entries a write sets.
  const assignments = fields.flatMap((field) => field.assign(jsonReaderOf(source), { tag: '-' }));
  const names = assignments.map(({ path, value }) => {
    const step = path[list.length];
    return typeof step === 'object' ? step.value : nameOf(value);
  });
  const written = [...new Set(names)];
  const declared = listAt(source, ...list).map(nameOf);
  return { written, declared, foreign: declared.filter((name) => !written.includes(name)) };
}

/** Without its list, the block that Fairlead added is empty, which still differs from a missing one. */
function emptyBlock({ source, layout }: RevertFacts): string {
  return `.${[...source.at, overrideLists[layout][0]].join('.')} | select(. == {})`;
}

function parentRule(facts: RevertFacts) {
  const { app, source, layout } = facts;
  return {
    group: 'argoproj.io',
    kind: 'Application',
    namespace: app.namespace,
    name: app.name,
    jsonPointers: [`/${[...source.at, ...overrideLists[layout]].join('/')}`],
    jqPathExpressions: [emptyBlock(facts)],
  };
}

/** An ApplicationSet patches only what differs, so here entries that are added to the template still arrive. */
function setRule(facts: RevertFacts, { written }: Entries) {
  const { app, source, layout } = facts;
  const list = `.${[...source.at, ...overrideLists[layout]].join('.')}`;
  const tests =
    layout === 'Kustomize'
      ? written.flatMap((name) => [...':=@'].map((sign) => `startswith(${JSON.stringify(name + sign)})`))
      : written.map((name) => `.name == ${JSON.stringify(name)}`);
  return {
    name: app.name,
    jqPathExpressions: [
      `${list}[]? | select(${tests.join(' or ')})`,
      `${list} | select(. == [])`,
      emptyBlock(facts),
    ],
  };
}

function moveToValues({ helm }: ArgoSource, names: readonly string[]): string {
  // Argo CD ignores `values` once there is a `valuesObject`.
  const values = helm?.values && !helm.valuesObject ? 'values' : 'valuesObject';
  return `move the Helm parameters ${JSON.stringify(names)} to helm.${values}`;
}

function writeToGit(facts: RevertFacts, { declared, foreign }: Entries): string {
  const { source, layout, overrideFile } = facts;
  if (source.chart)
    return writeToValueFile(
      facts,
      declared.filter((name) => !foreign.includes(name)),
    );
  const method = `Write to Git: ${settingsText(facts)}`;
  if (foreign.length === 0) return method;
  // The list in the override file replaces the one in the spec.
  if (layout === 'Helm')
    return `${method}, and in the Application's manifest ${moveToValues(source, foreign)}`;
  const file = posix.join(source.path ?? '', overrideFile);
  return `${method}. Fairlead copies ${overrideLists[layout].join('.')} to ${file}, so from then on change ${JSON.stringify(foreign)} there`;
}

/** A chart from a Helm repository reads no override file. */
function writeToValueFile(facts: RevertFacts, pinned: readonly string[]): string {
  const { app, source } = facts;
  const file = (source.helm?.valueFiles ?? [])
    .map((entry) => /^\$([^/]+)(\/[^*?[$]+)$/.exec(entry) ?? [])
    .findLast(([, ref]) => ref && app.sources.some((one) => one.ref === ref))?.[2];
  const steps = [
    !file && 'give the chart a value file from a Git source with a ref',
    settingsText(facts, `helmvalues:${file ?? '/<file>'}`),
    pinned.length > 0 && `move the Helm parameters ${JSON.stringify(pinned)} to that file`,
  ];
  return `Write to Git: ${steps.filter(Boolean).join(', and ')}`;
}

function settingsText({ updater }: RevertFacts, writeBackTarget?: string): string {
  if (updater) {
    const config = { method: 'git', gitConfig: writeBackTarget && { writeBackTarget } };
    return `in the ImageUpdater ${keyOf(updater)}, give this Application's entry the writeBackConfig ${JSON.stringify(config)}`;
  }
  const annotations = {
    [`${ANNOTATION_PREFIX}write-back-method`]: 'git',
    [`${ANNOTATION_PREFIX}write-back-target`]: writeBackTarget,
  };
  return `add the annotations ${JSON.stringify(annotations)} to this Application's manifest`;
}
