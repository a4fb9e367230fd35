import { readFile } from 'node:fs/promises';
import { abortable } from '../../base/concurrency.ts';

const TOKEN_FILE_MAX_AGE_MS = 60_000;
/** So that a token doesn't expire between our check and the server's. */
export const EXPIRY_MARGIN_MS = 10_000;

export interface Credential {
  authorization?: string;
  cert?: string;
  key?: string;
}

export interface KubeCredentialSource {
  current(signal: AbortSignal): Promise<Credential>;
  /** Call this when the server rejects the credential. Returns whether `current` might give a new one. */
  invalidate(credential: Credential): boolean;
  /** Ends a sign-in that is under way, which would keep the process alive. */
  cancel?(): void;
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

type ExpiringCredential = { credential: Credential; expiresAt: number };

/** Many requests wait for one `load`, so no single one may cancel it. */
export function cachedUntilExpiry(
  load: (signal: AbortSignal) => Promise<ExpiringCredential>,
): KubeCredentialSource {
  let cached: ExpiringCredential | undefined;
  let loading: Promise<Credential> | undefined;
  let cancelled = new AbortController();
  return {
    async current(signal) {
      if (cached && Date.now() < cached.expiresAt) return cached.credential;
      loading ??= load(cancelled.signal)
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
    cancel() {
      cancelled.abort();
      cancelled = new AbortController();
    },
  };
}
