import type { LiveObject } from '../../../../lab/kube-client.ts';
import { kinds } from '../../../../src/api/kinds.ts';
import { textAt, valueAt } from '../../../../src/base/json.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';
import { asManifest } from '../shorthand.ts';
import type { World } from '../world.ts';
import { entryName } from './entry-name.ts';

export const ALL_EVENTS_PATH = '/all-events';

const alerting = ['source', 'kustomize', 'helm', 'image'].map((group) => `${group}.toolkit.fluxcd.io`);

/** A Provider and an Alert that forward every event of the scenario's first namespace. */
export function allEventsAlert(): KubeObject[] {
  const name = 'all-events';
  const eventSources = kinds
    .filter(({ group }) => alerting.includes(group))
    .map(({ kind }) => ({ kind, name: '*' }));
  return [
    { Provider: name, spec: { type: 'generic', address: `<hook>${ALL_EVENTS_PATH}` } },
    { Alert: name, spec: { providerRef: { name }, eventSources } },
  ].map(asManifest);
}

/** All events of one object with the same severity, reason and metadata. */
export interface EventGroup {
  messages: string[];
  /** Whether an Alert passed it on. Flux keeps some events to the cluster. */
  sent: boolean;
}

/** Flux sends neither to Providers: one is the archive's digest, and the other only tells its rate limiter events apart. */
const INTERNAL_METADATA = /^(digest|token)=/;

/**
 * For each object, its Kubernetes events and the alerts that a Provider got, by keys such as
 * `info NewArtifact revision=main`. How often one came depends on timing, and is left out.
 */
export function eventEntries(world: World, objects: readonly LiveObject[]) {
  const entries: Record<string, Record<string, EventGroup>> = {};
  const add = (event: unknown, severity: string, metadata: unknown, sent: boolean) => {
    const about = (field: string) => textAt(event, 'involvedObject', field);
    if (!about('apiVersion').includes('.fluxcd.io/')) return;
    const name = `events ${entryName(world, about('kind'), { name: about('name'), namespace: about('namespace') })}`;
    const pairs = Object.entries(metadata ?? {})
      .map(([key, value]) => `${key.replace(/^\w+\.\w+\.fluxcd\.io\//, '')}=${value}`)
      .filter((pair) => !INTERNAL_METADATA.test(pair));
    const key = [severity, textAt(event, 'reason'), ...pairs.sort()].join(' ');
    const messages = new Set(entries[name]?.[key]?.messages).add(textAt(event, 'message'));
    entries[name] = { ...entries[name], [key]: { messages: [...messages].sort(), sent } };
  };
  for (const event of objects.filter(({ kind }) => kind === 'Event'))
    add(event, event.type === 'Warning' ? 'error' : 'info', event.metadata.annotations, false);
  for (const { path, body } of world.stage.sink.deliveriesTo(world.namespace)) {
    if (path !== ALL_EVENTS_PATH) continue;
    const event: unknown = JSON.parse(body);
    add(event, textAt(event, 'severity'), valueAt(event, 'metadata'), true);
  }
  return entries;
}
