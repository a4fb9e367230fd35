import type { ImagePolicy, ImageRef } from '../../../api/image-policy.ts';
import type { ImageRepository } from '../../../api/image-repository.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { locate, parseRepository, splitImage } from '../../../clients/oci/name.ts';
import { Repository } from '../../../clients/oci/repository.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { userLogin } from '../../../engine/credentials/docker-helper.ts';
import type { Claim } from '../../../engine/images/fields/claims.ts';
import { resolveImage } from '../../../engine/images/select/resolve.ts';
import { type Scan, scanTags } from '../../../engine/images/select/scan.ts';
import type { KnownPolicy } from '../walk/automations.ts';
import { isUnknown } from '../walk/unknown.ts';

type Source = ImageRepository['spec'];

/** Scans registries as the user, and chooses as the controller does. */
export class Chooser {
  readonly #mirrors: Mirrors;
  readonly #signal: AbortSignal;
  readonly #scans = new Map<string, Promise<{ repository: Repository; scan: Scan }>>();

  constructor(mirrors: Mirrors, signal: AbortSignal) {
    this.#mirrors = mirrors;
    this.#signal = signal;
  }

  /** `claims` are the places that follow the policy. They stand for its earlier choice, which no status holds here. */
  async choose({ policy, repository: source }: KnownPolicy, claims: readonly Claim[]): Promise<ImageRef> {
    if (!policy) throw unusable('the ImagePolicy is invalid', 'Run "fairlead check" to see why');
    if (!source)
      throw unusable(
        'its ImageRepository is not in this checkout, or is invalid',
        'Declare it here, or run "fairlead check"',
      );
    const [spec, sourceSpec] = [policy.resource.spec, source.resource.spec];
    if (
      isUnknown([spec.policy, withoutGroups(spec.filterTags), sourceSpec.image, sourceSpec.exclusionList])
    ) {
      throw unusable(
        'it uses a variable whose value is not in this checkout',
        'Set the variable in spec.postBuild, or in a ConfigMap here',
      );
    }
    const { repository, scan } = await this.#scan(sourceSpec);
    const offer = {
      source: sourceSpec,
      tags: scan.tags,
      digestOf: (tag: string) => repository.digestOf(tag, this.#signal),
    };
    return (await resolveImage(spec, offer, currentOf(sourceSpec.image, claims))).image;
  }

  #scan(source: Source) {
    const key = canonicalJson([source.image, source.exclusionList, source.insecure]);
    const scanning =
      this.#scans.get(key) ??
      this.#open(source).then(async (repository) => ({
        repository,
        scan: await scanTags(repository, source, this.#signal, performance.now()),
      }));
    this.#scans.set(key, scanning);
    return scanning;
  }

  async #open({ image: name, insecure, timeout }: Source): Promise<Repository> {
    const image = parseRepository(name);
    const fetchedFrom = locate(image, this.#mirrors);
    const credentials =
      (await userLogin(fetchedFrom, this.#signal)) ?? (await userLogin(image, this.#signal));
    return new Repository(image, {
      credentials,
      loginFix: `Check the image's name, and run "docker login ${fetchedFrom.registry}"`,
      insecure,
      timeoutMs: parseDuration(timeout ?? '60s'),
      mirrors: this.#mirrors,
    });
  }
}

/** In `extract`, a group of the pattern may be spelled like a variable. With `$$` it still awaits a substitution. */
function withoutGroups({ pattern = '', extract = '' }: ImagePolicy['spec']['filterTags'] = {}): string[] {
  const isGroup = (name: string) => /^\d+$/.test(name) || pattern.includes(`<${name}>`);
  return [pattern, extract.replace(/(?<!\$)\$\{(\w+)\}/g, (whole, name) => (isGroup(name) ? '' : whole))];
}

function unusable(message: string, fix: string): Failure {
  return new Failure('DependencyNotReady', message, { fix });
}

function currentOf(name: string, claims: readonly Claim[]): ImageRef | undefined {
  const parts = claims.map(({ setter, policy, current }) => {
    const field = setter.slice(policy.length + 1);
    if (field === 'digest') return { digest: current };
    return field === 'name' ? {} : splitImage(field === 'tag' ? `${name}:${current}` : current);
  });
  const only = (field: 'tag' | 'digest') => {
    const values = new Set(parts.flatMap((part: { tag?: string; digest?: string }) => part[field] || []));
    return values.size === 1 ? [...values][0] : undefined;
  };
  const tag = only('tag');
  return tag === undefined ? undefined : { name, tag, digest: only('digest') };
}
