import { once } from 'node:events';
import { parseSelector } from '../../api/selectors.ts';
import { groupBy } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { count } from '../../base/text.ts';
import { notFound } from '../../inspect/actions.ts';
import { describeGaps, followSnapshot, loadSnapshot, type SnapshotRequest } from '../../inspect/load.ts';
import { referencesOf } from '../../inspect/references.ts';
import type { Snapshot } from '../../inspect/snapshot.ts';
import { summarize, textAt } from '../../inspect/summary.ts';
import { storedCondition } from '../../runtime/status.ts';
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
  const hasStatus = statusTest(flags.statusSelector);
  const isWanted = (object: KubeObject) =>
    (selection.names.length === 0 || selection.names.includes(object.metadata.name)) && hasStatus(object);
  fromFlag('--label-selector', () => parseSelector(flags.labelSelector ?? ''));

  await withSession(flags.watch ? { ...flags, timeout: 0 } : flags, async (session) => {
    const { allNamespaces: everywhere, labelSelector } = flags;
    const request = { types: selection.types, namespaces: [session.namespace], everywhere, labelSelector };
    if (flags.watch) return watch(session, request, isWanted, flags);
    const snapshot = await loadSnapshot(session.kube, request);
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
  const name = type.charAt(0).toUpperCase() + type.slice(1);
  const statusOf = (object: KubeObject) =>
    name === 'Ready' ? summarize(object).ready : storedCondition(object, name)?.status;
  return (object) => (statusOf(object)?.toLowerCase() === status.toLowerCase()) === !not;
}

function requireFound(
  { coverage, objects }: Snapshot,
  { types, names }: Selection,
  namespace: string | undefined,
  flags: GetFlags,
): void {
  if (coverage.read.length === 0)
    throw new Failure('Forbidden', describeGaps(coverage).join('; '), {
      fix: 'Name a namespace of yours with -n',
    });
  const missing = names.find((name) => !objects.some(({ metadata }) => metadata.name === name));
  if (missing === undefined || flags.labelSelector) return;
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

/** Prints what there is, then a row for each change that shows, until Ctrl-C. */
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
  const viewOf = (object: KubeObject | undefined) => object && JSON.stringify(summarize(object));
  const current = await followSnapshot(kube, request, (before, after) => {
    if (after && isWanted(after) && viewOf(after) !== viewOf(before)) show([after], true);
    if (before && !after && isWanted(before)) note(`${before.kind}/${before.metadata.name} was deleted`);
  });
  const { coverage, objects } = current();
  requireFound(current(), { types: [], names: [] }, undefined, flags);
  noteGaps(coverage);
  show(objects.filter(isWanted), flags.noHeader);
  if (!kube.signal.aborted) await once(kube.signal, 'abort');
}
