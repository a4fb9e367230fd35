import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { listOrEmpty } from '../../base/schemas.ts';
import { parseJsonBody } from '../http/response.ts';
import { isDigest } from './name.ts';

export const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
];

const annotations = z
  .record(z.string(), z.string())
  .nullish()
  .transform((value) => value ?? {});

const platform = z.object({
  os: z.string().default(''),
  architecture: z.string().default(''),
  variant: z.string().optional(),
});
export type Platform = z.infer<typeof platform>;

const descriptor = z.object({
  mediaType: z.string().default(''),
  digest: z.string().refine(isDigest),
  size: z.number().int().min(0),
  annotations,
  artifactType: z.string().optional(),
  platform: platform.optional(),
});
export type Descriptor = z.infer<typeof descriptor>;

export const manifestSchema = z.object({
  schemaVersion: z.literal(2),
  artifactType: z.string().optional(),
  annotations,
  /** An image or artifact has `config` and `layers`; an index has `manifests`. */
  config: descriptor.optional(),
  layers: listOrEmpty(descriptor),
  manifests: listOrEmpty(descriptor),
});
export type Manifest = z.infer<typeof manifestSchema> & { digest: string };

export const configSchema = platform.extend({
  created: z.string().nullish(),
  config: z.object({ Labels: annotations }).nullish(),
});

export function parseRegistryResponse<T>(
  schema: z.ZodType<T>,
  what: string,
  answer: { label: string; body: Buffer },
  maxValues?: number,
): T {
  const result = schema.safeParse(parseJsonBody(answer, maxValues));
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join('.');
  const message = `${answer.label} is not ${what}${field ? ` (see its ${field})` : ''}`;
  throw new Failure('InvalidResponse', message, {
    fix: 'Check that the address is an OCI registry, and that a current tool pushed the image',
  });
}

/** Reads `os/architecture[/variant]`. */
export function parsePlatform(text: string): Platform {
  const [, os, architecture, variant] = /^(\w+)\/(\w+)(?:\/([\w.]+))?$/.exec(text.trim()) ?? [];
  if (os && architecture) return { os, architecture, variant };
  throw new Failure('InvalidSpec', `${JSON.stringify(text)} is not a platform`, {
    fix: 'Write it like linux/amd64 or linux/arm/v7',
    terminal: true,
  });
}

/** An empty `wanted` matches all but `unknown`, which marks an attestation. A missing variant matches all. */
export function matchesPlatform(offered: Platform, wanted: readonly Platform[]): boolean {
  if (wanted.length === 0) return offered.os !== 'unknown';
  return wanted.some(
    ({ os, architecture, variant }) =>
      os === offered.os &&
      architecture === offered.architecture &&
      (!variant || !offered.variant || variant === offered.variant),
  );
}
