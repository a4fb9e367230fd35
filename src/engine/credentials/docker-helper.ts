import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { KeyedMutex } from '../../base/concurrency.ts';
import { codeOf, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { Lru } from '../../base/lru.ts';
import { shorten } from '../../base/text.ts';
import { run } from '../../clients/exec/run.ts';
import type { RegistryCredentials } from '../../clients/oci/auth.ts';
import { DOCKER_HUB, type RepositoryName } from '../../clients/oci/name.ts';
import { loginFor, loginsInConfig, parseConfig } from './docker-config.ts';

/** A helper states no expiry. Cloud tokens last an hour or more, but a helper may hand out one that it cached. */
const KEPT_MS = 3 * 60_000;

const answer = z.object({ Username: z.string(), Secret: z.string() });
const known = new Lru<string, { credentials: RegistryCredentials | undefined; until: number }>(256);
const asking = new KeyedMutex();

/** Asks `docker-credential-<helper>` for a registry's login. It runs as this process, with its environment. */
export function askHelper(helper: string, registry: string, signal: AbortSignal) {
  const key = `${helper} ${registry}`;
  const ask = async () => {
    const kept = known.get(key);
    if (kept && kept.until > Date.now()) return kept.credentials;
    const credentials = await runHelper(`docker-credential-${helper}`, registry, signal);
    if (credentials) known.set(key, { credentials, until: Date.now() + KEPT_MS });
    return credentials;
  };
  return asking.run(key, ask, signal);
}

async function runHelper(program: string, registry: string, signal: AbortSignal) {
  const { code, stdout, stderr } = await run(program, ['get'], {
    signal,
    stdin: registry === DOCKER_HUB ? `https://${DOCKER_HUB}/v1/` : registry,
    env: process.env,
    pool: 'network',
    maxOutputBytes: 1024 * 1024,
    okCodes: [0, 1],
  });
  const failed = (why: string) =>
    new Failure(
      'AuthenticationFailed',
      `${program} gave no login for ${registry}: ${shorten(why.trim(), 500)}`,
      {
        fix: 'Check the identity that Fairlead runs with, and that it may read the registry',
      },
    );
  if (code !== 0 && stdout.includes('credentials not found')) return undefined;
  if (code !== 0) throw failed(stderr || stdout.toString());
  const login = answer.safeParse(parseConfig(`the answer of ${program}`, stdout)).data;
  if (!login) throw failed('its answer has no Username and Secret');
  const { Username: username, Secret: password } = login;
  return username === '<token>' ? { identityToken: password } : { username, password };
}

/** The login that `docker pull` would use for this repository, for commands that a user runs. */
export async function userLogin(
  target: RepositoryName,
  signal: AbortSignal,
): Promise<RegistryCredentials | undefined> {
  const file = join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
  const content = await readFile(file, { signal }).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
  if (!content?.toString().trim()) return undefined;
  const config = parseConfig(file, content);
  const helper = valueAt(config, 'credHelpers', target.registry) ?? valueAt(config, 'credsStore');
  const stored =
    typeof helper === 'string' && helper ? await askHelper(helper, target.registry, signal) : undefined;
  return stored ?? loginFor(loginsInConfig(file, valueAt(config, 'auths') ?? {}), target);
}
