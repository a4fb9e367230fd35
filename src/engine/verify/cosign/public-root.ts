/** The trusted root of Sigstore's public instance, which its TUF repository keeps up to date. */

import { readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { BaseFetcher, Updater } from 'tuf-js';
import { DownloadHTTPError } from 'tuf-js/dist/error.js';
import { trusting } from '../../../base/address-guard.ts';
import { KeyedMutex } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import { withTempDir } from '../../../base/temp-dir.ts';
import { type HttpRequest, httpRequest } from '../../../clients/http/client.ts';
import { statusFailure } from '../../../clients/http/response.ts';
import { VERIFICATION_ERROR, type VerifyContext } from '../signature-policy.ts';

const PUBLIC_REPOSITORY = 'https://tuf-repo-cdn.sigstore.dev';
const TARGET = 'trusted_root.json';
const REFRESH_MS = 24 * 3600_000;
/** After a failed refresh, the last root stays in use this long before the next try. */
const RETRY_REFRESH_MS = 10 * 60_000;
/** So that the objects which wait for one failing request don't each repeat it. */
const REMEMBER_FAILURE_MS = 5000;

type Route = Omit<HttpRequest, 'signal'> & { url: string };

const roots = new LRUCache<string, { root: string | Failure; until: number }>({ max: 64 });
const fetches = new KeyedMutex();

export function publicTrustedRoot(context: VerifyContext): Promise<string> {
  const { signal } = context;
  const route = routeFor(context);
  // What came through one object's proxy is not used for others.
  const key = fingerprint(route);
  const refresh = async (last: string | Failure | undefined) => {
    try {
      return { root: await download(route, signal), until: Date.now() + REFRESH_MS };
    } catch (error) {
      signal.throwIfAborted();
      if (typeof last === 'string') return { root: last, until: Date.now() + RETRY_REFRESH_MS };
      const failure = new Failure(
        VERIFICATION_ERROR,
        `unable to initialize trusted root: ${messageOf(error)}`,
        {
          fix: `Let Fairlead reach ${PUBLIC_REPOSITORY} or a --mirror of it, or name a trustedRootSecretRef`,
        },
      );
      return { root: failure, until: Date.now() + REMEMBER_FAILURE_MS };
    }
  };
  const current = async () => {
    const cached = roots.get(key);
    const entry = cached && cached.until > Date.now() ? cached : await refresh(cached?.root);
    roots.set(key, entry);
    if (entry.root instanceof Failure) throw entry.root;
    return entry.root;
  };
  return fetches.run(key, current, signal);
}

/** TUF_MIRROR and TUF_ROOT_JSON are cosign's variables, with which Flux too is pointed at a private Sigstore. */
function routeFor({ mirrors, guard, connection }: VerifyContext): Route {
  const own = process.env.TUF_MIRROR?.trim().replace(/\/+$/, '');
  const ownGuard = own && URL.canParse(own) ? trusting(guard, new URL(own).host) : guard;
  return { ...mirrors.route(own || PUBLIC_REPOSITORY, ownGuard), connection: { proxy: connection?.proxy } };
}

/** The TUF root that all later metadata must descend from, so a mirror needs no trust. */
async function firstRoot(): Promise<Buffer> {
  if (process.env.TUF_ROOT_JSON) return readFile(process.env.TUF_ROOT_JSON);
  // That package's own client can't be given a fetcher.
  const seeds: unknown = createRequire(import.meta.url)('@sigstore/tuf/seeds.json');
  return Buffer.from(textAt(seeds, PUBLIC_REPOSITORY, 'root.json'), 'base64');
}

function download(route: Route, signal: AbortSignal): Promise<string> {
  return withTempDir('tuf', async (folder) => {
    await writeFile(join(folder, 'root.json'), await firstRoot());
    const updater = new Updater({
      metadataDir: folder,
      metadataBaseUrl: route.url,
      targetBaseUrl: `${route.url}/targets`,
      fetcher: new GuardedFetcher({ ...route, signal }),
    });
    const target = await updater.getTargetInfo(TARGET);
    if (!target) throw new Error(`the TUF repository has no ${TARGET}`);
    return readFile(await updater.downloadTarget(target, join(folder, TARGET)), 'utf8');
  });
}

class GuardedFetcher extends BaseFetcher {
  readonly #request: HttpRequest;

  constructor(request: HttpRequest) {
    super();
    this.#request = request;
  }

  async fetch(url: string): Promise<Readable> {
    const response = await httpRequest({ ...this.#request, url });
    // By this error, the updater knows that there is no newer root.
    if (!response.ok) throw new DownloadHTTPError(statusFailure(response).message, response.status);
    return Readable.from([response.body]);
  }
}
