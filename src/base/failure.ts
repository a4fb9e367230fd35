import { type FieldPath, formatFieldPath } from './field-path.ts';
import type { KubeObject } from './objects.ts';
import { redact } from './redact.ts';

/** Causes that code tells apart, where the reason, which is Flux's, is too coarse. */
export type FailureCode =
  | 'AddressRefused'
  | 'BranchNotFound'
  | 'CredentialsRefused'
  | 'Decryption'
  | 'HostKeyChanged'
  | 'HostKeyUnknown'
  | 'IdentityUnavailable'
  | 'InvalidGitRef'
  | 'KeysElsewhere'
  | 'NotInSource'
  | 'NotRenderable'
  | 'OutOfMemory'
  | 'PlainHttp'
  | 'RateLimited'
  | 'ServerUnavailable'
  | 'SshKeyMissing'
  | 'Substitution'
  | 'TimedOut'
  | 'UntrustedCertificate'
  | 'UntrustedGitCertificate';

export interface FailureOptions {
  code?: FailureCode;
  /** The field of the failing object that is at fault. */
  field?: FieldPath;
  /** What the user should do, as one imperative sentence. */
  fix?: string;
  /** The Grant or NamespaceGrant that the fix asks for. It is too long for a message, so it is shown apart. */
  grant?: KubeObject;
  /** Stands in for the message in the Alerts of those who may not read the object's files. It quotes none. */
  summary?: string;
  /** Only a changed spec or input can help, so retrying on a timer is pointless. */
  terminal?: boolean;
  /** The reason of the Stalled condition of a terminal failure, where it differs from that of Ready. */
  stalledReason?: string;
  /** The message of that condition, where it differs from that of Ready. */
  stalledMessage?: string;
  /** The reason of its event, where it differs from that of Ready. */
  eventReason?: string;
  /** Emit no event, as when the run or an earlier one has reported the failure itself. */
  quiet?: boolean;
  /** The minimum delay before a retry, as the server requested. */
  retryAfterMs?: number;
  cause?: unknown;
}

/** The only error type that users see. Conditions, events, the CLI and the UI all use `describeError`. */
export class Failure extends Error {
  override readonly name: string = 'Failure';
  /** A condition reason, in CamelCase. */
  readonly reason: string;
  readonly code: FailureCode | undefined;
  readonly field: FieldPath | undefined;
  readonly fix: string | undefined;
  readonly grant: KubeObject | undefined;
  readonly summary: string | undefined;
  readonly terminal: boolean;
  readonly stalledReason: string | undefined;
  readonly stalledMessage: string | undefined;
  readonly eventReason: string | undefined;
  readonly quiet: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(reason: string, message: string, options: FailureOptions = {}) {
    super(message, { cause: options.cause });
    this.reason = reason;
    this.code = options.code;
    this.field = options.field;
    this.fix = options.fix;
    this.grant = options.grant;
    this.summary = options.summary;
    this.terminal = options.terminal ?? false;
    this.stalledReason = options.stalledReason;
    this.stalledMessage = options.stalledMessage;
    this.eventReason = options.eventReason;
    this.quiet = options.quiet ?? false;
    this.retryAfterMs = options.retryAfterMs;
  }

  /** A plain Failure with the same data, but for `changes`. */
  with({
    reason = this.reason,
    message = this.message,
    ...changes
  }: FailureOptions & { reason?: string; message?: string }): Failure {
    return new Failure(reason, message, { ...this, cause: this, ...changes });
  }

  /** A copy whose message is prefixed with `subject`, optionally with another reason. */
  wrap(subject: string, reason = this.reason): Failure {
    return this.with({ reason, message: `${subject}: ${this.message}` });
  }
}

/** Runs `parse` on a field's value. Its Failure then names that field, and has `reason` if one is given. */
export function inField<T>(field: FieldPath, parse: () => T, reason?: string): T {
  try {
    return parse();
  } catch (error) {
    throw asFailure(error, 'InvalidSpec').wrap(formatFieldPath(field), reason).with({ field });
  }
}

/** Prefixes the error of `compute` with `subject`. An error that is no Failure gets `reason`. */
export function withSubject<T>(subject: string, reason: string, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    throw asFailure(error, reason).wrap(subject);
  }
}

/** Runs each check, and collects the Failures that they throw. */
export function failuresOf(...checks: ReadonlyArray<() => unknown>): Failure[] {
  return checks.flatMap((check) => {
    try {
      check();
      return [];
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  });
}

/** Turns a Failure into undefined, so that one invalid object can't fail the work on others. */
export function unlessInvalid<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** Undefined if `promise` rejects with an error that `isExpected`. */
export function unlessRejected<T>(
  promise: Promise<T>,
  isExpected: (error: unknown) => boolean,
): Promise<T | undefined> {
  return promise.catch((error: unknown) => (isExpected(error) ? undefined : Promise.reject(error)));
}

/** Returns a Failure instead of throwing it. Any other error is still thrown. */
export async function orFailure<T>(action: () => Promise<T> | T): Promise<T | Failure> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Turns any error into undefined, for a parser or a system call that can only say no by throwing. */
export function unlessThrows<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

export function unsupported(
  what: string,
  fix = 'Remove it; docs/compatibility.md lists what is supported',
): Failure {
  return new Failure('Unsupported', `${what} is not supported`, { fix, terminal: true });
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** A mistake in a command's arguments, which has its own exit code. */
export function usageError(message: string, fix: string): Failure {
  return new Failure('InvalidUsage', message, { fix });
}

/** The `code` of a system or undici error, such as `ENOENT`. The code of a Failure is not one of these. */
export function errorCode(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof Failure) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Returns a Failure unchanged, and wraps any other error in a Failure with this reason. */
export function asFailure(error: unknown, reason: string): Failure {
  return error instanceof Failure ? error : new Failure(reason, messageOf(error), { cause: error });
}

/** The cause and the fix in one text, with secrets removed. */
export function describeError(error: unknown, secrets: Iterable<string> = []): string {
  return redact(causeAndFix(error), secrets);
}

/** The cause and the fix in one text. Secrets are NOT removed. */
export function causeAndFix(error: unknown): string {
  return withFix(messageOf(error), error instanceof Failure ? error.fix : undefined);
}

export function withFix(cause: string, fix: string | undefined): string {
  return fix ? `${cause.trim().replace(/\.$/, '')}. ${fix}` : cause.trim();
}

/** Undoes `withFix`. A text that doesn't end with this fix stays whole. */
export function splitFix(text: string, fix: string | undefined): { message: string; fix?: string } {
  const ending = withFix('', fix);
  return fix && text.endsWith(ending) ? { message: text.slice(0, -ending.length), fix } : { message: text };
}
