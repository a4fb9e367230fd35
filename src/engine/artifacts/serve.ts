import { open } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { constantTimeEqual } from '../../base/digest.ts';
import { ACCESS_TOKEN_HEADER, artifactAccessToken, isArtifactFolder } from './access.ts';
import { type Decider, lapsedRight } from './provenance.ts';
import { encodeProvenance, PROVENANCE_HEADER } from './provenance-header.ts';
import type { ArtifactStore } from './store.ts';

/**
 * Serves status.artifact.url. Unless `toAnyone`, only instances that share the store's key may fetch,
 * because an archive holds every file of its source, even where a Grant limits the paths. Nobody may fetch a
 * copy whose right has lapsed.
 */
export function artifactServer(
  store: ArtifactStore,
  options: Decider & { toAnyone: boolean },
): RequestListener {
  const mayFetch = ({ headers }: IncomingMessage, folder: string) => {
    const token = store.key && artifactAccessToken(store.key, store.origin, folder);
    return options.toAnyone || (token && constantTimeEqual(String(headers[ACCESS_TOKEN_HEADER]), token));
  };

  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      return response.writeHead(405, { allow: 'GET, HEAD' }).end();
    }
    const [, folder = '', name = ''] =
      /^\/([^?]+)\/((?:[\da-f]{64}|latest)\.tar\.gz)(?:\?|$)/.exec(request.url ?? '') ?? [];
    if (!isArtifactFolder(folder)) return response.writeHead(404).end();
    if (!mayFetch(request, folder)) return response.writeHead(403).end();

    const stored = await store.fileFor(folder, name).catch(() => undefined);
    const file = stored && (await open(stored.path).catch(() => undefined));
    if (!stored || !file) {
      store.reportLoss(folder);
      return response.writeHead(404).end();
    }
    try {
      const { provenance } = stored;
      if (provenance.length > 0)
        response.setHeader(
          PROVENANCE_HEADER,
          store.key ? encodeProvenance(provenance, store.key, folder) : '',
        );
      if (await lapsedRight(provenance, options)) return response.writeHead(403).end();
      response.writeHead(200, {
        'content-type': 'application/gzip',
        'content-length': (await file.stat()).size,
      });
      return await pipeline(request.method === 'GET' ? file.createReadStream() : [], response);
    } finally {
      await file.close();
    }
  };
  return (request, response) => void answer(request, response).catch(() => response.destroy());
}
