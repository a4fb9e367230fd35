import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { type AddressGuard, UNGUARDED } from '../../base/address-guard.ts';
import { errorCode, messageOf } from '../../base/failure.ts';
import { basicAuth } from '../http/client.ts';
import { proxyFromEnvironment } from '../http/proxy.ts';
import { fixedCredential, type KubeCredentialSource, tokenFile } from './credentials.ts';
import { execPlugin } from './exec-plugin.ts';
import {
  currentContextOf,
  invalidKubeconfig,
  type KubeconfigFile,
  parseKubeconfig,
  readPem,
  type SelectedContext,
  selectContext,
} from './kubeconfig.ts';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

export interface Impersonation {
  user: string;
  groups?: readonly string[];
  uid?: string;
  extra?: Readonly<Record<string, readonly string[]>>;
}

/** An API server's address and the credentials for it. */
export interface ClusterConfig {
  server: URL;
  /** That of whoever chose `server`. */
  guard: AddressGuard;
  ca?: string;
  serverName?: string;
  skipTlsVerify?: boolean;
  proxyUrl?: string;
  credentials: KubeCredentialSource;
  impersonate?: Impersonation;
  /** The namespace of the kubeconfig context, or of the Pod. */
  namespace: string;
  /** False where `namespace` is `default` only because the context names none. */
  namespaceIsGiven?: boolean;
  inCluster: boolean;
}

export interface ConfigOptions {
  kubeconfig?: string;
  context?: string;
  /** Set by `fairlead run`. */
  forController?: boolean;
  env?: NodeJS.ProcessEnv;
  serviceAccountFolder?: string;
}

/**
 * As in kubectl: `--kubeconfig`, `KUBECONFIG` or `~/.kube/config`, and in a Pod its service account if those choose
 * no context. As in Flux, the controller puts the service account before `~/.kube/config`. Once it is given a
 * kubeconfig, it never falls back: a missing file would make it run the wrong cluster.
 */
export async function loadClusterConfig(options: ConfigOptions = {}): Promise<ClusterConfig> {
  const { env = process.env, serviceAccountFolder = SERVICE_ACCOUNT_FOLDER, forController } = options;
  const named = options.kubeconfig
    ? [options.kubeconfig]
    : (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  // A flag that names another cluster never falls back to this one.
  const pod =
    !options.kubeconfig &&
    !options.context &&
    host &&
    (() => inClusterConfig(host, port, serviceAccountFolder));
  if (pod && forController && named.length === 0) return pod();
  const paths = named.length > 0 ? named : [join(env.HOME || homedir(), '.kube', 'config')];
  const files = (await Promise.all(paths.map(readKubeconfig))).filter((file) => file !== undefined);
  if (pod && !forController && !currentContextOf(files)) return pod();
  if (files.length === 0) {
    throw invalidKubeconfig(
      `there is no kubeconfig at ${paths.join(' or ')}`,
      'Pass --kubeconfig or set KUBECONFIG',
    );
  }
  return configOf(selectContext(files, options.context), env, UNGUARDED, options);
}

const unsafeClusterFields = ['certificate-authority', 'proxy-url', 'insecure-skip-tls-verify'] as const;
const unsafeUserFields = ['exec', 'auth-provider', 'tokenFile', 'client-certificate', 'client-key'] as const;

export interface KubeconfigAllowances {
  exec?: boolean | undefined;
  skipTlsVerify?: boolean | undefined;
}

/** What would allow a field, for those that anything does. */
const remedies: Readonly<Record<string, string>> = {
  exec: 'With --insecure-kubeconfig-exec, a namespace that is not a tenant may use exec',
  'insecure-skip-tls-verify': '--insecure-kubeconfig-tls allows insecure-skip-tls-verify',
};

/** Loads a kubeconfig from a Secret. It never refers to local files, and runs a program only if that is allowed. */
export function inlineClusterConfig(
  source: string,
  name: string,
  guard: AddressGuard,
  { exec, skipTlsVerify }: KubeconfigAllowances = {},
): Promise<ClusterConfig> {
  const context = selectContext([{ path: '', content: parseKubeconfig(source, name) }]);
  const unsafe = [
    ...unsafeClusterFields.filter((field) => context.cluster[field]),
    ...unsafeUserFields.filter((field) => context.user[field]),
  ].filter(
    (field) => !(field === 'exec' && exec) && !(field === 'insecure-skip-tls-verify' && skipTlsVerify),
  );
  if (unsafe.length > 0) {
    throw invalidKubeconfig(
      `${name} uses ${unsafe.join(', ')}, which a kubeconfig in a Secret may not`,
      [
        'Use only server, certificate-authority-data, and either token or client-certificate-data with client-key-data',
        ...unsafe.flatMap((field) => remedies[field] ?? []),
      ].join('. '),
    );
  }
  // Only a controller reads these, and a program that hangs would block its objects until a restart.
  return configOf(context, process.env, guard, { forController: true });
}

async function readKubeconfig(path: string): Promise<KubeconfigFile | undefined> {
  try {
    return { path: resolve(path), content: parseKubeconfig(await readFile(path, 'utf8'), path) };
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    if (!code) throw error;
    throw invalidKubeconfig(
      `${path} can't be read: ${messageOf(error)}`,
      'Make it readable, or name another kubeconfig',
    );
  }
}

async function inClusterConfig(host: string, port: string, folder: string): Promise<ClusterConfig> {
  const read = (file: string) =>
    readFile(join(folder, file), 'utf8').catch((error: unknown) => {
      throw invalidKubeconfig(
        `the Pod's service account can't be read: ${messageOf(error)}`,
        'Set automountServiceAccountToken: true, or pass --kubeconfig',
      );
    });
  return {
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    guard: UNGUARDED,
    ca: await read('ca.crt'),
    credentials: tokenFile(join(folder, 'token')),
    namespace: (await read('namespace')).trim(),
    namespaceIsGiven: true,
    inCluster: true,
  };
}

async function configOf(
  context: SelectedContext,
  env: NodeJS.ProcessEnv,
  guard: AddressGuard,
  { forController }: ConfigOptions,
): Promise<ClusterConfig> {
  const { cluster, clusterFolder, user } = context;
  const address = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
  if (!URL.canParse(address) || !/^https?:/.test(address)) {
    throw invalidKubeconfig("the kubeconfig's server is not a URL", 'Write it as https://host:port');
  }
  const ca = await readPem(
    cluster['certificate-authority-data'],
    cluster['certificate-authority'],
    clusterFolder,
  );
  return {
    server: new URL(address),
    guard,
    ca,
    serverName: cluster['tls-server-name'],
    skipTlsVerify: cluster['insecure-skip-tls-verify'],
    proxyUrl: cluster['proxy-url'] || proxyFromEnvironment(new URL(address), env),
    credentials: await credentialsOf(context, ca, forController),
    impersonate: user.as
      ? { user: user.as, groups: user['as-groups'], uid: user['as-uid'], extra: user['as-user-extra'] }
      : undefined,
    namespace: context.namespace || 'default',
    namespaceIsGiven: Boolean(context.namespace),
    inCluster: false,
  };
}

async function credentialsOf(
  { cluster, user, userName, userFile }: SelectedContext,
  ca?: string,
  forController?: boolean,
): Promise<KubeCredentialSource> {
  // kubectl refuses to guess which identity is meant.
  if ((user.token || user.tokenFile) && user.username) {
    throw invalidKubeconfig(
      `the kubeconfig's user ${userName} has both a token and a username and password`,
      'Remove one of the two',
    );
  }
  const userFolder = dirname(userFile);
  const certificate = {
    cert: await readPem(user['client-certificate-data'], user['client-certificate'], userFolder),
    key: await readPem(user['client-key-data'], user['client-key'], userFolder),
  };
  if (user.tokenFile) return tokenFile(resolve(userFolder, user.tokenFile), certificate);
  if (user.token) return fixedCredential({ ...certificate, authorization: `Bearer ${user.token.trim()}` });
  if (user.exec) {
    const { command, env, provideClusterInfo } = user.exec;
    const caData = ca && Buffer.from(ca).toString('base64');
    const { extensions, 'certificate-authority': _file, ...address } = cluster;
    const config = extensions?.find(({ name }) => name === EXEC_EXTENSION)?.extension;
    const plugin = {
      ...user.exec,
      forController,
      command: command.includes('/') ? resolve(userFolder, command) : command,
      env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
      cluster: provideClusterInfo ? { ...address, 'certificate-authority-data': caData, config } : undefined,
    };
    return execPlugin(plugin, certificate);
  }
  if (user['auth-provider']?.name === 'oidc') {
    const { oidcProvider } = await import('./oidc.ts');
    return oidcProvider({ path: userFile, name: userName }, certificate);
  }
  if (user['auth-provider']) {
    throw invalidKubeconfig(
      `the kubeconfig's auth-provider ${user['auth-provider'].name} is not supported`,
      "Use that provider's exec plugin instead",
    );
  }
  const basic = user.username && basicAuth(user.username, user.password ?? '');
  return fixedCredential({ ...certificate, authorization: basic || undefined });
}
