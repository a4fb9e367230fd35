import { formatPosition } from '../../engine/render/kustomize/failures.ts';
import type { GraphNode } from '../../inspect/cluster/graph.ts';
import type { RootCause } from '../../inspect/cluster/root-cause.ts';
import type { AutomationTrace, ImageTrace, PolicyTrace } from '../../inspect/cluster/trace/images.ts';
import type { OwnerTrace, TraceInput } from '../../inspect/cluster/trace/owners.ts';
import type { TagTrace } from '../../inspect/cluster/trace/tags.ts';
import type { Trace } from '../../inspect/cluster/trace/trace.ts';
import { type Paint, printable } from '../terminal.ts';
import {
  ago,
  type Cell,
  describeCrossNamespaceAccess,
  formatTable,
  indented,
  oneLine,
  paragraphs,
  shortRevision,
  stateIcon,
  stateIcons,
  yamlLines,
} from './format.ts';

const MAX_TAGS = 12;
const LABEL_WIDTH = 13;

interface TraceFormatOptions {
  paint: Paint;
  allTags?: boolean | undefined;
  /** Whether no list was forbidden, so the output can say "none" instead of "none that you may see". */
  seesAll?: boolean;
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

export function formatTrace(trace: Trace, view: TraceFormatOptions): string[] {
  const { object, parents, inputs, owners, images, policy, causes } = trace;
  const { paint } = view;
  const own = [
    ...parents.map((parent) => field('part of', describeNode(parent, view), view)),
    ...(policy ? [field('rule', oneLine(policy.rule), view)] : []),
    ...inputs.flatMap((step) => stepLines(step, view)),
  ];
  return paragraphs([
    [describeNode(object, view), ...indented(own)],
    policy?.tags ? tagLines(policy.tags, view) : [],
    policy ? [paint('bold', 'Written by'), ...indented(automationLines(policy, view))] : [],
    ...owners.map((delivery, index) =>
      deliveryLines(index === 0 ? 'Applied by' : 'That is applied by', delivery, view),
    ),
    owners.length === 0
      ? [paint('dim', `No Kustomization, HelmRelease or Application${visibilitySuffix(view)} applied it`)]
      : [],
    ...images.map((image) => imageLines(image, view)),
    ...causes.map((cause) => causeLines(cause, view)),
  ]);
}

function visibilitySuffix({ seesAll }: TraceFormatOptions): string {
  return seesAll ? '' : ' that you may see';
}

/** `value` must already be escaped and styled. */
function field(label: string, value: string, { paint }: TraceFormatOptions): string {
  return `${paint('dim', label)}${' '.repeat(Math.max(LABEL_WIDTH - label.length, 1))}${value}`;
}

function describeNode({ id, presence, summary }: GraphNode, { paint }: TraceFormatOptions): string {
  const name = paint('bold', oneLine(id));
  if (presence === 'missing') return `${name} ${stateIcon('failed', paint)} ${paint('red', "doesn't exist")}`;
  if (!summary) return name;
  const { state, reason, revision } = summary;
  const problem =
    state === 'ready'
      ? []
      : [paint(stateIcons[state].style, oneLine(state === 'suspended' ? state : reason))];
  return [name, stateIcon(state, paint), ...problem, oneLine(shortRevision(revision))].join(' ').trimEnd();
}

function stepLines(step: TraceInput, view: TraceFormatOptions, label = roles[step.role]): string[] {
  const { paint } = view;
  const access = step.access && step.access.use !== 'wait' && describeCrossNamespaceAccess(step.access);
  const isHidden = step.presence === 'unseen' && step.role !== 'data';
  return [
    field(label, describeNode(step, view) + (isHidden ? paint('dim', ' (you may not read it)') : ''), view),
    ...(step.address ? [field('', oneLine(step.address), view)] : []),
    ...(access
      ? [field('', `${paint('dim', 'access:')} ${paint(access.style, oneLine(access.text))}`, view)]
      : []),
  ];
}

function deliveryLines(
  title: string,
  { owner, content, place, sources }: OwnerTrace,
  view: TraceFormatOptions,
): string[] {
  const { paint } = view;
  const hidden = owner.presence === 'unseen' ? paint('dim', ' (you may not read it)') : '';
  return [
    `${title} ${describeNode(owner, view)}${hidden}`,
    ...indented([
      ...(place ? [field('file', paint('cyan', oneLine(formatPosition(place))), view)] : []),
      ...(content ? [field(contentLabels[owner.kind] ?? '', oneLine(content), view)] : []),
      ...sources.flatMap((source) => stepLines(source, view)),
    ]),
  ];
}

function imageLines(
  { container, image, policies, updaters }: ImageTrace,
  view: TraceFormatOptions,
): string[] {
  const { paint } = view;
  const lines = [
    ...policies.flatMap((it) => [
      field('policy', describeNode(it.policy, view), view),
      field('', oneLine(it.rule), view),
      ...automationLines(it, view),
    ]),
    ...updaters.map((updater) => field('updated by', describeNode(updater, view), view)),
  ];
  return [
    `Image ${paint('bold', oneLine(image))} ${paint('dim', `in container ${oneLine(container)}`)}`,
    ...indented(lines.length > 0 ? lines : [paint('dim', `no policy${visibilitySuffix(view)} follows it`)]),
  ];
}

function automationLines({ automations }: PolicyTrace, view: TraceFormatOptions): string[] {
  if (automations.length > 0) return automations.flatMap((it) => formatAutomation(it, view));
  return [
    field('automation', view.paint('yellow', `none${visibilitySuffix(view)} follows this policy`), view),
  ];
}

function formatAutomation(
  { automation, repositories, branch, lastCommit, places }: AutomationTrace,
  view: TraceFormatOptions,
): string[] {
  const { paint } = view;
  // Its revision is the last commit, which has a line of its own.
  const plain = { ...automation, summary: automation.summary && { ...automation.summary, revision: '' } };
  const written = (places ?? []).map(
    (it) => `${paint('cyan', oneLine(formatPosition(it)))} ${paint('dim', oneLine(it.value))}`,
  );
  if (places?.length === 0)
    written.push(paint('yellow', 'nowhere: no marker or annotation under its path names this policy'));
  const subject = lastCommit?.message?.split('\n')[0];
  const commit =
    lastCommit &&
    [lastCommit.hash.slice(0, 8), branch && `on ${branch}`, ago(lastCommit.time)].filter(Boolean).join(' ');
  return [
    field('automation', describeNode(plain, view), view),
    ...repositories.flatMap((it) => stepLines({ ...it, address: undefined }, view, 'pushes to')),
    ...written.map((text, index) => field(index === 0 ? 'written in' : '', text, view)),
    field(
      'last commit',
      commit ? oneLine(subject ? `${commit}: ${subject}` : commit) : paint('dim', 'none yet'),
      view,
    ),
  ];
}

function tagLines({ from, total, verdicts }: TagTrace, { paint, allTags }: TraceFormatOptions): string[] {
  const shown = allTags ? verdicts : verdicts.slice(0, MAX_TAGS);
  const rows = shown.map(({ tag, chosen, why }): Cell[] =>
    chosen ? [stateIcons.ready.sign, tag, why].map((text) => ({ text, style: 'green' })) : ['', tag, why],
  );
  const sample = from === 'status' ? `, from the last scan's sample` : '; --all-tags shows the rest';
  const extent = shown.length < total ? `${shown.length} of ${total}${sample}` : `all ${total}`;
  return [`${paint('bold', 'Tags')} ${paint('dim', `(${extent})`)}`, ...indented(formatTable(rows, paint))];
}

export function causeLines(
  { chain, reason, message, fix, grant }: RootCause,
  view: TraceFormatOptions,
): string[] {
  const { paint } = view;
  const links = chain.map(
    (node, depth) =>
      (depth === 0 ? '' : `${'   '.repeat(depth - 1)}${paint('dim', '└─ ')}`) + describeNode(node, view),
  );
  const lines = shortRevision(message || reason)
    .split('\n')
    .map(printable);
  return [
    paint(['bold', 'red'], 'First cause'),
    ...indented([
      ...links,
      ...lines.map((line, index) => field(index === 0 ? 'why' : '', line, view)),
      ...(fix ? [field('fix', paint('green', oneLine(fix)), view)] : []),
      ...(grant ? yamlLines(grant).map((line) => field('', line, view)) : []),
    ]),
  ];
}
