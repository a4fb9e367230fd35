import { Failure } from '../base/failure.ts';
import { closestMatch } from '../base/text.ts';

/** Flux's names, which its tools and its users' manifests rely on. */
export const FINALIZER = 'finalizers.fluxcd.io';
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const FORCE_AT = 'reconcile.fluxcd.io/forceAt';
export const RESET_AT = 'reconcile.fluxcd.io/resetAt';
export const ORIGIN_REVISION = 'org.opencontainers.image.revision';

/** Alerts and Providers have no status, so one that is failing has its conditions here, as JSON. */
export const CONDITIONS = 'status.fairlead.dev/conditions';

const PREFIX = 'fairlead.dev/';

interface AnnotationRule {
  kinds: readonly string[];
  /** Absent where the value is free text, which the code that uses it parses. */
  values?: readonly string[];
  namesSecret?: boolean;
}

const ownerKinds = ['Kustomization', 'HelmRelease'];
const proposerKinds = ['ImageUpdateAutomation', 'Application', 'ImageUpdater'];
const booleans = ['true', 'false'];

const annotations = {
  'policy-namespaces': { kinds: ['ImageUpdateAutomation'] },
  'pull-request': { kinds: proposerKinds, values: ['github', 'gitlab', 'gitea'] },
  'pull-request-secret': { kinds: [...proposerKinds, 'GitRepository'], namesSecret: true },
  'push-options': { kinds: ['GitRepository'] },
  'image-policies': { kinds: ownerKinds },
  'create-namespace': { kinds: ownerKinds, values: booleans },
  'counts-towards': { kinds: ['NamespaceGrant'] },
  adopt: { kinds: ownerKinds, values: booleans },
  'application-namespaces': { kinds: ['ImageUpdater'] },
  'event-sources': { kinds: ['Alert'] },
  suspend: { kinds: ['Application', 'ApplicationReport', 'ImageUpdater'], values: booleans },
  'dry-run': { kinds: ['Application', 'ImageUpdater'], values: booleans },
  'decrypt-namespaces': { kinds: ['Secret'] },
} satisfies Record<string, AnnotationRule>;

export type AnnotationName = keyof typeof annotations;

interface HasAnnotations {
  metadata: { annotations?: Readonly<Record<string, string>> };
}

/** `fairlead.dev/<name>`. */
export function annotationKey(name: AnnotationName): string {
  return PREFIX + name;
}

export function annotationOf(object: HasAnnotations, name: AnnotationName): string | undefined {
  return object.metadata.annotations?.[annotationKey(name)];
}

/** All `fairlead.dev/*` annotations. */
export function ownAnnotationsOf({ metadata }: HasAnnotations): Record<string, string> {
  return Object.fromEntries(
    Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(PREFIX)),
  );
}

/** Whether an owner asks to take over objects, and a Helm release, that another owner holds. */
export function wantsToAdopt(owner: HasAnnotations): boolean {
  return annotationOf(owner, 'adopt') === 'true';
}

/** Whether an owner asks for its missing namespaces to be created, and removed with it. */
export function wantsNamespaces(owner: HasAnnotations): boolean {
  return annotationOf(owner, 'create-namespace') === 'true';
}

/** A misspelt value counts as true, so that it lets nothing be written before it is reported. */
export function hasDryRunAnnotation(object: HasAnnotations): boolean {
  return (annotationOf(object, 'dry-run') ?? 'false') !== 'false';
}

const byKey = new Map<string, AnnotationRule>(
  Object.entries(annotations).map(([name, entry]) => [PREFIX + name, entry]),
);

/** Throws for a `fairlead.dev/*` annotation that would otherwise be silently ignored. */
export function checkAnnotations(object: HasAnnotations & { kind: string }): void {
  for (const [key, value] of Object.entries(object.metadata.annotations ?? {})) {
    if (key.startsWith(PREFIX)) checkAnnotation(object.kind, key, value);
  }
}

function checkAnnotation(kind: string, key: string, value: string): void {
  const invalid = (problem: string, fix: string) =>
    new Failure('InvalidAnnotation', `the annotation ${key} ${problem}`, {
      field: ['metadata', 'annotations', key],
      fix,
      terminal: true,
    });
  const annotation = byKey.get(key);
  if (!annotation) throw invalid('is unknown', `Did you mean ${closestMatch(key, byKey.keys())}?`);
  if (!annotation.kinds.includes(kind)) {
    throw invalid(`means nothing on this ${kind}`, `Move it to the ${annotation.kinds.join(' or ')}`);
  }
  if (annotation.namesSecret && !/^[a-z\d.-]*$/.test(value))
    throw invalid(`has the value ${JSON.stringify(value)}`, `Name a Secret in this ${kind}'s own namespace`);
  if (annotation.values && !annotation.values.includes(value)) {
    const allowed = annotation.values.map((entry) => JSON.stringify(entry)).join(' or ');
    throw invalid(`has the value ${JSON.stringify(value)}`, `Set it to ${allowed}`);
  }
}
