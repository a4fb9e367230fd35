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
import { paint, printable } from '../terminal.ts';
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
  const { object, parents, inputs, owners, images, policy, causes } = trace;
  const own = [
    ...parents.map((parent) => field('part of', describeNode(parent))),
    ...(policy ? [field('rule', oneLine(policy.rule))] : []),
    ...inputs.flatMap((input) => inputLines(input)),
  ];
  return paragraphs([
    [describeNode(object), ...indented(own)],
    policy?.tags ? tagLines(policy.tags, options) : [],
    policy ? [paint('bold', 'Written by'), ...indented(automationLines(policy, options))] : [],
    ...owners.map((owner, index) => ownerLines(index === 0 ? 'Applied by' : 'That is applied by', owner)),
    owners.length === 0
      ? [paint('dim', `No Kustomization, HelmRelease or Application${visibilitySuffix(options)} applied it`)]
      : [],
    ...images.map((image) => imageLines(image, options)),
    ...causes.map(causeLines),
  ]);
}

function visibilitySuffix({ seesAll }: FormatOptions): string {
  return seesAll ? '' : ' that you may see';
}

function hiddenSuffix({ presence }: GraphNode): string {
  return presence === 'unseen' ? paint('dim', ' (you may not read it)') : '';
}

/** `value` must already be escaped and styled. */
function field(label: string, value: string): string {
  return `${paint('dim', label)}${' '.repeat(Math.max(LABEL_WIDTH - label.length, 1))}${value}`;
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

function ownerLines(title: string, { owner, content, place, sources }: OwnerTrace): string[] {
  return [
    `${title} ${describeNode(owner)}${hiddenSuffix(owner)}`,
    ...indented([
      ...(place ? [field('file', paint('cyan', oneLine(formatPosition(place))))] : []),
      ...(content ? [field(contentLabels[owner.kind] ?? '', oneLine(content))] : []),
      ...sources.flatMap((source) => inputLines(source)),
    ]),
  ];
}

function imageLines({ container, image, policies, updaters }: ImageTrace, options: FormatOptions): string[] {
  const lines = [
    ...policies.flatMap((it) => [
      field('policy', describeNode(it.policy)),
      field('', oneLine(it.rule)),
      ...automationLines(it, options),
    ]),
    ...updaters.map((updater) => field('updated by', describeNode(updater))),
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
  const lines = shortRevision(message || reason)
    .split('\n')
    .map(printable);
  return [
    paint(['bold', 'red'], 'First cause'),
    ...indented([
      ...links,
      ...lines.map((line, index) => field(index === 0 ? 'why' : '', line)),
      ...(fix ? [field('fix', paint('green', oneLine(fix)))] : []),
      ...(grant ? yamlLines(grant).map((line) => field('', line)) : []),
    ]),
  ];
}
