import { Failure } from '../base/failure.ts';
import { nearest } from '../base/text.ts';

/** Flux's names, which its tools and its users' manifests rely on. */
export const FINALIZER = 'finalizers.fluxcd.io';
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const FORCE_AT = 'reconcile.fluxcd.io/forceAt';
export const RESET_AT = 'reconcile.fluxcd.io/resetAt';
export const WATCH_LABEL = 'reconcile.fluxcd.io/watch';

const PREFIX = 'fairlead.dev/';

interface Annotation {
  kinds: readonly string[];
  /** Absent where the value is free text, which the code that uses it parses. */
  values?: readonly string[];
}

const appliers = ['Kustomization', 'HelmRelease'];
const booleans = ['true', 'false'];

const annotations = {
  'policy-namespaces': { kinds: ['ImageUpdateAutomation'] },
  'pull-request': { kinds: ['ImageUpdateAutomation'], values: ['github', 'gitlab', 'gitea'] },
  'pull-request-secret': { kinds: ['ImageUpdateAutomation'] },
  'image-policies': { kinds: appliers },
  'create-namespace': { kinds: appliers, values: booleans },
  adopt: { kinds: appliers, values: booleans },
  'application-namespaces': { kinds: ['ImageUpdater'] },
} satisfies Record<string, Annotation>;

export type AnnotationName = keyof typeof annotations;

interface Annotated {
  metadata: { annotations?: Readonly<Record<string, string>> };
}

/** `fairlead.dev/<name>`. */
export function annotationKey(name: AnnotationName): string {
  return PREFIX + name;
}

export function annotationOf(object: Annotated, name: AnnotationName): string | undefined {
  return object.metadata.annotations?.[annotationKey(name)];
}

const byKey = new Map<string, Annotation>(
  Object.entries(annotations).map(([name, entry]) => [PREFIX + name, entry]),
);

/** Throws for a `fairlead.dev/*` annotation that would otherwise do nothing, in silence. */
export function checkAnnotations(object: Annotated & { kind: string }): void {
  for (const [key, value] of Object.entries(object.metadata.annotations ?? {})) {
    if (key.startsWith(PREFIX)) checkAnnotation(object.kind, key, value);
  }
}

function checkAnnotation(kind: string, key: string, value: string): void {
  const invalid = (fault: string, fix: string) =>
    new Failure('InvalidAnnotation', `the annotation ${key} ${fault}`, { fix, terminal: true });
  const annotation = byKey.get(key);
  if (!annotation) throw invalid('is unknown', `Did you mean ${nearest(key, byKey.keys())}?`);
  if (!annotation.kinds.includes(kind)) {
    throw invalid(`means nothing on this ${kind}`, `Move it to the ${annotation.kinds.join(' or ')}`);
  }
  if (annotation.values && !annotation.values.includes(value)) {
    const allowed = annotation.values.map((entry) => JSON.stringify(entry)).join(' or ');
    throw invalid(`has the value ${JSON.stringify(value)}`, `Set it to ${allowed}`);
  }
}
