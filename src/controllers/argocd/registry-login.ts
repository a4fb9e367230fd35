/** The login with which an Application's image is looked up. */
import { AppProject } from '../../api/application.ts';
import type { ImageName } from '../../clients/oci/name.ts';
import { authorizeCredentials } from '../../engine/argocd/credential-access.ts';
import {
  credentialSourceName,
  parseCredentialSource,
  type RegistryCredentialSource,
} from '../../engine/argocd/credential-source.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { RegistryEndpoint } from '../../engine/argocd/registries-conf.ts';
import type { CloudProvider } from '../../engine/credentials/cloud/logins.ts';
import type { CloudIdentities } from '../../engine/credentials/cloud/on-demand.ts';
import { loginFor } from '../../engine/credentials/docker-config.ts';
import { chooseLogin, type LoginAccess } from '../../engine/credentials/registry.ts';
import type { AppRun } from './app-run.ts';
import { projectAccepts, projectView } from './git-credentials.ts';
import { readLogins } from './read-logins.ts';

const NO_LOGIN_FIX = "Check the image's name; if it is private, set a pull secret, or";

/** The image's own pull secret comes first, then what registries.conf lends to this Application. */
export async function registryLogin(
  followed: FollowedImage,
  { endpoint, image }: { endpoint?: RegistryEndpoint; image: ImageName },
  run: AppRun,
): Promise<LoginAccess & { source?: RegistryCredentialSource }> {
  const { ctx, settings } = run;
  const readFrom = async (source: RegistryCredentialSource, ttlMs: number) => {
    const logins = await readLogins(source, ctx, ttlMs);
    const { credentials, loginFix } = chooseLogin(
      logins,
      credentialSourceName(source),
      image,
      settings.mirrors,
    );
    // A pull Secret is keyed by the name that Pods use, which registries.conf may map to another host.
    return { source, loginFix, credentials: credentials ?? loginFor(logins, followed.image) };
  };
  if (followed.pullSecret) {
    const own = parseCredentialSource(followed.pullSecret);
    await authorizeCredentials(own, image.registry, run);
    return readFrom(own, settings.intervalMs);
  }
  const fix = endpoint && (await fixToBorrow(endpoint, run));
  if (fix) return { loginFix: `${NO_LOGIN_FIX} ${fix}` };
  if (endpoint?.provider) return cloudLogin(endpoint.provider, image, run);
  if (endpoint?.credentials) return readFrom(endpoint.credentials, endpoint.credentialsTtlMs ?? Infinity);
  return { loginFix: `${NO_LOGIN_FIX} credentials or a provider in registries.conf` };
}

/** Undefined if the Application may use the entry's `credentials` or `provider`. */
async function fixToBorrow(
  { namespaces, projects }: RegistryEndpoint,
  { app, settings, ctx }: AppRun,
): Promise<string | undefined> {
  if (!namespaces.matches(app.namespace) || (projects && !projects.matches(app.project)))
    return `ask the administrator to allow the namespace ${app.namespace} and the project ${app.project} in its entry of registries.conf`;
  if (!projects || app.namespace === settings.namespace) return undefined;
  // A tenant can write any name in `spec.project`.
  const name = { name: app.project, namespace: settings.namespace };
  const project = await ctx.observations.one(AppProject, name, projectView);
  if (project && projectAccepts(project, app, settings.namespace)) return undefined;
  return `set spec.project to a project that has ${app.namespace} in spec.sourceNamespaces`;
}

async function cloudLogin(
  provider: CloudProvider,
  image: ImageName,
  { ctx, settings }: AppRun,
): Promise<LoginAccess> {
  const { lentCloudIdentity } = await import('../../engine/credentials/cloud/identity.ts');
  const { cloudRegistryLogin } = await import('../../engine/credentials/cloud/registries.ts');
  const identities: CloudIdentities = (cloud) => lentCloudIdentity(ctx, cloud);
  const login = await cloudRegistryLogin(
    provider,
    { provider, image, spec: {}, connection: {} },
    { mirrors: settings.mirrors, identities, signal: ctx.signal },
  );
  if (login.credentials && 'password' in login.credentials) ctx.conceal(login.credentials.password);
  return login;
}
