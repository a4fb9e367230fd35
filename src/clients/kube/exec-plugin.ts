/** A kubeconfig's `exec`: a program that prints credentials, and may first ask the user to sign in. */
import { z } from 'zod';
import { withDeadline } from '../../base/concurrency.ts';
import { Failure, messageOf, unlessThrows } from '../../base/failure.ts';
import { isAttended, runInTerminal, stdinIsTerminal } from '../exec/terminal.ts';
import { withRootsEnvironment } from '../http/roots.ts';
import {
  type Credential,
  cachedUntilExpiry,
  EXPIRY_MARGIN_MS,
  type KubeCredentialSource,
} from './credentials.ts';

const UNATTENDED_TIMEOUT_MS = 60_000;

export interface ExecPlugin {
  apiVersion: string;
  command: string;
  args: readonly string[];
  env: Readonly<Record<string, string>>;
  installHint?: string;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  /** Present if the plugin asked for it. */
  cluster?: Record<string, unknown>;
  /** A controller has no `--timeout`, so with no person to wait for, a plugin that hangs is ended. */
  forController?: boolean;
}

const text = z.string().nullish();
const execCredential = z.object({
  status: z
    .object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text })
    .refine(
      ({ token, clientCertificateData: cert, clientKeyData: key }) => (token || cert) && !cert === !key,
    ),
});

export function execPlugin(plugin: ExecPlugin, base: Credential = {}): KubeCredentialSource {
  return cachedUntilExpiry(async (signal) => {
    const status = await runPlugin(plugin, signal);
    return {
      credential: {
        authorization: status.token ? `Bearer ${status.token}` : undefined,
        cert: status.clientCertificateData || base.cert,
        key: status.clientKeyData || base.key,
      },
      expiresAt: status.expirationTimestamp
        ? Date.parse(status.expirationTimestamp) - EXPIRY_MARGIN_MS
        : Infinity,
    };
  });
}

async function runPlugin(plugin: ExecPlugin, closed: AbortSignal) {
  const { apiVersion, command, cluster, interactiveMode, installHint } = plugin;
  const failed = (cause: string, fix = 'Check that "kubectl version" works with this kubeconfig') =>
    new Failure('AuthenticationFailed', `the kubeconfig's credential plugin ${command} failed: ${cause}`, {
      fix,
    });
  const interactive = interactiveMode !== 'Never' && stdinIsTerminal();
  if (interactiveMode === 'Always' && !interactive) {
    throw failed(
      'its interactiveMode is Always, and standard input is not a terminal',
      'Run this command in a terminal, with nothing piped into it',
    );
  }
  const info = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } });
  const run = (signal: AbortSignal, roots = {}) => {
    // The user's own plugin needs the user's own environment, as under kubectl.
    const env = { ...process.env, ...roots, ...plugin.env, KUBERNETES_EXEC_INFO: info };
    return runInTerminal(command, plugin.args, { env, readsStdin: interactive, signal });
  };
  const timeoutMs = plugin.forController && !isAttended() ? UNATTENDED_TIMEOUT_MS : Infinity;
  const timedOut = () => new Error(`it did not finish within ${timeoutMs / 1000}s`);
  const output = await withDeadline(closed, timeoutMs, timedOut, (signal) =>
    // A plugin finds the other roots by itself.
    process.env.NODE_EXTRA_CA_CERTS
      ? withRootsEnvironment(undefined, (roots) => run(signal, roots))
      : run(signal),
  ).catch((error: unknown) => {
    const isMissing = error instanceof Failure && error.reason === 'MissingTool';
    throw failed(messageOf(error), isMissing ? installHint || error.fix : undefined);
  });
  const answer = unlessThrows(() => execCredential.parse(JSON.parse(output)));
  if (!answer) throw failed('it printed no ExecCredential with a token, or with a certificate and its key');
  return answer.status;
}
