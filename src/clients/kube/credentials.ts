import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { abortable } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { run } from '../exec/run.ts';

const TOKEN_FILE_MAX_AGE_MS = 60_000;
/** So that a token doesn't expire between our check and the server's. */
const EXPIRY_MARGIN_MS = 10_000;

export interface Credential {
  authorization?: string;
  cert?: string;
  key?: string;
}

export interface CredentialSource {
  current(signal: AbortSignal): Promise<Credential>;
  /** The server refused this credential. Returns whether asking again could give another. */
  refuse(credential: Credential): boolean;
}

export function fixedCredential(credential: Credential): CredentialSource {
  return { current: async () => credential, refuse: () => false };
}

export function tokenFile(path: string, base: Credential = {}): CredentialSource {
  return expiring(async () => ({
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

export function execPlugin(plugin: ExecPlugin, base: Credential = {}): CredentialSource {
  return expiring(async () => {
    const status = await askPlugin(plugin);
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

async function askPlugin(plugin: ExecPlugin): Promise<z.infer<typeof execCredential>['status']> {
  const { apiVersion, command, cluster } = plugin;
  const failed = (cause: string) =>
    new Failure('AuthenticationFailed', `the kubeconfig's credential plugin ${command} failed: ${cause}`, {
      fix: plugin.installHint ?? 'Check that "kubectl version" works with this kubeconfig',
    });
  const info = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } });
  const { stdout } = await run(command, plugin.args, {
    // Many requests wait on one answer, so no single one may cancel it; the runner's deadline bounds it.
    signal: new AbortController().signal,
    pool: 'network',
    // The user's own plugin needs the user's own environment, as under kubectl.
    env: { ...process.env, ...plugin.env, KUBERNETES_EXEC_INFO: info },
  }).catch((error: unknown) => {
    throw failed(messageOf(error));
  });
  try {
    return execCredential.parse(JSON.parse(stdout.toString())).status;
  } catch {
    throw failed('it printed no ExecCredential');
  }
}

function expiring(load: () => Promise<{ credential: Credential; expiresAt: number }>): CredentialSource {
  let held: { credential: Credential; expiresAt: number } | undefined;
  let loading: Promise<Credential> | undefined;
  return {
    async current(signal) {
      if (held && Date.now() < held.expiresAt) return held.credential;
      loading ??= load()
        .then((loaded) => {
          held = loaded;
          return loaded.credential;
        })
        .finally(() => {
          loading = undefined;
        });
      return abortable(loading, signal);
    },
    refuse(credential) {
      if (held?.credential === credential) held = undefined;
      return true;
    },
  };
}
