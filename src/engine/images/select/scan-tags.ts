import type { ImageRepository } from '../../../api/image-repository.ts';
import { createYielder, withDeadline } from '../../../base/concurrency.ts';
import { sha256 } from '../../../base/digest.ts';
import { asFailure, Failure, inField, withSubject } from '../../../base/failure.ts';
import { UNREACHABLE } from '../../../clients/kube/errors.ts';
import { parseRepository } from '../../../clients/oci/name.ts';
import { recentTags, type TagList } from '../../../clients/oci/recent-tags.ts';
import type { RegistryRepository } from '../../../clients/oci/repository.ts';
import { formatDuration, parseDuration } from '../../../dialects/duration.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import { openRepository, type RegistryContext } from '../../credentials/registry.ts';

type ImageRepositorySpec = ImageRepository['spec'];

/** Flux applies it to an empty list too. */
const DEFAULT_EXCLUSIONS = ['^.*\\.sig$'];
/** The default timeout is the interval, which may be too short for any registry. */
const MIN_DEFAULT_TIMEOUT_MS = 15_000;
/** As in Flux. */
const MIN_TIMEOUT_MS = 1000;

export interface TagScan {
  /** The tags that aren't excluded, in descending order. */
  tags: readonly string[];
  /** Changes when `tags` does, which Flux's Adler-32 doesn't always. */
  revision: string;
  /** This reference keeps the list cached for other scans of the same image. */
  list: TagList;
}

export function exclusionsOf({ exclusionList }: Pick<ImageRepositorySpec, 'exclusionList'>): string[] {
  return exclusionList.length > 0 ? exclusionList : DEFAULT_EXCLUSIONS;
}

/** A test for the tags that an ImageRepository leaves out. */
export function exclusionFilter(spec: Pick<ImageRepositorySpec, 'exclusionList'>): (tag: string) => boolean {
  const compile = () => exclusionsOf(spec).map((pattern) => compileRegex(pattern));
  const patterns = withSubject('scan failed', 'ReadOperationFailed', () =>
    inField(['spec', 'exclusionList'], compile, 'ReadOperationFailed'),
  );
  return (tag) => patterns.some((pattern) => pattern.test(tag));
}

/** The repository that an ImageRepository names, with its credentials. */
export async function openImageRepository(
  spec: ImageRepositorySpec,
  context: RegistryContext,
): Promise<RegistryRepository> {
  const timeoutMs = Math.max(parseDuration(spec.timeout ?? '60s'), MIN_TIMEOUT_MS);
  // As in Flux, and unlike on a source, a provider takes precedence over a Secret.
  const isCloud = (spec.provider ?? 'generic') !== 'generic';
  const [own, within] = isCloud
    ? [
        { ...spec, secretRef: undefined },
        { ...context, pullSecretsOf: async () => [] },
      ]
    : [spec, context];
  try {
    return await openRepository(parseRepository(spec.image), own, within, timeoutMs);
  } catch (error) {
    const failure = asFailure(error, 'AuthenticationFailed');
    throw failure.terminal || failure.reason === UNREACHABLE
      ? failure
      : failure.wrap(`failed to configure authentication options: ${spec.image}`, 'AuthenticationFailed');
  }
}

/** Lists the tags, or reuses a list for the same image and credentials, started at `since` or later. */
export async function scanTags(
  repository: RegistryRepository,
  spec: ImageRepositorySpec,
  signal: AbortSignal,
  since = 0,
): Promise<TagScan> {
  const isExcluded = exclusionFilter(spec);
  const timeoutMs = spec.timeout
    ? Math.max(parseDuration(spec.timeout), MIN_TIMEOUT_MS)
    : Math.max(parseDuration(spec.interval), MIN_DEFAULT_TIMEOUT_MS);
  const timedOut = () =>
    new Failure('Timeout', `the registry did not list all tags within ${formatDuration(timeoutMs)}`, {
      code: 'TimedOut',
      fix: 'Check that it is reachable from here, or raise spec.timeout',
    });
  const list = await withDeadline(signal, timeoutMs, timedOut, (limit) =>
    recentTags(repository, since, limit),
  ).catch((error: unknown) => {
    throw asFailure(error, 'ReadOperationFailed').wrap(`scan failed: ${spec.image}`, 'ReadOperationFailed');
  });

  const tags: string[] = [];
  const pace = createYielder();
  for (const tag of list.tags) {
    if (!isExcluded(tag)) tags.push(tag);
    await pace();
  }
  tags.sort().reverse();
  return { tags, revision: sha256(tags.join('\n')).slice(0, 16), list };
}
