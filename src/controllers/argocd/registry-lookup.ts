import { trusting } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import type { TagList } from '../../clients/oci/recent-tags.ts';
import { RegistryRepository } from '../../clients/oci/repository.ts';
import { chooseVersion } from '../../engine/argocd/choose-version.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { ChosenImage } from '../../engine/argocd/image-location.ts';
import { repositoryOptionsOf, resolveEndpoint } from '../../engine/argocd/registries-conf.ts';
import { cosignPolicyOf } from '../../engine/argocd/signature-check.ts';
import type { ChoiceExplanation, TagLookup } from '../../engine/argocd/tag-lookup.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { fetchImageBuild } from '../../engine/images/select/image-builds.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { invalidateScriptOutput } from './read-logins.ts';
import { registryLogin } from './registry-login.ts';

/** The messages of each image's last choice, by its label. */
const sentWarnings = defineMemory(() => new Map<string, readonly string[]>());
/** Held for the runs that Argo CD's status starts before the next interval. */
const tagLists = defineMemory(() => new Map<string, TagList>());

/** Asks the image's registry which version it should be at. */
export async function chooseFromRegistry(
  followed: FollowedImage,
  current: TagLookup['current'],
  run: AppRun,
): Promise<ChosenImage> {
  const { ctx, settings, followers } = run;
  const pushedAt = followers?.pushTimesOf(followed.image);
  const since = Math.max(run.since, pushedAt?.() ?? 0);
  const { signal } = ctx;
  const { endpoint, image } = resolveEndpoint(settings.endpoints, followed.image);
  const signedBy = await readCosignKey(followed, run);
  const { source, ...login } = await registryLogin(followed, { endpoint, image }, run);
  const repository = new RegistryRepository(image, {
    ...login,
    mirrors: settings.mirrors,
    // The servers in registries.conf are the administrator's own.
    guard: endpoint ? trusting(ctx.addressGuard(), image.registry) : ctx.addressGuard(),
    ...repositoryOptionsOf(endpoint),
  });
  try {
    const onExplained = (explanation: ChoiceExplanation) => reportChoice(followed, explanation, run);
    const version = await chooseVersion(followed, {
      repository,
      order: endpoint?.order,
      since,
      pushedAt,
      onListed: (list) => ctx.memory(tagLists).set(followed.label, list),
      current,
      signedBy,
      onExplained,
      signal,
    });
    run.result.image(followed.label).chosen = formatVersion(version);
    const labels = async () =>
      (await fetchImageBuild(repository, version.digest ?? version.tag, followed.platforms, signal))
        ?.labels ?? {};
    return { followed, version, labels };
  } catch (error) {
    if (source && error instanceof Failure && error.reason === 'AuthenticationFailed')
      invalidateScriptOutput(source);
    throw error;
  }
}

/** As in Image Updater, the key is in the Application's namespace, wherever the ImageUpdater is. */
async function readCosignKey({ cosignKey }: FollowedImage, { claim, ctx }: AppRun) {
  if (!cosignKey) return undefined;
  if (claim) await ctx.access({ kind: 'Secret', name: cosignKey.secretName }, { from: claim.updater });
  return cosignPolicyOf(cosignKey, await ctx.secret(cosignKey.secretName));
}

function reportChoice(
  { label }: FollowedImage,
  { passedOver, warnings }: ChoiceExplanation,
  run: AppRun,
): void {
  const { ctx, result } = run;
  result.image(label).passedOver = passedOver.length > 0 ? passedOver : undefined;
  const sent = ctx.memory(sentWarnings);
  for (const { reason, message } of warnings)
    if (!sent.get(label)?.includes(message)) ctx.event('Warning', reason, `${label}: ${message}`);
  if (warnings.length === 0) sent.delete(label);
  else
    sent.set(
      label,
      warnings.map(({ message }) => message),
    );
}
