import { once } from 'node:events';
import { parseSelector } from '../../api/selectors.ts';
import { groupBy } from '../../base/collections.ts';
import { withAbort } from '../../base/concurrency.ts';
import { describe, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, labelOf } from '../../base/objects.ts';
import { count, some } from '../../base/text.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { notFound } from '../../inspect/cluster/actions.ts';
import {
  describeGaps,
  followSnapshot,
  loadSnapshot,
  type SnapshotRequest,
} from '../../inspect/cluster/load.ts';
import { type Coverage, partyOf, type Snapshot } from '../../inspect/cluster/snapshot.ts';
import { summarize, textAt } from '../../inspect/cluster/summary.ts';
import { referencesOf } from '../../inspect/references.ts';
import type { SessionFlags } from '../flags.ts';
import { fromFlag } from '../run/settings.ts';
import { painterFor } from '../terminal.ts';
import { type Selection, selectionOf } from './kinds.ts';
import { ago, type Cell, headings, marks, paragraphs, shortRevision, table } from './layout.ts';
import { note, noteGaps, print, printJson, type Session, usage, withSession } from './session.ts';

export interface GetFlags extends SessionFlags {
  allNamespaces?: boolean;
  labelSelector?: string;
  statusSelector?: string;
  noHeader?: boolean;
  showSource?: boolean;
  watch?: boolean;
}

const OUTAGE_REMINDER_MS = 60_000;

type Column = readonly [heading: string, read: (object: KubeObject) => string];

const revision: Column = ['REVISION', (object) => shortRevision(summarize(object).revision)];
const statusText = (heading: string, ...path: string[]): Column => [
  heading,
  ({ status }) => textAt(status, ...path),
];
const statusTime = (heading: string, ...path: string[]): Column => [
  heading,
  ({ status }) => ago(textAt(status, ...path)),
];

/** What stands between the name and the state, where that isn't the revision. */
const columnsByKind: Record<string, readonly Column[]> = {
  ImageRepository: [statusTime('LAST SCAN', 'lastScanResult', 'scanTime')],
  ImagePolicy: [statusText('IMAGE', 'latestRef', 'name'), statusText('TAG', 'latestRef', 'tag')],
  ImageUpdateAutomation: [statusTime('LAST RUN', 'lastAutomationRunTime'), ['LAST COMMIT', revision[1]]],
  ImageUpdater: [statusTime('LAST CHECK', 'lastCheckedAt')],
  ...Object.fromEntries(
    ['Alert', 'Provider', 'Receiver', 'ArtifactGenerator', 'Grant', 'NamespaceGrant'].map((kind) => [
      kind,
      [],
    ]),
  ),
};

const source: Column = [
  'SOURCE',
  (object) => {
    const to = referencesOf(object).find(({ bond }) => bond === 'source')?.to;
    return to ? `${to.kind}/${to.namespace}/${to.name}` : '';
  },
];

export async function runGet(words: string[], flags: GetFlags): Promise<void> {
  const selection = selectionOf(words);
  const isInState = statusTest(flags.statusSelector);
  const isWanted = (object: KubeObject) =>
    (selection.names.length === 0 || selection.names.includes(object.metadata.name)) && isInState(object);
  fromFlag('--label-selector', () => parseSelector(flags.labelSelector ?? ''));

  await withSession(flags.watch ? { ...flags, timeout: 0 } : flags, async (session) => {
    const { allNamespaces: everywhere, labelSelector } = flags;
    const request = { types: selection.types, namespaces: [session.namespace], everywhere, labelSelector };
    if (flags.watch) return watch(session, request, isWanted, flags);
    const snapshot = await loadSnapshot(session.kube, request);
    requireRead(snapshot);
    requireFound(snapshot, selection, flags.allNamespaces ? undefined : session.namespace, flags);
    const objects = selection.types.flatMap((type) => snapshot.list(type)).filter(isWanted);
    if (flags.json)
      return printJson({ items: objects.map(summarize), forbidden: snapshot.coverage.forbidden });
    print(tables(objects, selection.types.length > 1, flags));
    noteGaps(snapshot.coverage);
    if (objects.length === 0)
      note(
        everywhere
          ? 'found nothing'
          : `found nothing in ${session.namespace}. Add -A to look in all namespaces`,
      );
    hintAtTrace(objects);
  });
}

function statusTest(selector: string | undefined): (object: KubeObject) => boolean {
  if (selector === undefined) return () => true;
  const [, type = '', not, status = ''] = /^([a-z]+)(!?)=(true|false|unknown)$/i.exec(selector) ?? [];
  if (!type) throw usage(`${JSON.stringify(selector)} is not a status selector`, 'Write it like ready=false');
  const statusOf = (object: KubeObject) =>
    isSameWord(type, 'Ready')
      ? summarize(object).ready
      : textAt(
          [valueAt(object, 'status', 'conditions')].flat().find((it) => isSameWord(textAt(it, 'type'), type)),
          'status',
        );
  return (object) => isSameWord(statusOf(object), status) === !not;
}

function isSameWord(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** An empty answer must not stand for one that could not be had. */
function requireRead({ coverage }: Snapshot): void {
  const { read, forbidden, uninstalled = new Set() } = coverage;
  if (read.some(({ kind }) => !uninstalled.has(kind))) return;
  if (forbidden.length > 0) throw refusal(coverage);
  throw new Failure('NotFound', `the cluster doesn't serve ${some([...uninstalled].sort(), 4)}`, {
    fix: 'Check --context, and that the CRDs are installed and up to date',
  });
}

function refusal(coverage: Coverage, prefix = ''): Failure {
  return new Failure('Forbidden', prefix + describeGaps(coverage).join('; '), {
    fix: 'Name a namespace of yours with -n',
  });
}

function requireFound(
  { coverage, objects }: Snapshot,
  { types, names }: Selection,
  namespace: string | undefined,
  flags: GetFlags,
): void {
  const missing = names.find((name) => !objects.some(({ metadata }) => metadata.name === name));
  if (missing === undefined || flags.labelSelector) return;
  if (coverage.forbidden.length > 0) throw refusal(coverage, `found no ${JSON.stringify(missing)}, but `);
  const [type, ...others] = types;
  if (type && others.length === 0) throw notFound({ kind: type.kind, namespace, name: missing });
  throw new Failure(
    'NotFound',
    `nothing is named ${JSON.stringify(missing)}${namespace ? ` in ${namespace}` : ''}`,
    { fix: 'Check the name and the namespace' },
  );
}

function tables(objects: readonly KubeObject[], withKind: boolean, flags: GetFlags): string[] {
  const paint = painterFor(process.stdout);
  const blocks = [...groupBy(objects, ({ kind }) => kind)].map(([kind, group]) => {
    const columns = [...(flags.showSource ? [source] : []), ...(columnsByKind[kind] ?? [revision])];
    const names = [
      ...(flags.allNamespaces ? ['NAMESPACE'] : []),
      'NAME',
      ...columns.map(([heading]) => heading),
    ];
    const rows = group.map((object): Cell[] => {
      const { namespace, name, ready, state, suspended, message } = summarize(object);
      return [
        ...(flags.allNamespaces ? [namespace || '-'] : []),
        withKind ? `${kind.toLowerCase()}/${name}` : name,
        ...columns.map(([, read]) => read(object) || '-'),
        suspended ? { text: 'True', style: marks.suspended.style } : 'False',
        { text: ready, style: marks[state].style },
        shortRevision(message),
      ];
    });
    const header = flags.noHeader ? [] : [headings(...names, 'SUSPENDED', 'READY', 'MESSAGE')];
    return table([...header, ...rows], paint, process.stdout.columns || Infinity);
  });
  return paragraphs(blocks);
}

function hintAtTrace(objects: readonly KubeObject[]): void {
  const failed = objects.map(summarize).filter(({ state }) => state === 'failed');
  const [first] = failed;
  if (!first || !process.stdout.isTTY) return;
  const command = `fairlead trace ${first.kind.toLowerCase()}/${first.name}${first.namespace && ` -n ${first.namespace}`}`;
  note(`${count(failed.length, 'object is', 'objects are')} failing. For the cause and the fix: ${command}`);
}

/** Prints what there is, then a row for each change that shows, until Ctrl-C or a refusal. */
async function watch(
  { kube }: Session,
  request: SnapshotRequest,
  isWanted: (object: KubeObject) => boolean,
  flags: GetFlags,
): Promise<void> {
  const withKind = (request.types?.length ?? 0) > 1;
  const show = (objects: readonly KubeObject[], noHeader: boolean | undefined) => {
    if (flags.json) for (const object of objects) printJson(summarize(object), 0);
    else print(tables(objects, withKind, { ...flags, noHeader }));
  };
  const viewOf = (object: KubeObject | undefined) =>
    object && JSON.stringify([summarize(object), isWanted(object)]);
  const onChange = (before: KubeObject | undefined, after: KubeObject | undefined) => {
    // The change that takes an object out of the selection is shown too, or its last row would stay wrong.
    if (![before, after].some((object) => object && isWanted(object))) return;
    if (after && viewOf(after) !== viewOf(before)) show([after], true);
    if (after || !before) return;
    if (flags.json) printJson({ ...summarize(before), deleted: true }, 0);
    else note(`${labelOf(partyOf(before))} was deleted`);
  };

  await withAbort(kube.signal, async (signal, abort) => {
    let failure: unknown;
    let notedAt = -Infinity;
    const stop = () => abort(new Error('the watch has ended'));
    const onOutage = (error: unknown) => {
      if (hasStatus(error, 401, 403)) {
        failure = error;
        stop();
      } else if (performance.now() - notedAt > OUTAGE_REMINDER_MS) {
        notedAt = performance.now();
        note(`changes may be late, as the watch has to be tried again: ${describe(error)}`);
      }
    };
    // A reader such as `head` has left.
    process.stdout.once('error', stop);
    const current = await followSnapshot(kube.withSignal(signal), request, onChange, onOutage).catch(
      (error: unknown) => Promise.reject(failure ?? error),
    );
    const snapshot = current();
    requireRead(snapshot);
    noteGaps(snapshot.coverage);
    show(snapshot.objects.filter(isWanted), flags.noHeader);
    if (!signal.aborted) await once(signal, 'abort');
    if (failure) throw failure;
  });
}
