import { formatPlace } from '../../engine/render/kustomize/faults.ts';
import type { Cause } from '../../inspect/cluster/cause.ts';
import type { GraphNode } from '../../inspect/cluster/graph.ts';
import type { Delivery, Step } from '../../inspect/cluster/trace/delivery.ts';
import type { AutomationTrace, ImageTrace, PolicyTrace } from '../../inspect/cluster/trace/images.ts';
import type { Tags } from '../../inspect/cluster/trace/tags.ts';
import type { Trace } from '../../inspect/cluster/trace/trace.ts';
import { type Paint, printable } from '../terminal.ts';
import {
  ago,
  type Cell,
  describeCrossing,
  indented,
  markOf,
  marks,
  oneLine,
  paragraphs,
  shortRevision,
  table,
  yamlLines,
} from './layout.ts';

const MOST_TAGS = 12;
const LABEL_WIDTH = 13;

interface View {
  paint: Paint;
  allTags?: boolean | undefined;
  /** Whether "there is none" can be said, rather than "none that you may see". */
  seesAll?: boolean;
}

const roles: Record<Step['role'], string> = {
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

export function formatTrace(trace: Trace, view: View): string[] {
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
      ? [paint('dim', `No Kustomization, HelmRelease or Application${visible(view)} applied it`)]
      : [],
    ...images.map((image) => imageLines(image, view)),
    ...causes.map((cause) => causeLines(cause, view)),
  ]);
}

function visible({ seesAll }: View): string {
  return seesAll ? '' : ' that you may see';
}

/** `value` is laid out already. */
function field(label: string, value: string, { paint }: View): string {
  return `${paint('dim', label)}${' '.repeat(Math.max(LABEL_WIDTH - label.length, 1))}${value}`;
}

function describeNode({ id, presence, summary }: GraphNode, { paint }: View): string {
  const name = paint('bold', oneLine(id));
  if (presence === 'missing') return `${name} ${markOf('failed', paint)} ${paint('red', "doesn't exist")}`;
  if (!summary) return name;
  const { state, reason, revision } = summary;
  const trouble =
    state === 'ready' ? [] : [paint(marks[state].style, oneLine(state === 'suspended' ? state : reason))];
  return [name, markOf(state, paint), ...trouble, oneLine(shortRevision(revision))].join(' ').trimEnd();
}

function stepLines(step: Step, view: View, label = roles[step.role]): string[] {
  const { paint } = view;
  const crossing = step.access && step.access.use !== 'wait' && describeCrossing(step.access);
  const isHidden = step.presence === 'unseen' && step.role !== 'data';
  return [
    field(label, describeNode(step, view) + (isHidden ? paint('dim', ' (you may not read it)') : ''), view),
    ...(step.address ? [field('', oneLine(step.address), view)] : []),
    ...(crossing
      ? [field('', `${paint('dim', 'access:')} ${paint(crossing.style, oneLine(crossing.text))}`, view)]
      : []),
  ];
}

function deliveryLines(title: string, { owner, content, place, sources }: Delivery, view: View): string[] {
  const { paint } = view;
  const hidden = owner.presence === 'unseen' ? paint('dim', ' (you may not read it)') : '';
  return [
    `${title} ${describeNode(owner, view)}${hidden}`,
    ...indented([
      ...(place ? [field('file', paint('cyan', oneLine(formatPlace(place))), view)] : []),
      ...(content ? [field(contentLabels[owner.kind] ?? '', oneLine(content), view)] : []),
      ...sources.flatMap((source) => stepLines(source, view)),
    ]),
  ];
}

function imageLines({ container, image, policies, updaters }: ImageTrace, view: View): string[] {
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
    ...indented(lines.length > 0 ? lines : [paint('dim', `no policy${visible(view)} follows it`)]),
  ];
}

function automationLines({ automations }: PolicyTrace, view: View): string[] {
  if (automations.length > 0) return automations.flatMap((it) => oneAutomation(it, view));
  return [field('automation', view.paint('yellow', `none${visible(view)} follows this policy`), view)];
}

function oneAutomation(
  { automation, repositories, branch, lastCommit, places }: AutomationTrace,
  view: View,
): string[] {
  const { paint } = view;
  // Its revision is the last commit, which has a line of its own.
  const plain = { ...automation, summary: automation.summary && { ...automation.summary, revision: '' } };
  const written = (places ?? []).map(
    (it) => `${paint('cyan', oneLine(formatPlace(it)))} ${paint('dim', oneLine(it.value))}`,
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

function tagLines({ from, total, verdicts }: Tags, { paint, allTags }: View): string[] {
  const shown = allTags ? verdicts : verdicts.slice(0, MOST_TAGS);
  const rows = shown.map(({ tag, chosen, why }): Cell[] =>
    chosen ? [marks.ready.sign, tag, why].map((text) => ({ text, style: 'green' })) : ['', tag, why],
  );
  const sample = from === 'status' ? `, from the last scan's sample` : '; --all-tags shows the rest';
  const extent = shown.length < total ? `${shown.length} of ${total}${sample}` : `all ${total}`;
  return [`${paint('bold', 'Tags')} ${paint('dim', `(${extent})`)}`, ...indented(table(rows, paint))];
}

export function causeLines({ chain, reason, message, fix, grant }: Cause, view: View): string[] {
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
