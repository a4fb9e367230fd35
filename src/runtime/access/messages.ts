import { findKind } from '../../api/kinds.ts';
import { referencesOf } from '../../api/spec-references.ts';
import type { RunContext } from '../context.ts';
import type { ObjectId } from './decide.ts';

/** Whose files and commits a kind's messages can quote. Any other kind quotes those of its sources. */
const quotedBy: Readonly<Record<string, 'nothing' | 'itself'>> = {
  ImageRepository: 'nothing',
  ImagePolicy: 'nothing',
  Application: 'itself',
  Bucket: 'itself',
  ExternalArtifact: 'itself',
  GitRepository: 'itself',
  HelmChart: 'itself',
  HelmRepository: 'itself',
  OCIRepository: 'itself',
  FluxInstance: 'itself',
  ResourceSet: 'itself',
  ResourceSetInputProvider: 'itself',
};

/**
 * Whether the run's namespace may read the messages in an object's events and conditions. They can quote any file
 * or commit that the object has read, and its spec. So that takes read access to it, and to all paths of its sources.
 */
export async function mayReadMessages(
  object: ObjectId,
  spec: unknown,
  ctx: Pick<RunContext, 'decide'>,
): Promise<boolean> {
  const quoted = quotedBy[object.kind];
  const own = await ctx.decide(object, { use: quoted === 'nothing' ? 'status' : 'read' });
  if (!own.allowed) return false;
  if (own.by !== 'Grant' || quoted === 'nothing') return true;
  if (quoted === 'itself') return own.paths === 'all';
  const sources = sourcesOf(object, spec);
  const decisions = await Promise.all(sources.map((source) => ctx.decide(source)));
  return sources.length > 0 && decisions.every((decision) => decision.allowed && decision.paths === 'all');
}

/** Empty if they aren't known. */
function sourcesOf(object: ObjectId, spec: unknown): ObjectId[] {
  const kind = findKind(object.kind);
  const parsed = kind?.spec.safeParse(spec).data;
  if (!kind || !parsed) return [];
  const references = referencesOf(kind, { metadata: object, spec: parsed });
  return references.flatMap(({ type, to }) => (type === 'source' ? to : []));
}
