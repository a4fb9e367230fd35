/** An Application's followed images, for `get`, `tree` and `trace`. */
import { describeFault, type Fault, type ImageStatus } from '../../api/application-report.ts';
import { keyOf } from '../../base/objects.ts';
import { phaseStates } from '../../inspect/cluster/applications/phases.ts';
import type { RootCause } from '../../inspect/cluster/root-cause.ts';
import type { ObjectSummary } from '../../inspect/cluster/summary.ts';
import { paint } from '../terminal.ts';
import {
  ago,
  type Cell,
  field,
  oneLine,
  problemLines,
  shortRevision,
  stateIcon,
  stateIcons,
} from './format.ts';

const short = (text: string) => oneLine(shortRevision(text));

export const IMAGE_HEADINGS = ['APPLICATION', 'IMAGE', 'PHASE', 'CURRENT', 'CHOSEN', 'SET IN', 'MESSAGE'];

export function imageRows(summary: ObjectSummary, withNamespace: boolean): Cell[][] {
  const { images = [], report, suspendedBy } = summary.updates ?? {};
  const outdated = suspendedBy ? 'suspended' : report === 'stale' ? 'stale' : undefined;
  return images.map((image) => [
    withNamespace ? keyOf(summary) : summary.name,
    image.name,
    outdated
      ? { text: `${image.phase} (${outdated})`, style: 'dim' }
      : { text: image.phase, style: stateIcons[phaseStates[image.phase]].style },
    ...[image.current, image.chosen, image.location].map((text) => shortRevision(text ?? '-')),
    shortRevision(remarksOn(image).join('; ')),
  ]);
}

function remarksOn({ faults = [], message, passedOver = [] }: ImageStatus): string[] {
  return [
    ...faults.map(describeFault),
    ...(message ? [message] : []),
    ...passedOver.map(({ tag, why }, index) => `${index === 0 ? 'passed over: ' : ''}${tag} ${why}`),
  ];
}

function describePhase({ phase }: ImageStatus): string {
  const state = phaseStates[phase];
  return `${stateIcon(state)} ${paint(stateIcons[state].style, phase)}`;
}

/** In one line. */
export function describeImage(image: ImageStatus): string {
  const { name, current, chosen, faults: [fault] = [] } = image;
  const versions = [...new Set([current, chosen])].filter(Boolean).join(' → ');
  const parts = [`${paint('dim', 'image')} ${oneLine(name)}`, describePhase(image), short(versions)];
  return [...parts, fault && paint('red', oneLine(fault.reason))].filter(Boolean).join(' ');
}

export function followedImageLines(image: ImageStatus, causes: readonly RootCause[]): string[] {
  const { name, current, chosen, passedOver = [], location, message, write, faults = [] } = image;
  const written = write && [
    write.version,
    write.commit && `in ${write.commit.slice(0, 8)}`,
    ago(write.time),
    write.undoneBy && `(undone by ${write.undoneBy})`,
  ];
  return [
    field('phase', describePhase(image) + (message ? `: ${short(message)}` : '')),
    ...(current ? [field('current', short(current))] : []),
    ...(chosen ? [field('chosen', short(chosen))] : []),
    ...passedOver.map(({ tag, why }, index) =>
      field(index === 0 ? 'passed over' : '', `${oneLine(tag)} ${paint('dim', oneLine(why))}`),
    ),
    ...(location ? [field('set in', paint('cyan', oneLine(location)))] : []),
    ...(written ? [field('last write', written.flatMap((part) => (part ? short(part) : [])).join(' '))] : []),
    ...faults.flatMap((fault) => faultLines(fault, `${name}: ${fault.message}`, causes)),
  ];
}

/** A fault that is also a first cause, under the message `asCause`, is told in full only there. */
export function faultLines(fault: Fault, asCause: string, causes: readonly RootCause[]): string[] {
  const reason = paint('red', oneLine(fault.reason));
  if (causes.some(({ message }) => message === asCause))
    return [field('fault', `${reason} ${paint('dim', '(see First cause)')}`)];
  return [field('fault', reason), ...problemLines('why', fault)];
}
