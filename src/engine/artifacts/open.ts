import { Bucket } from '../../api/bucket.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { type CommonStatus, type Condition, conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRepository } from '../../api/helm-repository.ts';
import { OCIRepository } from '../../api/oci-repository.ts';
import type { Artifact } from '../../api/status.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, Failure, unsupported } from '../../base/failure.ts';
import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { AccessOptions, RunContext } from '../../runtime/context.ts';
import { CopyWithheld } from './download.ts';
import { lapsedRight, type Provenance, refusalOfCopy } from './provenance.ts';
import { isMadeHere, isRebuilding, waitForRebuild } from './rebuild.ts';
import { ArtifactLost, type ArtifactStore } from './store.ts';

export type ArtifactSourceStatus = CommonStatus & { artifact?: Artifact };
type Source = Resource<unknown, ArtifactSourceStatus>;

type Cause = Pick<Condition, 'reason' | 'message'>;

interface OpenOptions extends AccessOptions {
  /** The paths that those who see the reader's status may read. Default: those of the reader. */
  quotable?: PathScope;
}

export const sourceKinds: ReadonlyArray<Kind<unknown, ArtifactSourceStatus>> = [
  GitRepository,
  OCIRepository,
  ExternalArtifact,
  HelmChart,
  HelmRepository,
  Bucket,
];

export interface SourceRef {
  kind: string;
  name: string;
  /** Default: the namespace of the object being reconciled. */
  namespace?: string;
}

/** No usable artifact yet. The caller returns `waiting(…, message)`, and is requeued when there is one. */
export interface SourceUnavailable {
  available: false;
  why: 'NotFound' | 'NoArtifact' | 'Unverified';
  /** Names the source, the cause and the fix. */
  message: string;
}

interface AvailableSource {
  available: true;
  source: ObjectId;
  artifact: Artifact;
  revision: string;
  metadata: Readonly<Record<string, string>>;
  /** The paths that the caller may read. A change must invalidate any cache built from the source. */
  paths: PathScope;
}

export interface OpenSource extends AvailableSource {
  /** Whose rights it was opened with. */
  reader: ObjectId;
  /** The rights that the artifact was made with. They all held when it was opened. */
  provenance: Provenance;
  /** It throws AccessDenied for any path outside `paths`. */
  tree: FileTree;
  /** The whole artifact, for comparing and sharing. Pass it through `restrict` before building from it. */
  unrestricted: FileTree;
  /** Limits any artifact of this source to `paths`. */
  restrict(tree: FileTree): FileTree;
}

export interface SourceArchive extends AvailableSource {
  /** The bytes as stored: a packaged chart, or a repository's index. Reading them needs access to all paths. */
  read(): Promise<Buffer>;
}

/** For a Kustomization's or a HelmRelease's source. The gate doesn't concern ArtifactGenerators. */
export function checkSourceGate(
  { kind, name, namespace }: SourceRef,
  ctx: Pick<RunContext, 'self'> & { settings: Pick<RunContext['settings'], 'gates'> },
): void {
  if (kind !== ExternalArtifact.kind || ctx.settings.gates.ExternalArtifact) return;
  const source = formatRef({ kind, name, namespace: namespace || ctx.self.namespace });
  throw new Failure('AccessDenied', `can't access '${source}', ExternalArtifact feature gate is disabled`, {
    fix: 'Use another kind of source, or run Fairlead without --feature-gates=ExternalArtifact=false',
    terminal: true,
  });
}

/** The files of a source that the caller may read. A new artifact requeues the caller. */
export async function openSource(
  ctx: RunContext,
  store: ArtifactStore,
  ref: SourceRef,
  options: AccessOptions = {},
): Promise<OpenSource | SourceUnavailable> {
  const found = await observeSource(ctx, store, ref, options);
  if (!found.available) return found;
  const { refuse, explain, checkCopy, ...facts } = found;
  const files = await store.files(facts.source, facts.artifact, ctx.signal).catch(explain);
  if ('failure' in files) {
    if (files.isLost) return unavailable('NoArtifact', ctx.describe(files.failure));
    throw files.failure;
  }
  const { tree: unrestricted, provenance } = files;
  await checkCopy(provenance);
  const restrict = (tree: FileTree) => restrictTree(tree, facts.paths, refuse);
  const reader = options.from ?? ctx.self;
  return { ...facts, reader, provenance, tree: restrict(unrestricted), unrestricted, restrict };
}

/** For the maker of a copy, which it must withdraw if any source is unverified, even if another is missing. */
export async function openSources<T>(
  ctx: RunContext,
  store: ArtifactStore,
  entries: readonly T[],
  refOf: (entry: T) => SourceRef,
): Promise<Array<[T, OpenSource]> | SourceUnavailable> {
  const opened: Array<[T, OpenSource]> = [];
  let missing: SourceUnavailable | undefined;
  for (const entry of entries) {
    const source = await openSource(ctx, store, refOf(entry));
    if (source.available) opened.push([entry, source]);
    else if (source.why === 'Unverified') return source;
    else missing ??= source;
  }
  return missing ?? opened;
}

/** Like `openSource`, but gives the whole archive as bytes, and loads it only when `read` is called. */
export async function openArchive(
  ctx: RunContext,
  store: ArtifactStore,
  ref: SourceRef,
  options: OpenOptions = {},
): Promise<SourceArchive | SourceUnavailable> {
  const found = await observeSource(ctx, store, ref, options);
  if (!found.available) return found;
  const { refuse, explain, checkCopy, ...facts } = found;
  if (facts.paths !== 'all') throw refuse('');
  const read = async () => {
    const archive = await store.archive(facts.source, facts.artifact, ctx.signal).catch(explain);
    if ('failure' in archive) throw archive.failure;
    await checkCopy(archive.provenance);
    return archive.bytes;
  };
  // A run that only corrects drift reads nothing. This read fails, unless the copy has been made again.
  if (await lapsedRight(await store.provenanceOf(facts.source, facts.artifact), ctx)) await read();
  return { ...facts, read };
}

/** One digest of all the artifacts that an ArtifactGenerator has read, with their aliases. */
export function sourcesDigest(artifacts: ReadonlyArray<readonly [string, Artifact | undefined]>): string {
  return `sha256:${fingerprint(artifacts.map(([alias, artifact]) => [alias, artifact?.digest, artifact?.revision]))}`;
}

async function observeSource(ctx: RunContext, store: ArtifactStore, ref: SourceRef, options: OpenOptions) {
  const kind = sourceKinds.find((candidate) => candidate.kind === ref.kind);
  if (!kind)
    throw unsupported(
      `a source of the kind ${ref.kind}`,
      'Refer to a GitRepository, OCIRepository or Bucket',
    );
  const { namespace, paths, refuse } = await ctx.access(ref, options);
  const source = { kind: ref.kind, namespace, name: ref.name };
  const state = await ctx.observe(kind, source, usableArtifact, options);
  /** The source's message can quote any of its files, and the reader repeats it in its own status. */
  const quote = ({ reason, message }: Cause) =>
    (options.quotable ?? paths) === 'all' ? message : `${reason}. Its owner can see the details`;
  if ('why' in state) {
    const isAwaited = state.why === 'NoArtifact' && (await ctx.observe(kind, source, isRebuilding, options));
    if (isAwaited) await waitForRebuild(ctx);
    return unavailable(
      state.why,
      `${formatRef(source)} ${state.message}${state.cause ? `: ${quote(state.cause)}` : ''}`,
    );
  }
  const { revision, metadata = {} } = state;
  const checkCopy = async (provenance: Provenance) => {
    const refusal = await refusalOfCopy(source, provenance, ctx);
    if (!refusal) return;
    store.awaitRenewal(source, state, ctx.wake);
    throw refusal;
  };
  /** `isLost` means that only the source can help, so a retry is of no use. */
  const explain = async (error: unknown) => {
    if (error instanceof CopyWithheld) {
      await checkCopy(error.provenance);
      return { failure: error.wrap(formatRef(source)), isLost: false };
    }
    const blocker = await ctx.observe(kind, source, restoreBlocker, options);
    if (blocker) return { failure: notRestored(source, quote(blocker)), isLost: true };
    // Its address may be that of the controller that we took over from, so a failed download means nothing yet.
    const isGone = !(await store.findOnDisk(source, state)) || ctx.superseded.aborted;
    if (isGone && store.origin !== '' && (await isMadeHere(kind, source, ctx))) await waitForRebuild(ctx);
    const failure = asFailure(error, 'ArtifactFailed').wrap(formatRef(source), 'ArtifactFailed');
    return { failure, isLost: error instanceof ArtifactLost };
  };
  return {
    available: true as const,
    source,
    artifact: state,
    revision,
    metadata,
    paths,
    refuse,
    explain,
    checkCopy,
  };
}

function notRestored(source: ObjectId, cause: string): Failure {
  const message = `${formatRef(source)} is suspended, and its artifact is gone from storage: ${cause}`;
  return new Failure('ArtifactFailed', message, {
    fix: 'Resume it; to choose the revision, pin one in its spec first',
  });
}

function restoreBlocker(source: Source | undefined): Cause | undefined {
  const stored = source && isSuspended(source) ? conditionOf(source.status, 'ArtifactInStorage') : undefined;
  return causeIn(stored);
}

function causeIn(condition: Condition | undefined): Cause | undefined {
  return condition?.status === 'False' ? { reason: condition.reason, message: condition.message } : undefined;
}

function unavailable(why: SourceUnavailable['why'], message: string): SourceUnavailable {
  return { available: false, why, message };
}

function usableArtifact(
  source: Source | undefined,
): Artifact | (SourceUnavailable & { cause?: Cause | undefined }) {
  if (!source) return unavailable('NotFound', 'was not found. Create it, or correct the reference to it');
  const cause = causeIn(conditionOf(source.status, 'Ready'));
  const yet = cause ? '' : ' yet';
  if (!isVerified(source)) {
    // A suspended source stays Ready when it fails a check.
    const fault = cause ?? causeIn(conditionOf(source.status, 'SourceVerified'));
    return {
      ...unavailable('Unverified', `has not passed its spec.verify${fault ? '' : ' yet'}`),
      cause: fault,
    };
  }
  return source.status.artifact ?? { ...unavailable('NoArtifact', `has no artifact${yet}`), cause };
}

/** An artifact must not be deployed if it predates the current spec.verify, or the last check failed. */
function isVerified(source: Source): boolean {
  const { metadata, spec, status } = source;
  if (valueAt(spec, 'verify') === undefined) return true;
  const verified = conditionOf(status, 'SourceVerified');
  // Suspending raises the generation by one, and not every kind of source is checked after that.
  const since = (metadata.generation ?? 0) - (isSuspended(source) ? 1 : 0);
  return verified?.status === 'True' && (verified.observedGeneration ?? -1) >= since;
}
