import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { KeyedMutex } from '../../base/concurrency.ts';
import { errorCode, Failure, unlessRejected } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { anyCaseObject } from '../../base/schemas.ts';
import { truncateMiddle } from '../../base/text.ts';
import { runProgram } from '../../clients/exec/run.ts';
import { withRootsEnvironment } from '../../clients/http/roots.ts';
import type { RegistryCredentials } from '../../clients/oci/auth.ts';
import { DOCKER_HUB, type RepositoryName } from '../../clients/oci/name.ts';
import { dockerConfigParts, loginFor, loginsInConfig, parseDockerConfig } from './docker-config.ts';

/** Helpers report no expiry. Cloud tokens last an hour or more, but a helper may return an old cached one. */
const CACHE_TTL_MS = 3 * 60_000;

const helperOutput = anyCaseObject({ Username: z.string(), Secret: z.string() });
const logins = new LRUCache<string, RegistryCredentials>({ max: 256, ttl: CACHE_TTL_MS });
const helperLock = new KeyedMutex();

/** Gets a registry's login from `docker-credential-<helper>`, run with this process's user and environment. */
export function credentialsFromHelper(helper: string, registry: string, signal: AbortSignal) {
  const key = `${helper} ${registry}`;
  const load = async () => {
    const cached = logins.get(key);
    if (cached) return cached;
    const credentials = await runHelper(`docker-credential-${helper}`, registry, signal);
    if (credentials) logins.set(key, credentials);
    return credentials;
  };
  return helperLock.run(key, load, signal);
}

async function runHelper(program: string, registry: string, signal: AbortSignal) {
  const { code, stdout, stderr } = await withRootsEnvironment(undefined, (roots) =>
    runProgram(program, ['get'], {
      signal,
      stdin: registry === DOCKER_HUB ? `https://${DOCKER_HUB}/v1/` : registry,
      env: { ...process.env, ...roots },
      pool: 'network',
      maxOutputBytes: 1024 * 1024,
      okCodes: [0, 1],
    }),
  );
  const failed = (why: string) => {
    const message = `${program} gave no login for ${registry}: ${truncateMiddle(why.trim(), 500)}`;
    return new Failure('AuthenticationFailed', message, {
      fix: 'Check that "docker pull" works for that registry',
    });
  };
  if (code !== 0 && stdout.includes('credentials not found')) return undefined;
  if (code !== 0) throw failed(stderr || stdout.toString());
  const login = helperOutput.safeParse(parseDockerConfig(`the answer of ${program}`, stdout)).data;
  if (!login) throw failed('its answer has no Username and Secret');
  const { Username: username, Secret: password } = login;
  return username === '<token>' ? { identityToken: password } : { username, password };
}

/** The login that `docker pull` would use for this repository, for commands that a user runs. */
export async function localDockerLogin(
  target: RepositoryName,
  signal: AbortSignal,
): Promise<RegistryCredentials | undefined> {
  const file = join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
  const content = await unlessRejected(readFile(file, { signal }), (error) => errorCode(error) === 'ENOENT');
  if (!content?.toString().trim()) return undefined;
  const { auths, credHelpers, credsStore } = dockerConfigParts.parse(parseDockerConfig(file, content));
  const helper = valueAt(credHelpers, target.registry) ?? credsStore;
  const stored =
    typeof helper === 'string' && helper
      ? await credentialsFromHelper(helper, target.registry, signal)
      : undefined;
  return stored ?? loginFor(loginsInConfig(file, auths ?? {}), target);
}
