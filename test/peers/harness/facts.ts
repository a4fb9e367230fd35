import { isRecord, valueAt } from '../../../src/base/json.ts';
import { idleMessages, leftOut, phrases } from './areas/index.ts';
import type { EventGroup } from './outcome/events.ts';
import type { Outcome } from './outcome/outcome.ts';

/** The leaves of an outcome, by paths such as `Kustomization/shop status.conditions.Ready.reason`. */
export type Facts = Map<string, unknown>;

/** Whether an object has to wait depends on timing, so these events count only while it still waits. */
const waitingReasons = [
  'DependencyNotReady',
  'SourceNotReady',
  'NoSourceArtifact',
  'SourceUnavailable',
  'SourceFetchFailed',
  'NoArtifact',
];

const MESSAGE = /^(\w+\/\S+ status\.conditions\.\w+\.message|release\/\S+ message)$/;

/** What is compared. Of a message, only the phrases that people filter on count. */
export function factsOf(outcome: Outcome): Facts {
  const facts: Facts = new Map();
  for (const [entry, value] of Object.entries(outcome)) {
    const [, object] = /^events (.+)/.exec(entry) ?? [];
    if (!object) {
      flatten(value, entry, ' ', facts);
      continue;
    }
    const current = valueAt(outcome, object, 'status', 'conditions', 'Ready', 'reason');
    for (const [event, { messages, sent }] of Object.entries(value as Record<string, EventGroup>)) {
      const reason = event.split(' ')[1] ?? '';
      if (waitingReasons.includes(reason) && reason !== current) continue;
      const news = messages.filter((message) => !idleMessages.some((idle) => message.startsWith(idle)));
      const counted = news.length > 0 ? news : messages;
      facts.set(`${entry} ${event}`, `${sent ? 'sent' : 'stored'} ${phrasesIn(counted)}`.trim());
    }
  }
  for (const [path, value] of facts) {
    if (leftOut.some((pattern) => pattern.test(path))) facts.delete(path);
    else if (MESSAGE.test(path)) facts.set(path, phrasesIn([String(value)]));
  }
  return facts;
}

export function flatten(value: unknown, path: string, separator: string, facts: Facts): void {
  if (!isRecord(value) && !Array.isArray(value)) {
    if (value !== undefined) facts.set(path, value);
    return;
  }
  for (const [key, child] of Object.entries(value)) flatten(child, `${path}${separator}${key}`, '.', facts);
}

/** The phrases that any of the messages has, with `|` between them. */
function phrasesIn(messages: readonly string[]): string {
  const found = phrases.flatMap((phrase) => messages.flatMap((message) => phrase.exec(message)?.[0] ?? []));
  return [...new Set(found)].sort().join('|');
}
