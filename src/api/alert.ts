import { z } from 'zod';
import { Failure, failuresOf, messageOf, unlessInvalid } from '../base/failure.ts';
import { formatFieldPath } from '../base/field-path.ts';
import { shortList } from '../base/text.ts';
import { isExactName, matchesPattern } from '../dialects/patterns.ts';
import { parseYaml } from '../dialects/yaml.ts';
import { annotationKey, annotationOf } from './annotations.ts';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, list, object, text, textMap, texts } from './fields.ts';
import { fluxObjectRef, localRef } from './reference-fields.ts';
import { listed } from './spec-references.ts';
import { ageColumn } from './status.ts';

/** The CRD that Flux installs refuses these kinds, so the annotation `event-sources` can name them instead. */
const argoKinds = ['Application', 'ImageUpdater'] as const;

const eventSource = fluxObjectRef.extend({
  kind: choice([...fluxObjectRef.shape.kind.options, ...argoKinds], 'The kind of the object.'),
});
export type EventSource = z.infer<typeof eventSource>;

interface AnnotatedMetadata {
  annotations?: Readonly<Record<string, string>>;
}

export const Alert = defineKind({
  group: 'notification.toolkit.fluxcd.io',
  version: 'v1beta3',
  kind: 'Alert',
  plural: 'alerts',
  categories: ['all', 'fluxcd', 'fluxcd-notifications'],
  columns: [ageColumn],
  spec: object('Sends the events of some objects to a Provider.', {
    providerRef: localRef('The Provider to send to.'),
    eventSources: list('The objects whose events are sent.', eventSource),
    eventSeverity: choice(['info', 'error'], 'Sends every event (info), or errors alone.').default('info'),
    inclusionList: texts('Regular expressions; a message must match one.').optional(),
    exclusionList: texts('Regular expressions; a message must match none.').optional(),
    eventMetadata: textMap('Fields to add to every event.').optional(),
    summary: text('The old spelling of eventMetadata.summary.').max(255).optional(),
    suspend,
  }),
  status: z.object({}),
  hasStatus: false,
  references: (spec, metadata) => [
    { at: ['providerRef'], to: { ...spec.providerRef, kind: 'Provider' }, type: 'needed' },
    ...listed(['eventSources'], 'watched', eventSourcesOf({ metadata, spec }), 'status').filter(
      ({ to }) => namespacePatternOf(to ?? {}) === undefined,
    ),
  ],
});
export type Alert = ResourceOf<typeof Alert>;

/** The `namespace` of an event source, if it is a glob or a /regex/. No namespace can have such a name. */
export function namespacePatternOf({ namespace }: { namespace?: string | undefined }): string | undefined {
  return namespace && !isExactName(namespace) ? namespace : undefined;
}

/** Those of the spec, then those of the annotation. An invalid annotation adds none, and `validate` reports it. */
export function eventSourcesOf(alert: {
  metadata: AnnotatedMetadata;
  spec: { eventSources: EventSource[] };
}): EventSource[] {
  return [...alert.spec.eventSources, ...(unlessInvalid(() => annotatedSourcesOf(alert)) ?? [])];
}

export function annotatedSourcesOf(alert: { metadata: AnnotatedMetadata }): EventSource[] {
  const key = annotationKey('event-sources');
  const invalid = (problem: string) =>
    new Failure('InvalidAnnotation', `the annotation ${key} is skipped: ${problem}`, {
      field: ['metadata', 'annotations', key],
      fix: 'Write a YAML list like that of spec.eventSources, such as [{kind: Application, name: "*"}]',
      terminal: true,
    });
  const written = annotationOf(alert, 'event-sources');
  if (!written?.trim()) return [];
  let parsed: unknown;
  try {
    parsed = parseYaml(written);
  } catch (error) {
    throw invalid(messageOf(error));
  }
  const { data, error } = z.array(eventSource.strict()).safeParse(parsed);
  if (!data) {
    throw invalid(
      shortList(
        error.issues.map(({ path, message }) =>
          [formatFieldPath(path.filter((step) => typeof step !== 'symbol')), message]
            .filter(Boolean)
            .join(': '),
        ),
        3,
        '; ',
      ),
    );
  }
  for (const source of data) {
    const [failure] = failuresOf(() => matchesPattern(namespacePatternOf(source) ?? 'any', ''));
    if (failure) throw invalid(failure.message);
  }
  return data;
}
