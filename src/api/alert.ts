import { z } from 'zod';
import { isExactName } from '../dialects/patterns.ts';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, list, object, text, textMap, texts } from './fields.ts';
import { fluxObjectRef, localRef } from './reference-fields.ts';
import { listed } from './spec-references.ts';
import { ageColumn } from './status.ts';

export const Alert = defineKind({
  group: 'notification.toolkit.fluxcd.io',
  version: 'v1beta3',
  kind: 'Alert',
  plural: 'alerts',
  categories: ['all', 'fluxcd', 'fluxcd-notifications'],
  columns: [ageColumn],
  spec: object('Sends the events of some objects to a Provider.', {
    providerRef: localRef('The Provider to send to.'),
    eventSources: list('The objects whose events are sent.', fluxObjectRef),
    eventSeverity: choice(['info', 'error'], 'Sends every event (info), or errors alone.').default('info'),
    inclusionList: texts('Regular expressions; a message must match one.').optional(),
    exclusionList: texts('Regular expressions; a message must match none.').optional(),
    eventMetadata: textMap('Fields to add to every event.').optional(),
    summary: text('The old spelling of eventMetadata.summary.').max(255).optional(),
    suspend,
  }),
  status: z.object({}),
  hasStatus: false,
  references: (spec) => [
    { at: ['providerRef'], to: { ...spec.providerRef, kind: 'Provider' }, type: 'needed' },
    ...listed(['eventSources'], 'watched', spec.eventSources, 'status').filter(
      ({ to }) => namespacePatternOf(to ?? {}) === undefined,
    ),
  ],
});
export type Alert = ResourceOf<typeof Alert>;

/** The `namespace` of an event source, if it is a glob or a /regex/. No namespace can have such a name. */
export function namespacePatternOf({ namespace }: { namespace?: string | undefined }): string | undefined {
  return namespace && !isExactName(namespace) ? namespace : undefined;
}
