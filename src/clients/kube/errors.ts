import { z } from 'zod';
import { unlessRejected } from '../../base/failure.ts';
import type { ObjectType } from '../../base/objects.ts';

/** The Failure reason when the API server didn't respond. It implies nothing about the request itself. */
export const UNREACHABLE = 'ClusterUnreachable';

const text = z.string().optional();
const statusCause = z.object({ reason: text, message: text, field: text });
const statusBody = z.object({
  message: text,
  reason: text,
  details: z.object({ causes: z.array(statusCause).optional() }).optional(),
});

/** An error status from the API server. Not a Failure: only the caller knows the reason and the fix. */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly status: number;
  /** The Kubernetes status reason, such as `Invalid`, `Conflict` or `AlreadyExists`. */
  readonly reason: string;
  readonly causes: z.infer<typeof statusCause>[];

  constructor(status: number, body: unknown) {
    const { data } = statusBody.safeParse(body);
    super(data?.message || `the API server answered ${status}`);
    this.status = status;
    this.reason = data?.reason ?? '';
    this.causes = data?.details?.causes ?? [];
  }
}

export class UnknownKindError extends Error {
  override readonly name = 'UnknownKindError';

  constructor({ apiVersion, kind }: ObjectType) {
    super(`the cluster serves no kind ${kind} in ${apiVersion}`);
  }
}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** Undefined where RBAC refuses the read, as it may for an instance that holds only Roles. */
export function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  return unlessRejected(read, (error) => hasStatus(error, 403));
}

/** Undefined if the cluster doesn't serve the kind. */
export function unlessUnknownKind<T>(request: Promise<T>): Promise<T | undefined> {
  return unlessRejected(request, (error) => error instanceof UnknownKindError);
}

/** How often a write is tried again after it lost to another writer. */
export const MAX_CONFLICTS = 8;
