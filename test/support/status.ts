import type { LiveObject } from '../../lab/kube-client.ts';
import { conditionIn } from '../../lab/objects.ts';

/** Conditions that are present only while something is wrong or unfinished. */
const abnormal = [
  'Reconciling',
  'Stalled',
  'FetchFailed',
  'BuildFailed',
  'IncludeUnavailable',
  'StorageOperationFailed',
  'FixSuggested',
];

/** Their CRDs have no such field. */
const withoutObservedGeneration = ['ArtifactGenerator', 'ExternalArtifact'];

/** The rules that Flux's CLI and kstatus rely on, and that this object's status breaks. */
export function brokenInvariants(object: LiveObject): string[] {
  const { conditions = [], observedGeneration = -1 } = object.status ?? {};
  const generation = object.metadata.generation ?? 0;
  const holds = (type: string) => conditionIn(object, type)?.status === 'True';
  const ready = conditionIn(object, 'Ready');
  const rules = {
    'Ready is present': ready !== undefined,
    'Ready has a message': ready?.message !== '',
    'no condition appears twice': new Set(conditions.map(({ type }) => type)).size === conditions.length,
    'a Ready object has no abnormal condition': !holds('Ready') || !abnormal.some(holds),
    'an abnormal condition is removed, not set to False': abnormal.every(
      (type) => holds(type) || !conditionIn(object, type),
    ),
    'Reconciling and Stalled exclude each other': !(holds('Reconciling') && holds('Stalled')),
    'a Stalled object has Ready=False': !holds('Stalled') || ready?.status === 'False',
    'a Ready or Stalled object has observed the generation that its Ready condition names':
      withoutObservedGeneration.includes(object.kind) ||
      object.spec?.suspend === true ||
      !(holds('Ready') || holds('Stalled')) ||
      observedGeneration === ready?.observedGeneration,
    "a suggested fix is the end of Ready's message":
      ready?.message.endsWith(conditionIn(object, 'FixSuggested')?.message ?? '') ?? true,
    "Ready's message holds no Grant": !ready?.message.includes('"kind":"Grant"'),
    'nothing observes a future generation': [
      observedGeneration,
      ...conditions.map((c) => c.observedGeneration ?? 0),
    ].every((observed) => observed <= generation),
  };
  return Object.entries(rules).flatMap(([rule, kept]) => (kept ? [] : [rule]));
}
