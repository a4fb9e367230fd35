import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { abortable } from '../../base/concurrency.ts';
import { Failure, messageOf, unlessThrows } from '../../base/failure.ts';
import { runProgram } from '../exec/run.ts';

const TOKEN_FILE_MAX_AGE_MS = 60_000;
/** So that a token doesn't expire between our check and the server's. */
const EXPIRY_MARGIN_MS = 10_000;

export interface Credential {
  authorization?: string;
  cert?: string;
  key?: string;
}

export interface KubeCredentialSource {
  current(signal: AbortSignal): Promise<Credential>;
  /** Call this when the server rejects the credential. Returns whether `current` might give a new one. */
  invalidate(credential: Credential): boolean;
}

export function fixedCredential(credential: Credential): KubeCredentialSource {
  return { current: async () => credential, invalidate: () => false };
}

export function tokenFile(path: string, base: Credential = {}): KubeCredentialSource {
  return cachedUntilExpiry(async () => ({
    credential: { ...base, authorization: `Bearer ${(await readFile(path, 'utf8')).trim()}` },
    expiresAt: Date.now() + TOKEN_FILE_MAX_AGE_MS,
  }));
}

export interface ExecPlugin {
  apiVersion: string;
  command: string;
  args: readonly string[];
  env: Readonly<Record<string, string>>;
  installHint?: string;
  /** Present if the plugin asked for it. */
  cluster?: Record<string, unknown>;
}

const execCredential = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export function execPlugin(plugin: ExecPlugin, base: Credential = {}): KubeCredentialSource {
  return cachedUntilExpiry(async () => {
    const status = await runPlugin(plugin);
    return {
      credential: {
        authorization: status.token ? `Bearer ${status.token}` : undefined,
        cert: status.clientCertificateData ?? base.cert,
        key: status.clientKeyData ?? base.key,
      },
      expiresAt: status.expirationTimestamp
        ? Date.parse(status.expirationTimestamp) - EXPIRY_MARGIN_MS
        : Infinity,
    };
  });
}

async function runPlugin(plugin: ExecPlugin): Promise<z.infer<typeof execCredential>['status']> {
  const { apiVersion, command, cluster } = plugin;
  const failed = (cause: string) =>
    new Failure('AuthenticationFailed', `the kubeconfig's credential plugin ${command} failed: ${cause}`, {
      fix: plugin.installHint ?? 'Check that "kubectl version" works with this kubeconfig',
    });
  const info = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } });
  const { stdout } = await runProgram(command, plugin.args, {
    // Many requests wait on one answer, so no single one may cancel it; the runner's deadline bounds it.
    signal: new AbortController().signal,
    pool: 'network',
    // The user's own plugin needs the user's own environment, as under kubectl.
    env: { ...process.env, ...plugin.env, KUBERNETES_EXEC_INFO: info },
  }).catch((error: unknown) => {
    throw failed(messageOf(error));
  });
  const answer = unlessThrows(() => execCredential.parse(JSON.parse(stdout.toString())));
  if (!answer) throw failed('it printed no ExecCredential');
  return answer.status;
}

type ExpiringCredential = { credential: Credential; expiresAt: number };

function cachedUntilExpiry(load: () => Promise<ExpiringCredential>): KubeCredentialSource {
  let cached: ExpiringCredential | undefined;
  let loading: Promise<Credential> | undefined;
  return {
    async current(signal) {
      if (cached && Date.now() < cached.expiresAt) return cached.credential;
      loading ??= load()
        .then((loaded) => {
          cached = loaded;
          return loaded.credential;
        })
        .finally(() => {
          loading = undefined;
        });
      return abortable(loading, signal);
    },
    invalidate(credential) {
      if (cached?.credential === credential) cached = undefined;
      return true;
    },
  };
}
