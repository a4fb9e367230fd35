import { posix } from 'node:path';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import { ExitError, run } from '../../clients/exec/run.ts';
import { type Login, loginsInSecret, splitLogin } from '../../engine/credentials/docker-config.ts';
import type { RunContext } from '../../runtime/context.ts';

export type CredentialSource =
  /** With a key, that key holds `user:password`. Without, it is a pull Secret. */
  | { type: 'secret'; namespace: string; name: string; key?: string }
  | { type: 'env'; name: string }
  | { type: 'ext'; name: string };

export function parseCredentialSource(text: string): CredentialSource {
  const [, kind = '', rest = ''] = /^(\w+):(.+)$/.exec(text.trim()) ?? [];
  const type = kind.toLowerCase();
  const [, namespace, name, key] = /^([a-z0-9-]+)\/([a-z0-9.-]+)(?:#([\w.-]+))?$/.exec(rest) ?? [];
  if (namespace && name && type === (key ? 'secret' : 'pullsecret'))
    return { type: 'secret', namespace, name, key };
  if (type === 'env' && /^\w+$/.test(rest)) return { type, name: rest };
  // Normalised, so that `..` can't lead out of a folder that is allowed.
  if (type === 'ext' && /^\/[^=]+$/.test(rest)) return { type, name: posix.normalize(rest) };
  throw new Failure('InvalidSpec', 'the source of registry credentials is in no known form', {
    fix: 'Write pullsecret:<namespace>/<name>, secret:<namespace>/<name>#<key>, env:<VARIABLE> or ext:/<script>',
    terminal: true,
  });
}

/** How messages and the allow-list name a source. */
export function nameOfSource(source: CredentialSource): string {
  return source.type === 'secret'
    ? `secret:${source.namespace}/${source.name}`
    : `${source.type}:${source.name}`;
}

/** Reads a source. Whether its user may is for the caller to check. A script's answer is kept for `lastsMs`. */
export async function loginsFrom(
  source: CredentialSource,
  ctx: RunContext,
  lastsMs: number,
): Promise<Login[]> {
  let pair: string | undefined;
  if (source.type === 'env') pair = process.env[source.name];
  else if (source.type === 'ext') pair = await runScript(source.name, lastsMs, ctx.signal);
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
  throw new Failure('AuthenticationFailed', `${nameOfSource(source)} gives no login`, {
    fix: 'Make it give one line: <user>:<password>',
  });
}

const answers = new Lru<string, { text: string; at: number }>(256);
const running = new KeyedMutex();
/** A registry that refuses every login must not cause a run for each image. */
const SHORTEST_LIFE_MS = 1000;

/** After a refusal: the login may have expired early. */
export function forgetAnswer(source: CredentialSource): void {
  const answer = source.type === 'ext' ? answers.get(source.name) : undefined;
  if (answer && Date.now() - answer.at > SHORTEST_LIFE_MS) answers.delete(source.name);
}

function runScript(path: string, lastsMs: number, signal: AbortSignal): Promise<string> {
  const obtain = async () => {
    const known = answers.get(path);
    if (known && Date.now() - known.at < lastsMs) return known.text;
    try {
      const { stdout } = await run(path, [], {
        signal,
        env: process.env,
        pool: 'network',
        timeoutMs: 30_000,
        maxOutputBytes: 1024 * 1024,
      });
      return answers.set(path, { text: stdout.toString(), at: Date.now() }).text;
    } catch (error) {
      if (!(error instanceof ExitError)) throw error;
      // What it printed is the administrator's to see, and this message goes to a tenant.
      throw new Failure('AuthenticationFailed', `ext:${path} exited with code ${error.code}`, {
        fix: "Run it in Fairlead's container to see why",
      });
    }
  };
  return running.run(path, obtain, signal);
}
