import { parseSelector } from '../../api/selectors.ts';
import { groupBy } from '../../base/collections.ts';
import { withAbort } from '../../base/concurrency.ts';
import { describeError, Failure, usageError } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import { pluralize, shortList } from '../../base/text.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { notFound } from '../../inspect/cluster/actions.ts';
import { watchRunningFlux } from '../../inspect/cluster/flux-watch.ts';
import { loadSnapshot, type SnapshotRequest, watchSnapshot } from '../../inspect/cluster/load.ts';
import { findRunningFlux, standbyMessages } from '../../inspect/cluster/running-flux.ts';
import { type ClusterSnapshot, objectIdOf } from '../../inspect/cluster/snapshot.ts';
import { summarize } from '../../inspect/cluster/summary.ts';
import { knownReferencesOf } from '../../inspect/references.ts';
import type { SessionFlags } from '../flags.ts';
import { parseFlag } from '../run/settings.ts';
import { printJson, printLines, printNote } from '../terminal.ts';
import { ago, type Cell, formatTable, headings, paragraphs, shortRevision, stateIcons } from './format.ts';
import { type KindSelection, parseSelection } from './kind-arguments.ts';
import { type ClusterSession, listForbidden, printCoverageGaps, withSession } from './session.ts';

export interface GetFlags extends SessionFlags {
  allNamespaces?: boolean;
  labelSelector?: string;
  statusSelector?: string;
  noHeader?: boolean;
  showSource?: boolean;
  watch?: boolean;
}

const OUTAGE_REMINDER_MS = 60_000;

type TableColumn = readonly [heading: string, read: (object: KubeObject) => string];

const revision: TableColumn = ['REVISION', (object) => shortRevision(summarize(object).revision)];
const statusText = (heading: string, ...path: string[]): TableColumn => [
  heading,
  ({ status }) => textAt(status, ...path),
];
const statusTime = (heading: string, ...path: string[]): TableColumn => [
  heading,
  ({ status }) => ago(textAt(status, ...path)),
];

/** The columns between NAME and SUSPENDED, for the kinds that don't show REVISION. */
const columnsByKind: Record<string, readonly TableColumn[]> = {
  ImageRepository: [statusTime('LAST SCAN', 'lastScanResult', 'scanTime')],
  ImagePolicy: [statusText('IMAGE', 'latestRef', 'name'), statusText('TAG', 'latestRef', 'tag')],
  ImageUpdateAutomation: [statusTime('LAST RUN', 'lastAutomationRunTime'), ['LAST COMMIT', revision[1]]],
  ImageUpdater: [statusTime('LAST CHECK', 'lastCheckedAt')],
};
const kindsWithoutRevision = [
  'Alert',
  'Provider',
  'Receiver',
  'ArtifactGenerator',
  'Grant',
  'NamespaceGrant',
];

const source: TableColumn = [
  'SOURCE',
  (object) => {
    const to = knownReferencesOf(object).find(({ type }) => type === 'source')?.to;
    return to ? formatRef(to) : '';
  },
];

export async function runGet(words: string[], flags: GetFlags): Promise<void> {
  const selection = parseSelection(words);
  const isInState = statusFilter(flags.statusSelector);
  const isWanted = (object: KubeObject) =>
    (selection.names.length === 0 || selection.names.includes(object.metadata.name)) && isInState(object);
  parseFlag('--label-selector', () => parseSelector(flags.labelSelector ?? ''));

  await withSession(flags.watch ? { ...flags, timeout: 0 } : flags, async (session) => {
    const { allNamespaces: everywhere, labelSelector } = flags;
    const request = { types: selection.types, namespaces: [session.namespace], everywhere, labelSelector };
    if (flags.watch) return watch(session, request, isWanted, flags);
    const snapshot = await loadSnapshot(session.kube, request);
    requireListed(snapshot);
    requireFound(snapshot, selection, flags.allNamespaces ? undefined : session.namespace, flags);
    const objects = selection.types.flatMap((type) => snapshot.list(type)).filter(isWanted);
    const { controllers } = await findRunningFlux(session.kube, [session.namespace]);
    const standby = standbyMessages(controllers, objects);
    if (flags.json)
      return printJson({ items: objects.map(summarize), forbidden: snapshot.coverage.forbidden, standby });
    printLines(tables(objects, selection.types.length > 1, flags));
    printCoverageGaps(snapshot.coverage);
    printNote(...standby);
    const where = everywhere ? '' : ` in ${session.namespace}. Add -A to look in all namespaces`;
    if (objects.length === 0) printNote(`found nothing${where}`);
    hintAtTrace(objects);
  });
}

function statusFilter(selector: string | undefined): (object: KubeObject) => boolean {
  if (selector === undefined) return () => true;
  const [, type = '', not, status = ''] = /^([a-z]+)(!?)=(true|false|unknown)$/i.exec(selector) ?? [];
  if (!type)
    throw usageError(`${JSON.stringify(selector)} is not a status selector`, 'Write it like ready=false');
  const statusOf = (object: KubeObject) => {
    if (equalsIgnoreCase(type, 'Ready')) return summarize(object).ready;
    const conditions = listAt(object, 'status', 'conditions');
    const condition = conditions.find((it) => equalsIgnoreCase(textAt(it, 'type'), type));
    return textAt(condition, 'status');
  };
  return (object) => equalsIgnoreCase(statusOf(object), status) === !not;
}

function equalsIgnoreCase(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Throws if nothing could be listed, so that an error doesn't look like an empty result. */
function requireListed({ coverage }: ClusterSnapshot): void {
  const { read, forbidden, uninstalled = new Set() } = coverage;
  if (read.some(({ kind }) => !uninstalled.has(kind))) return;
  if (forbidden.length > 0) throw listForbidden(coverage);
  throw new Failure('NotFound', `the cluster doesn't serve ${shortList([...uninstalled].sort(), 4)}`, {
    fix: 'Check --context, and that the CRDs are installed and up to date',
  });
}

function requireFound(
  { coverage, objects }: ClusterSnapshot,
  { types, names }: KindSelection,
  namespace: string | undefined,
  flags: GetFlags,
): void {
  const missing = names.find((name) => !objects.some(({ metadata }) => metadata.name === name));
  if (missing === undefined || flags.labelSelector) return;
  if (coverage.forbidden.length > 0)
    throw listForbidden(coverage, `found no ${JSON.stringify(missing)}, but `);
  const [type, ...others] = types;
  if (type && others.length === 0) throw notFound({ kind: type.kind, namespace, name: missing });
  const message = `nothing is named ${JSON.stringify(missing)}${namespace ? ` in ${namespace}` : ''}`;
  throw new Failure('NotFound', message, { fix: 'Check the name and the namespace' });
}

function tables(objects: readonly KubeObject[], withKind: boolean, flags: GetFlags): string[] {
  const blocks = [...groupBy(objects, ({ kind }) => kind)].map(([kind, group]) => {
    const own = columnsByKind[kind] ?? (kindsWithoutRevision.includes(kind) ? [] : [revision]);
    const columns = flags.showSource ? [source, ...own] : own;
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
        suspended ? { text: 'True', style: stateIcons.suspended.style } : 'False',
        { text: ready, style: stateIcons[state].style },
        shortRevision(message),
      ];
    });
    const header = flags.noHeader ? [] : [headings(...names, 'SUSPENDED', 'READY', 'MESSAGE')];
    return formatTable([...header, ...rows], process.stdout.columns || Infinity);
  });
  return paragraphs(blocks);
}

function hintAtTrace(objects: readonly KubeObject[]): void {
  const failed = objects.map(summarize).filter(({ state }) => state === 'failed');
  const [first] = failed;
  if (!first || !process.stdout.isTTY) return;
  const command = `fairlead trace ${first.kind.toLowerCase()}/${first.name}${first.namespace && ` -n ${first.namespace}`}`;
  printNote(
    `${pluralize(failed.length, 'object is', 'objects are')} failing. For the cause and the fix: ${command}`,
  );
}

/** Prints the current objects, then a row per visible change, until Ctrl-C or a 401 or 403. */
async function watch(
  { kube }: ClusterSession,
  request: SnapshotRequest,
  isWanted: (object: KubeObject) => boolean,
  flags: GetFlags,
): Promise<void> {
  const withKind = (request.types?.length ?? 0) > 1;
  const show = (objects: readonly KubeObject[], noHeader: boolean | undefined) => {
    if (flags.json) for (const object of objects) printJson(summarize(object), 0);
    else printLines(tables(objects, withKind, { ...flags, noHeader }));
  };
  const viewOf = (object: KubeObject | undefined) =>
    object && JSON.stringify([summarize(object), isWanted(object)]);
  const onChange = (before: KubeObject | undefined, after: KubeObject | undefined) => {
    // Also show the change that takes an object out of the selection, or its last row would be stale.
    if (![before, after].some((object) => object && isWanted(object))) return;
    if (after && viewOf(after) !== viewOf(before)) show([after], true);
    if (after || !before) return;
    if (flags.json) printJson({ ...summarize(before), deleted: true }, 0);
    else printNote(`${formatRef(objectIdOf(before))} was deleted`);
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
        printNote(`changes may be late, as the watch has to be tried again: ${describeError(error)}`);
      }
    };
    // A reader such as `head` has closed the pipe.
    process.stdout.once('error', stop);
    const current = await watchSnapshot(kube.withSignal(signal), request, onChange, onOutage).catch(
      (error: unknown) => Promise.reject(failure ?? error),
    );
    const snapshot = current();
    requireListed(snapshot);
    printCoverageGaps(snapshot.coverage);
    show(snapshot.objects.filter(isWanted), flags.noHeader);
    let noted: string[] = [];
    // This loop ends when the signal aborts.
    for await (const { controllers } of watchRunningFlux(kube.withSignal(signal), request.namespaces)) {
      const standby = standbyMessages(controllers, current().objects.filter(isWanted));
      printNote(...standby.filter((message) => !noted.includes(message)));
      noted = standby;
    }
    if (failure) throw failure;
  });
}
