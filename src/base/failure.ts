import { redact } from './redact.ts';

export interface FailureOptions {
  /** What the user should do, as one imperative sentence. */
  fix?: string;
  /** Only a changed spec or input can help, so retrying on a timer is pointless. */
  terminal?: boolean;
  /** The reason of the Stalled condition of a terminal failure, where it differs from that of Ready. */
  stalledReason?: string;
  /** The minimum delay before a retry, as the server requested. */
  retryAfterMs?: number;
  cause?: unknown;
}

/** The only error type that users see. Conditions, events, the CLI and the UI all use `describeError`. */
export class Failure extends Error {
  override readonly name: string = 'Failure';
  /** A condition reason, in CamelCase. */
  readonly reason: string;
  readonly fix: string | undefined;
  readonly terminal: boolean;
  readonly stalledReason: string | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(reason: string, message: string, options: FailureOptions = {}) {
    super(message, { cause: options.cause });
    this.reason = reason;
    this.fix = options.fix;
    this.terminal = options.terminal ?? false;
    this.stalledReason = options.stalledReason;
    this.retryAfterMs = options.retryAfterMs;
  }

  /** A copy whose message is prefixed with `subject`, optionally with another reason. */
  wrap(subject: string, reason = this.reason): Failure {
    return new Failure(reason, `${subject}: ${this.message}`, {
      fix: this.fix,
      terminal: this.terminal,
      retryAfterMs: this.retryAfterMs,
      cause: this,
    });
  }
}

export function unsupported(
  field: string,
  fix = 'Remove it; docs/compatibility.md lists what is supported',
): Failure {
  return new Failure('Unsupported', `${field} is not supported`, { fix, terminal: true });
}

/** `field` asks for a signature by `provider`, such as cosign. */
export function unsupportedSignature(field: string, provider: string): Failure {
  return unsupported(`${field} (a ${provider} signature)`, `To deploy without that check, remove ${field}`);
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** A mistake in a command's arguments, which has its own exit code. */
export function usageError(message: string, fix: string): Failure {
  return new Failure('InvalidUsage', message, { fix });
}

/** The `code` of a system or undici error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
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
  const message = messageOf(error).trim();
  const fix = error instanceof Failure ? error.fix : undefined;
  return fix ? `${message.replace(/\.$/, '')}. ${fix}` : message;
}
