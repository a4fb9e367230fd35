import type { z } from 'zod';
import { Failure } from '../base/failure.ts';
import type { KubeObject } from '../base/objects.ts';
import { some } from '../base/text.ts';
import type { Kind, Resource } from './kind.ts';

/** Parses an object at the boundary. A bad spec is a Failure that names the field. */
export function parseResource<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  return {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: { ...object.metadata, namespace: object.metadata.namespace ?? '' },
    spec: parsePart(kind, 'spec', kind.spec, object.spec),
    status: parsePart(kind, 'status', kind.status, object.status),
  };
}

function parsePart<T>(kind: Kind, part: string, schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `${fieldPath([part, ...issue.path])}: ${issue.message}`);
  throw new Failure('InvalidSpec', some(faults, 5, '; '), {
    fix: `Correct the ${kind.kind}; "kubectl explain ${kind.plural}.${part}" lists its fields`,
    terminal: true,
  });
}

/** `spec.images[0].name`. */
export function fieldPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}
