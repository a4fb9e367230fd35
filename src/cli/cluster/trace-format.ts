import { splitFix } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { pluralize } from '../../base/text.ts';
import { formatPosition } from '../../engine/render/kustomize/failures.ts';
import type { GraphNode } from '../../inspect/cluster/graph.ts';
import type { RootCause } from '../../inspect/cluster/root-cause.ts';
import type {
  AutomationTrace,
  ImageTrace,
  MarkedValue,
  PolicyTrace,
} from '../../inspect/cluster/trace/images.ts';
import type { OwnerTrace, TraceInput } from '../../inspect/cluster/trace/owners.ts';
import type { TagTrace } from '../../inspect/cluster/trace/tags.ts';
import type { Trace } from '../../inspect/cluster/trace/trace.ts';
import { paint } from '../terminal.ts';
import {
  ago,
  type Cell,
  describeCrossNamespaceAccess,
  field,
  formatTable,
  indented,
  oneLine,
  paragraphs,
  problemLines,
  shortRevision,
  stateIcon,
  stateIcons,
} from './format.ts';
import { faultLines, followedImageLines } from './image-format.ts';

const MAX_TAGS = 12;

interface FormatOptions {
  allTags?: boolean | undefined;
  /** Whether no list was forbidden, so the output can say "none" instead of "none that you may see". */
  seesAll: boolean;
}

const roles: Record<TraceInput['role'], string> = {
  source: 'source',
  dependency: 'waits for',
  data: 'reads',
  image: 'tags from',
};
const contentLabels: Record<string, string> = {
  Kustomization: 'path',
  HelmRelease: 'chart',
  Application: 'source',
};

export function formatTrace(trace: Trace, options: FormatOptions): string[] {
  const { object, parents, inputs, owners, images, policy, applications, causes } = trace;
  const own = [
    ...parents.map((parent) => field('part of', describeNode(parent))),
    ...applicationLines(object, causes),
    ...(policy ? [field('rule', oneLine(policy.rule))] : []),
    ...inputs.flatMap((input) => inputLines(input)),
  ];
  return paragraphs([
    [describeNode(object), ...indented(own)],
    ...followedLines(object, causes),
    ...(applications ?? []).flatMap((it) => [
      [`Updates ${describeNode(it)}`, ...indented(applicationLines(it, causes))],
      ...followedLines(it, causes).map((block) => indented(block)),
    ]),
    applications?.length === 0 ? [paint('dim', `It handles no Application${visibilitySuffix(options)}`)] : [],
    policy?.tags ? tagLines(policy.tags, options) : [],
    policy ? [paint('bold', 'Written by'), ...indented(automationLines(policy, options))] : [],
    ...owners.map((owner, index) =>
      ownerLines(index === 0 ? 'Applied by' : 'That is applied by', owner, causes),
    ),
    owners.length === 0
      ? [paint('dim', `No Kustomization, HelmRelease or Application${visibilitySuffix(options)} applied it`)]
      : [],
    ...images.map((image) => imageLines(image, causes, options)),
    ...causes.map(causeLines),
  ]);
}

function visibilitySuffix({ seesAll }: FormatOptions): string {
  return seesAll ? '' : ' that you may see';
}

function hiddenSuffix({ presence }: GraphNode): string {
  return presence === 'unseen' ? paint('dim', ' (you may not read it)') : '';
}

function describeNode({ id, presence, summary }: GraphNode): string {
  const name = paint('bold', oneLine(id));
  if (presence === 'missing') return `${name} ${stateIcon('failed')} ${paint('red', "doesn't exist")}`;
  if (!summary) return name;
  const { state, reason, revision } = summary;
  const problem =
    state === 'ready'
      ? []
      : [paint(stateIcons[state].style, oneLine(state === 'suspended' ? state : reason))];
  return [name, stateIcon(state), ...problem, oneLine(shortRevision(revision))].join(' ').trimEnd();
}

function inputLines(input: TraceInput, label = roles[input.role]): string[] {
  const access = input.access && input.access.use !== 'wait' && describeCrossNamespaceAccess(input.access);
  return [
    field(label, describeNode(input) + (input.role === 'data' ? '' : hiddenSuffix(input))),
    ...(input.address ? [field('', oneLine(input.address))] : []),
    ...(access ? [field('', `${paint('dim', 'access:')} ${paint(access.style, oneLine(access.text))}`)] : []),
  ];
}

/** Argo CD's own verdict, and what holds for all of the Application's images. */
function applicationLines({ summary }: GraphNode, causes: readonly RootCause[]): string[] {
  const { argocd, updates } = summary ?? {};
  if (!argocd) return [];
  const { sync, health, ready, message } = argocd;
  const verdict = ready === 'False' && !message.startsWith(health) ? [health, sync, message] : [message];
  const lines = [field('Argo CD', oneLine(shortRevision(verdict.filter(Boolean).join(', '))))];
  if (!updates) return [...lines, field('images', paint('dim', 'none is followed'))];
  const isOutdated = updates.report !== 'current' || updates.suspendedBy;
  return [
    ...lines,
    ...(updates.updater ? [field('settings', oneLine(formatRef(updates.updater)))] : []),
    ...(updates.dryRun ? [field('dry run', 'updates are reported, and never written')] : []),
    ...(isOutdated
      ? [field('images', paint('yellow', oneLine(splitFix(updates.message, updates.fix).message)))]
      : []),
    ...(updates.imagesOmitted ? [field('not shown', pluralize(updates.imagesOmitted, 'more image'))] : []),
    ...updates.faults.flatMap((fault) => faultLines(fault, fault.message, causes)),
  ];
}

function followedLines({ summary }: GraphNode, causes: readonly RootCause[]): string[][] {
  return (summary?.updates?.images ?? []).map((image) => [
    `Follows ${paint('bold', oneLine(image.image))}${image.name === image.image ? '' : paint('dim', ` as ${oneLine(image.name)}`)}`,
    ...indented(followedImageLines(image, causes)),
  ]);
}

function ownerLines(
  title: string,
  { owner, content, place, sources }: OwnerTrace,
  causes: readonly RootCause[],
): string[] {
  return [
    `${title} ${describeNode(owner)}${hiddenSuffix(owner)}`,
    ...indented([
      ...(place ? [field('file', paint('cyan', oneLine(formatPosition(place))))] : []),
      ...(content ? [field(contentLabels[owner.kind] ?? '', oneLine(content))] : []),
      ...sources.flatMap((source) => inputLines(source)),
      ...applicationLines(owner, causes),
    ]),
  ];
}

function imageLines(
  { container, image, policies, updaters, followed }: ImageTrace,
  causes: readonly RootCause[],
  options: FormatOptions,
): string[] {
  const lines = [
    ...policies.flatMap((it) => [
      field('policy', describeNode(it.policy)),
      field('', oneLine(it.rule)),
      ...automationLines(it, options),
    ]),
    ...updaters.map((updater) => field('updated by', describeNode(updater))),
    ...followed.flatMap((it) => followedImageLines(it, causes)),
  ];
  return [
    `Image ${paint('bold', oneLine(image))} ${paint('dim', `in container ${oneLine(container)}`)}`,
    ...indented(
      lines.length > 0 ? lines : [paint('dim', `no policy${visibilitySuffix(options)} follows it`)],
    ),
  ];
}

function automationLines({ automations }: PolicyTrace, options: FormatOptions): string[] {
  if (automations.length > 0) return automations.flatMap(formatAutomation);
  return [field('automation', paint('yellow', `none${visibilitySuffix(options)} follows this policy`))];
}

function formatAutomation(trace: AutomationTrace): string[] {
  const { automation, repositories, branch, lastCommit, places } = trace;
  // Its revision is the last commit, which has a line of its own.
  const plain = { ...automation, summary: automation.summary && { ...automation.summary, revision: '' } };
  const at = (place: MarkedValue) => paint('cyan', oneLine(formatPosition(place)));
  const written = (places ?? []).flatMap((it) =>
    it.problem ? [] : `${at(it)} ${paint('dim', oneLine(it.value))}`,
  );
  const skipped = (places ?? []).flatMap((it) =>
    it.problem ? `${at(it)} ${paint('yellow', oneLine(it.problem))}` : [],
  );
  if (places?.length === 0)
    written.push(paint('yellow', 'nowhere: no marker or annotation under its path names this policy'));
  const subject = lastCommit?.message?.split('\n')[0];
  const commit =
    lastCommit &&
    [lastCommit.hash.slice(0, 8), branch && `on ${branch}`, ago(lastCommit.time)].filter(Boolean).join(' ');
  return [
    field('automation', describeNode(plain)),
    ...repositories.flatMap((it) => inputLines({ ...it, address: undefined }, 'pushes to')),
    ...written.map((text, index) => field(index === 0 ? 'written in' : '', text)),
    ...skipped.map((text, index) => field(index === 0 ? 'not set in' : '', text)),
    field(
      'last commit',
      commit ? oneLine(subject ? `${commit}: ${subject}` : commit) : paint('dim', 'none yet'),
    ),
  ];
}

function tagLines({ from, total, verdicts }: TagTrace, { allTags }: FormatOptions): string[] {
  const shown = allTags ? verdicts : verdicts.slice(0, MAX_TAGS);
  const rows = shown.map(({ tag, chosen, why }): Cell[] =>
    chosen ? [stateIcons.ready.sign, tag, why].map((text) => ({ text, style: 'green' })) : ['', tag, why],
  );
  const sample = from === 'status' ? `, from the last scan's sample` : '; --all-tags shows the rest';
  const extent = shown.length < total ? `${shown.length} of ${total}${sample}` : `all ${total}`;
  return [`${paint('bold', 'Tags')} ${paint('dim', `(${extent})`)}`, ...indented(formatTable(rows))];
}

export function causeLines({ chain, reason, message, fix, grant }: RootCause): string[] {
  const links = chain.map(
    (node, depth) =>
      (depth === 0 ? '' : `${'   '.repeat(depth - 1)}${paint('dim', '└─ ')}`) + describeNode(node),
  );
  return [
    paint(['bold', 'red'], 'First cause'),
    ...indented([...links, ...problemLines('why', { message: message || reason, fix, grant })]),
  ];
}
