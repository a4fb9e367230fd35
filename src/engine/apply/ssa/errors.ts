import { Kustomization } from '../../../api/kustomization.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { SecretRedactor } from '../../../base/secret-redactor.ts';
import { hasStatus, KubeError, UnknownKindError } from '../../../clients/kube/errors.ts';
import { holdsData } from '../deletion/data-loss.ts';

/** The ways in which Kubernetes, CEL rules and webhooks say that a field can't change. */
const IMMUTABLE =
  /immutable|may not (?:be )?change|cannot (?:be )?change|may not be updated|updates to .+ are forbidden/i;

/** A manifest that doesn't fit its schema, which the API server answers with status 500. */
const WRONG_TYPE = /typed patch object/;

export function isImmutableError(error: unknown): boolean {
  if (!hasStatus(error, 400, 403, 422)) return false;
  const messages =
    error.causes.length > 0 ? error.causes.map(({ message = '' }) => message) : [error.message];
  // The rejected value comes first, and is the user's own text.
  return messages.some((message) => IMMUTABLE.test(message.replace(/"(?:[^"\\]|\\.)*"/g, '')));
}

/** Tells the user how to allow recreating an object. */
export function forceAdvice(type: ObjectType): string {
  return holdsData(type)
    ? `give the object the annotation ${Kustomization.group}/force: enabled to have it recreated, which destroys the data that it holds`
    : 'set spec.force to have the object recreated';
}

function fixFor(error: unknown, ref: ObjectRef): string | undefined {
  if (error instanceof UnknownKindError) return 'Install its CRD first, or correct apiVersion and kind';
  if (!(error instanceof KubeError)) return undefined;
  if (isImmutableError(error)) return `Undo the change, or ${forceAdvice(ref)}`;
  if (error.status === 404 && error.message.startsWith('namespaces ')) {
    return 'Declare the Namespace, or set the annotation fairlead.dev/create-namespace: "true"';
  }
  if (error.status === 403 && / cannot |attempting to grant/.test(error.message)) {
    return 'Give the service account that right, or name another in spec.serviceAccountName';
  }
  const isInvalid = [400, 422].includes(error.status) || WRONG_TYPE.test(error.message);
  return isInvalid ? 'Correct the manifest' : undefined;
}

/** Names the object in whatever `request` throws, and adds the fix. */
export async function withObjectErrors<T>(
  ref: ObjectRef,
  request: () => Promise<T>,
  sent?: KubeObject,
  describe = objectFailure,
): Promise<T> {
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof KubeError || error instanceof UnknownKindError)) throw error;
    throw describe(ref, error, sent);
  }
}

/** As `withObjectErrors`, for the requests that come before a write. Flux calls them all the dry run. */
export function withDryRunErrors<T>(
  ref: ObjectRef,
  request: () => Promise<T>,
  sent?: KubeObject,
): Promise<T> {
  return withObjectErrors(ref, request, sent, dryRunFailure);
}

export function dryRunFailure(ref: ObjectRef, error: unknown, sent?: KubeObject, fix?: string): Failure {
  const reason = error instanceof KubeError && error.reason ? ` (${error.reason})` : '';
  const what = hasStatus(error, 404) ? 'not found' : `dry-run failed${reason}`;
  return failureOf(`${formatRef(ref)} ${what}`, error, sent, fix ?? fixFor(error, ref));
}

export function objectFailure(
  ref: ObjectRef,
  error: unknown,
  sent?: KubeObject,
  fix = fixFor(error, ref),
): Failure {
  return failureOf(formatRef(ref), error, sent, fix);
}

function failureOf(
  subject: string,
  error: unknown,
  sent: KubeObject | undefined,
  fix: string | undefined,
): Failure {
  const message = sent?.kind === 'Secret' ? withoutValues(messageOf(error), sent) : messageOf(error);
  return new Failure('ReconciliationFailed', `${subject}: ${message}`, { fix, cause: error });
}

function withoutValues(message: string, { data, stringData }: KubeObject): string {
  const valuesOf = (field: unknown) => Object.values(isRecord(field) ? field : {}).map(String);
  const secrets = new SecretRedactor();
  const decoded = valuesOf(data).map((value) => Buffer.from(value, 'base64').toString());
  for (const value of [...valuesOf(data), ...decoded, ...valuesOf(stringData)]) secrets.addContent(value);
  return secrets.clean(message.replace(/, got .*/s, ''));
}

/** Whether the API server certainly rejected the request. After any other error it may have taken effect. */
export function wasRefused(error: unknown): boolean {
  const cause = error instanceof Failure ? error.cause : error;
  if (cause instanceof KubeError) return cause.status < 500 || WRONG_TYPE.test(cause.message);
  return cause instanceof UnknownKindError;
}
