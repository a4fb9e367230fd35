import { LRUCache } from 'lru-cache';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { ExitError, runProgram } from '../../clients/exec/run.ts';
import { withRootsEnvironment } from '../../clients/http/roots.ts';
import {
  credentialSourceName,
  type RegistryCredentialSource,
} from '../../engine/argocd/credential-source.ts';
import { loginsInSecret, type RegistryLogin, splitLogin } from '../../engine/credentials/docker-config.ts';
import type { RunContext } from '../../runtime/context.ts';

/** Reads a source's logins. The caller must check access. A script's output is cached for `ttlMs`. */
export async function readLogins(
  source: RegistryCredentialSource,
  ctx: RunContext,
  ttlMs: number,
): Promise<RegistryLogin[]> {
  let pair: string | undefined;
  if (source.type === 'env') pair = process.env[source.name];
  else if (source.type === 'ext') pair = await runScript(source.name, ttlMs, ctx.signal);
  else {
    const data = await ctx.secret(source.name, source);
    if (!source.key) return loginsInSecret(source.name, data);
    pair = data[source.key]?.toString();
  }
  const credentials = splitLogin(pair?.trim() ?? '');
  if (credentials && 'password' in credentials) {
    ctx.conceal(credentials.password);
    return [{ scope: '', credentials }];
  }
  throw new Failure('AuthenticationFailed', `${credentialSourceName(source)} gives no login`, {
    fix: 'Make it give one line: <user>:<password>',
  });
}

const scriptOutputs = new LRUCache<string, { text: string; at: number }>({ max: 256 });
const scriptLocks = new KeyedMutex();
/** Keeps a registry that rejects every login from causing one script run per image. */
const MIN_TTL_MS = 1000;

/** Call when a registry rejects the login, which may have expired early. */
export function invalidateScriptOutput(source: RegistryCredentialSource): void {
  const answer = source.type === 'ext' ? scriptOutputs.get(source.name) : undefined;
  if (answer && Date.now() - answer.at > MIN_TTL_MS) scriptOutputs.delete(source.name);
}

function runScript(path: string, ttlMs: number, signal: AbortSignal): Promise<string> {
  const obtain = async () => {
    const known = scriptOutputs.get(path);
    if (known && Date.now() - known.at < ttlMs) return known.text;
    try {
      const { stdout } = await withRootsEnvironment(undefined, (roots) =>
        runProgram(path, [], {
          signal,
          env: { ...process.env, ...roots },
          pool: 'network',
          timeoutMs: 30_000,
          maxOutputBytes: 1024 * 1024,
        }),
      );
      const text = stdout.toString();
      scriptOutputs.set(path, { text, at: Date.now() });
      return text;
    } catch (error) {
      if (!(error instanceof ExitError)) throw error;
      // The script's output is left out: it is for the administrator, and tenants see this message.
      throw new Failure('AuthenticationFailed', `ext:${path} exited with code ${error.code}`, {
        fix: "Run it in Fairlead's container to see why",
      });
    }
  };
  return scriptLocks.run(path, obtain, signal);
}
