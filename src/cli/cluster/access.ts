import type { Grantees } from '../../api/grant.ts';
import { splitFix } from '../../base/failure.ts';
import { formatRef, keyOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { type AccessReport, buildAccessReport, type DeniedReference } from '../../inspect/cluster/access.ts';
import { loadSnapshot, pipelineTypes } from '../../inspect/cluster/load.ts';
import { describeUse } from '../../runtime/access/access-denied.ts';
import type { TenancyFlags } from '../../runtime/access/settings.ts';
import { requestOf } from '../../runtime/access/stored-grants.ts';
import type { SessionFlags } from '../flags.ts';
import { parseTenancyFlags } from '../run/settings.ts';
import { paint, printJson, printLines, printNote } from '../terminal.ts';
import {
  type Cell,
  describeCrossNamespaceAccess,
  formatTable,
  headings,
  indented,
  oneLine,
  paragraphs,
  stateIcon,
  yamlLines,
} from './format.ts';
import { withProgress } from './progress.ts';
import { printCoverageGaps, withSession } from './session.ts';

export interface AccessFlags extends SessionFlags, TenancyFlags {
  allNamespaces?: boolean;
}

export async function runAccess(flags: AccessFlags): Promise<void> {
  const hasTenancyFlags =
    flags.multiTenant || flags.noCrossNamespaceRefs || flags.adminNamespaces !== undefined;
  const settings = hasTenancyFlags ? parseTenancyFlags(flags) : undefined;
  await withSession(flags, async ({ kube, namespace }) => {
    const request = { types: pipelineTypes, namespaces: [namespace], everywhere: true, follow: true };
    const snapshot = await withProgress('reading the cluster', () => loadSnapshot(kube, request));
    const report = buildAccessReport(snapshot, flags.allNamespaces ? undefined : namespace, settings);
    if (flags.json)
      return printJson({
        ...report,
        refused: report.refused.map(({ fix, ...denied }) => denied),
        forbidden: snapshot.coverage.forbidden,
      });
    const lines = format(report);
    printLines(lines);
    const where = flags.allNamespaces ? '' : ` for ${namespace}`;
    const seen = snapshot.coverage.forbidden.length > 0 ? ' that you may see' : '';
    if (lines.length === 0) printNote(`nothing${seen} is shared, used or refused across namespaces${where}`);
    if (report.tenancy) printNote(`Fairlead runs with ${describeFlags(report.tenancy)}`);
    for (const view of snapshot.views.filter(({ grantsOmittedFrom }) => grantsOmittedFrom.length > 0))
      printNote(
        `the TenantReport of ${view.namespace} can't hold all Grants of ${shortList(view.grantsOmittedFrom)}, so some are not shown`,
      );
    if (report.references.some(({ state }) => state === 'ungranted'))
      printNote(
        'a reference with no Grant works only while cross-namespace references are enabled, or from an admin namespace. Add --multi-tenant to see what disabling them would refuse',
      );
    printCoverageGaps(snapshot.coverage);
  });
}

function format({ grants, namespaceGrants, references, refused }: AccessReport): string[] {
  const section = (title: string, names: string[], rows: Cell[][]) =>
    rows.length === 0
      ? []
      : [paint(['bold', 'underline'], title), ...formatTable([headings(...names), ...rows])];
  const shared = grants.flatMap((grant) =>
    grant.resources.map(({ kind, name, access, paths, branches }): Cell[] => [
      grant.kind === 'Grant' ? keyOf(grant) : `${keyOf(grant)} (accessFrom)`,
      describeGrantees(grant.to),
      grant.fault ? { text: 'none', style: 'red' } : access,
      `${kind}/${name}`,
      `${paths?.join(', ') ?? (access === 'status' ? '-' : 'all')}${branches ? ` on ${branches.join(', ')}` : ''}`,
    ]),
  );
  const invalidGrants = grants.flatMap((it) =>
    it.fault ? [`${stateIcon('failed')} ${oneLine(`${formatRef(it)} gives nothing: ${it.fault}`)}`] : [],
  );
  const escalations = grants.flatMap((it) =>
    it.escalation
      ? [`${paint('yellow', '!')} ${oneLine(`${formatRef(it)} gives more than it says: ${it.escalation}`)}`]
      : [],
  );
  const creatable = namespaceGrants.map(({ name, to, names, limit, clusterRole, subjects, namespaces }) => [
    name,
    describeGrantees(to),
    names.join(', '),
    String(limit ?? '-'),
    `${clusterRole ?? '-'}${subjects?.length ? `, also for ${shortList(subjects.map((it) => it.name))}` : ''}`,
    shortList(
      namespaces.map(
        ({ name, requester, state = 'granted' }) =>
          `${name} for ${requester}${state === 'granted' ? '' : ` (${state})`}`,
      ),
    ) || '-',
  ]);
  const used = references.map((it) => [
    formatRef(it.from),
    it.use,
    formatRef(it.to),
    describeCrossNamespaceAccess(it),
    it.state !== 'allowed' || it.use === 'status' ? '-' : it.paths === 'all' ? 'all' : it.paths.join(', '),
  ]);
  return paragraphs([
    [
      ...section('Shared', ['GRANT', 'TO', 'ACCESS', 'OBJECT', 'PATHS'], shared),
      ...invalidGrants,
      ...escalations,
    ],
    section(
      'Namespaces on request',
      ['NAMESPACEGRANT', 'TO', 'NAMES', 'LIMIT', 'ROLE', 'CREATED'],
      creatable,
    ),
    section('In use', ['USER', 'ACCESS', 'OBJECT', 'THROUGH', 'PATHS'], used),
    ...refused.map((it, index) => [
      ...(index === 0 ? [paint(['bold', 'underline'], 'Refused')] : []),
      ...describeRefusal(it),
    ]),
  ]);
}

function describeFlags({ multiTenant, noRemoteBases, defaultServiceAccount }: TenancyFlags): string {
  return [
    multiTenant ? '--multi-tenant' : '--no-cross-namespace-refs',
    !multiTenant && noRemoteBases && '--no-remote-bases',
    defaultServiceAccount && `--default-service-account=${defaultServiceAccount}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeRefusal({ from, grant, ...denied }: DeniedReference): string[] {
  const { message: cause, fix } = splitFix(denied.message, denied.fix);
  // The message is from a status, so it may not say what the Grant below it gives.
  const request = grant && requestOf(grant, from);
  const gives = request ? [oneLine(`# Lets ${request.from.namespace} ${describeUse(request)}`)] : [];
  return [
    `${stateIcon('failed')} ${paint('bold', oneLine(formatRef(from)))}: ${oneLine(cause)}`,
    ...indented([
      ...(fix ? [`${paint('green', 'fix')}  ${oneLine(fix)}`] : []),
      ...indented([...gives, ...(grant ? yamlLines(grant) : [])], '     '),
    ]),
  ];
}

function describeGrantees({ namespaces = [], namespaceSelector }: Grantees): string {
  if (!namespaceSelector) return namespaces.join(', ');
  const { matchLabels = {}, matchExpressions = [] } = namespaceSelector;
  const tests = [
    ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
    ...matchExpressions.map(
      ({ key, operator, values }) => `${key} ${operator}${values?.length ? ` (${values.join(',')})` : ''}`,
    ),
  ];
  return [...namespaces, tests.length > 0 ? `labelled ${tests.join(',')}` : '*'].join(', ');
}
