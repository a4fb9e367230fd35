/** Finds the faults in one Application's settings that show without a registry or a Git server. */
import { Application } from '../../../api/application.ts';
import type { UpdaterImage, WriteBackConfig } from '../../../api/image-updater.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { parseGitUrl } from '../../../clients/git/remote.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import {
  authorizeCredentials,
  type CredentialUser,
  credentialUserOf,
} from '../../../engine/argocd/credential-access.ts';
import {
  parseCredentialSource,
  type RegistryCredentialSource,
} from '../../../engine/argocd/credential-source.ts';
import { parseFollowedImage } from '../../../engine/argocd/followed-image.ts';
import { type UpdaterClaim, updateConfigOf } from '../../../engine/argocd/updater-claims.ts';
import { parseWriteBackMethod } from '../../../engine/argocd/write-back-method.ts';
import type { CachedAccess } from '../../../runtime/access/cached-access.ts';
import { secretNotFound } from '../../../runtime/core-kinds.ts';
import type { ClusterReader } from '../cluster.ts';
import type { Instance } from '../instance.ts';

interface Services {
  kube: ClusterReader;
  instance: Instance;
  access: CachedAccess;
}

export async function settingFaults(
  object: KubeObject,
  claim: UpdaterClaim | undefined,
  services: Services,
): Promise<Failure[]> {
  const faults: Failure[] = [];
  const attempt = async <T>(check: () => T | Promise<T>) => {
    const outcome = await orFailure(async () => check());
    return outcome instanceof Failure ? void faults.push(outcome) : outcome;
  };
  const use = (source: RegistryCredentialSource, host: string) =>
    checkCredentials(source, host, userOf(object, claim, services), services);

  const checkImage = async (entry: UpdaterImage) => {
    const { pullSecret, image } = parseFollowedImage(entry);
    if (pullSecret) await use(parseCredentialSource(pullSecret), image.registry);
  };
  const checkWriteBack = async ({ method: text, gitConfig }: WriteBackConfig) => {
    const method = parseWriteBackMethod(text);
    const url = gitConfig?.repository ?? textAt(object.spec, 'source', 'repoURL');
    // Which of several sources is written to shows only when they are read.
    if (method.type !== 'git' || !method.secret || !url) return;
    const { namespace = object.metadata.namespace ?? '', name } = method.secret;
    await use({ type: 'secret', namespace, name }, parseGitUrl(url).host);
  };
  const config = await attempt(() => updateConfigOf(object, claim));
  for (const entry of config?.images ?? []) await attempt(() => checkImage(entry));
  if (config) await attempt(() => checkWriteBack(config.writeBack));
  return faults;
}

async function checkCredentials(
  source: RegistryCredentialSource,
  host: string,
  user: CredentialUser,
  { kube }: Services,
): Promise<void> {
  await authorizeCredentials(source, host, user);
  if (source.type !== 'secret') return;
  const { namespace, name } = source;
  const reading = kube.get({ apiVersion: 'v1', kind: 'Secret', namespace, name }, { metadataOnly: true });
  if ((await unlessForbidden(reading.then(Boolean))) === false) throw secretNotFound(namespace, name);
}

function userOf(
  { metadata }: KubeObject,
  claim: UpdaterClaim | undefined,
  { instance, access }: Services,
): CredentialUser {
  const { flags, tenancy } = instance;
  const app = { kind: Application.kind, name: metadata.name, namespace: metadata.namespace ?? '' };
  const decide: CachedAccess['decide'] = (request) => access.decide(request);
  return credentialUserOf(app, claim, { argoNamespace: flags.argocdNamespace, flags, tenancy, decide });
}
