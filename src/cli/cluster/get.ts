import { Application } from '../../api/application.ts';
import { ApplicationReport } from '../../api/application-report.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { parseSelector } from '../../api/selectors.ts';
import { groupBy } from '../../base/collections.ts';
import { withAbort } from '../../base/concurrency.ts';
import { describeError, Failure, usageError } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import { pluralize, shortList } from '../../base/text.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { notFound, updatesImages } from '../../inspect/cluster/actions.ts';
import { describeSources, isApplication } from '../../inspect/cluster/applications/argo-status.ts';
import { loadSelected, updatesRequest } from '../../inspect/cluster/applications/load.ts';
import { applicationsOf } from '../../inspect/cluster/applications/updater.ts';
import {
  describeForbidden,
  loadSnapshot,
  type SnapshotRequest,
  watchSnapshot,
} from '../../inspect/cluster/load.ts';
import { findRivals, watchRivals } from '../../inspect/cluster/rivals.ts';
import { standbyMessages } from '../../inspect/cluster/running-flux.ts';
import { type ClusterSnapshot, EMPTY_SNAPSHOT, objectIdOf } from '../../inspect/cluster/snapshot.ts';
import { type ObjectSummary, summarize } from '../../inspect/cluster/summary.ts';
import { knownReferencesOf } from '../../inspect/references.ts';
import type { SessionFlags } from '../flags.ts';
import { parseFlag } from '../run/settings.ts';
import { printJson, printLines, printNote } from '../terminal.ts';
import { ago, type Cell, formatTable, headings, paragraphs, shortRevision, stateIcons } from './format.ts';
import { IMAGE_HEADINGS, imageRows } from './image-format.ts';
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

interface Row {
  object: KubeObject;
  summary: ObjectSummary;
}

type TableColumn = readonly [heading: string, read: (row: Row) => string];

const revision: TableColumn = ['REVISION', ({ summary }) => shortRevision(summary.revision)];
const statusText = (heading: string, ...path: string[]): TableColumn => [
  heading,
  ({ object }) => textAt(object.status, ...path),
];
const statusTime = (heading: string, ...path: string[]): TableColumn => [
  heading,
  ({ object }) => ago(textAt(object.status, ...path)),
];

/** The columns between NAME and SUSPENDED, for the kinds that don't show just REVISION. */
const columnsByKind: Record<string, readonly TableColumn[]> = {
  ImageRepository: [statusTime('LAST SCAN', 'lastScanResult', 'scanTime')],
  ImagePolicy: [statusText('IMAGE', 'latestRef', 'name'), statusText('TAG', 'latestRef', 'tag')],
  ImageUpdateAutomation: [statusTime('LAST RUN', 'lastAutomationRunTime'), ['LAST COMMIT', revision[1]]],
  ImageUpdater: [statusTime('LAST CHECK', 'lastCheckedAt')],
  Application: [revision, statusText('SYNC', 'sync', 'status'), statusText('HEALTH', 'health', 'status')],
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
  ({ object }) => {
    if (isApplication(object)) return describeSources(object).join(', ');
    const to = knownReferencesOf(object).find(({ type }) => type === 'source')?.to;
    return to ? formatRef(to) : '';
  },
];

export async function runGet(words: string[], flags: GetFlags): Promise<void> {
  const selection = parseSelection(words);
  const isInState = statusFilter(flags.statusSelector);
  const isWanted = (row: Row) =>
    (selection.names.length === 0 || selection.names.includes(row.summary.name)) && isInState(row);
  parseFlag('--label-selector', () => parseSelector(flags.labelSelector ?? ''));

  await withSession(flags.watch ? { ...flags, timeout: 0 } : flags, async (session) => {
    const { allNamespaces: everywhere, labelSelector } = flags;
    const request = { types: selection.types, namespaces: [session.namespace], everywhere, labelSelector };
    if (flags.watch) return watch(session, request, isWanted, flags);
    const snapshot = await loadSnapshot(session.kube, request);
    requireListed(snapshot);
    requireFound(snapshot, selection, flags.allNamespaces ? undefined : session.namespace, flags);
    const listed = selection.types.flatMap((type) => snapshot.list(type));
    // A list of its own, since a label selector wouldn't match the reports.
    const reports = listed.some(isApplication)
      ? await loadSnapshot(session.kube, updatesRequest({ namespaces: request.namespaces, everywhere }))
      : EMPTY_SNAPSHOT;
    const rows = listed.map((object) => rowOf(object, reports)).filter(isWanted);
    const objects = rows.map(({ object }) => object);
    const summaries = rows.map(({ summary }) => summary);
    const rivals = await findRivals(
      session.kube,
      [session.namespace],
      objects.map(({ kind }) => kind),
    );
    const standby = standbyMessages(rivals, objects);
    const isUnreadable = summaries.some(({ updates }) => updates?.report === 'unreadable');
    const forbidden = [
      ...snapshot.coverage.forbidden,
      ...reports.coverage.forbidden.filter(({ kind }) => isUnreadable && kind === ApplicationReport.kind),
    ];
    if (flags.json) return printJson({ items: summaries, forbidden, standby });
    const showsImages = selection.types.every(updatesImages) && !flags.noHeader;
    const images = showsImages ? await imageTable(rows, session, flags) : [];
    printLines(paragraphs([tables(rows, selection.types.length > 1, flags), images]));
    printNote(...describeForbidden({ forbidden }), ...standby);
    const where = everywhere ? '' : ` in ${session.namespace}. Add -A to look in all namespaces`;
    if (rows.length === 0) printNote(`found nothing${where}`);
    hintAtTrace(summaries);
  });
}

function rowOf(object: KubeObject, reports: ClusterSnapshot): Row {
  return { object, summary: summarize(object, reports) };
}

function statusFilter(selector: string | undefined): (row: Row) => boolean {
  if (selector === undefined) return () => true;
  const [, type = '', not, status = ''] = /^([a-z]+)(!?)=(true|false|unknown)$/i.exec(selector) ?? [];
  if (!type)
    throw usageError(`${JSON.stringify(selector)} is not a status selector`, 'Write it like ready=false');
  const statusOf = ({ object, summary }: Row) => {
    if (equalsIgnoreCase(type, 'Ready')) return summary.ready;
    const conditions = listAt(object, 'status', 'conditions');
    const condition = conditions.find((it) => equalsIgnoreCase(textAt(it, 'type'), type));
    return textAt(condition, 'status');
  };
  return (row) => equalsIgnoreCase(statusOf(row), status) === !not;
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

function tables(all: readonly Row[], withKind: boolean, flags: GetFlags): string[] {
  const blocks = [...groupBy(all, ({ object }) => object.kind)].map(([kind, group]) => {
    const own = columnsByKind[kind] ?? (kindsWithoutRevision.includes(kind) ? [] : [revision]);
    const columns = flags.showSource ? [source, ...own] : own;
    const names = [
      ...(flags.allNamespaces ? ['NAMESPACE'] : []),
      'NAME',
      ...columns.map(([heading]) => heading),
    ];
    const rows = group.map((row): Cell[] => {
      const { namespace, name, ready, state, suspended, message } = row.summary;
      return [
        ...(flags.allNamespaces ? [namespace || '-'] : []),
        withKind ? `${kind.toLowerCase()}/${name}` : name,
        ...columns.map(([, read]) => read(row) || '-'),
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

/** The followed images of the listed Applications, or of the listed ImageUpdaters' Applications. */
async function imageTable(
  listed: readonly Row[],
  session: ClusterSession,
  flags: GetFlags,
): Promise<string[]> {
  const updaters = listed.flatMap(({ object }) => (object.kind === ImageUpdater.kind ? object : []));
  const selected = updaters.length > 0 ? await loadSelected(session.kube, updaters) : undefined;
  const applications = selected
    ? updaters.flatMap((one) => applicationsOf(objectIdOf(one), selected)).map((one) => rowOf(one, selected))
    : listed;
  const rows = applications.flatMap(({ summary }) =>
    imageRows(summary, flags.allNamespaces || summary.namespace !== session.namespace),
  );
  if (rows.length === 0) return [];
  return formatTable([headings(...IMAGE_HEADINGS), ...rows], process.stdout.columns || Infinity);
}

function hintAtTrace(summaries: readonly ObjectSummary[]): void {
  const failed = summaries.filter(({ state }) => state === 'failed');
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
  isWanted: (row: Row) => boolean,
  flags: GetFlags,
): Promise<void> {
  const withKind = (request.types?.length ?? 0) > 1;
  const show = (rows: readonly Row[], noHeader: boolean | undefined) => {
    if (flags.json) for (const { summary } of rows) printJson(summary, 0);
    else printLines(tables(rows, withKind, { ...flags, noHeader }));
  };
  let [current, reports] = [() => EMPTY_SNAPSHOT, () => EMPTY_SNAPSHOT];
  /** The last row of each object. An Application's also changes with its report. */
  const latest = new Map<string, Row>();
  const viewOf = (row: Row | undefined) => row && JSON.stringify([row.summary, isWanted(row)]);
  const onChange = (gone: KubeObject | undefined, object: KubeObject | undefined) => {
    const changed = object ?? gone;
    const id = changed ? formatRef(objectIdOf(changed)) : '';
    const [before, after] = [latest.get(id), object && rowOf(object, reports())];
    if (after) latest.set(id, after);
    else latest.delete(id);
    // Also show the change that takes an object out of the selection, or its last row would be stale.
    if (![before, after].some((row) => row && isWanted(row))) return;
    if (after && viewOf(after) !== viewOf(before)) show([after], true);
    if (after || !before) return;
    if (flags.json) printJson({ ...before.summary, deleted: true }, 0);
    else printNote(`${id} was deleted`);
  };
  const onReportChange = (before: KubeObject | undefined, after = before) => {
    const own = after?.kind === ApplicationReport.kind ? after.metadata.name : undefined;
    for (const application of current().list(Application))
      if (!own || own === application.metadata.name) onChange(application, application);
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
    const start = (what: SnapshotRequest, listener: typeof onChange) =>
      watchSnapshot(kube.withSignal(signal), what, listener, onOutage).catch((error: unknown) =>
        Promise.reject(failure ?? error),
      );
    const { types, namespaces, everywhere } = request;
    if (types?.includes(Application))
      reports = await start(updatesRequest({ namespaces, everywhere }), onReportChange);
    current = await start(request, onChange);
    const snapshot = current();
    requireListed(snapshot);
    printCoverageGaps(snapshot.coverage);
    for (const object of snapshot.objects)
      latest.set(formatRef(objectIdOf(object)), rowOf(object, reports()));
    const wanted = () => [...latest.values()].filter(isWanted);
    show(wanted(), flags.noHeader);
    let noted: string[] = [];
    // This ends when the signal aborts.
    await watchRivals(kube.withSignal(signal), request.namespaces, (rivals) => {
      const standby = standbyMessages(
        rivals,
        wanted().map(({ object }) => object),
      );
      printNote(...standby.filter((message) => !noted.includes(message)));
      noted = standby;
    });
    if (failure) throw failure;
  });
}
