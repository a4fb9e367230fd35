/** What a registry sends beside its tags must not pile up while the pages are read. */
import type { RequestListener } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { parseImage } from '../../../src/clients/oci/name.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { serve } from '../http/serve.ts';

const PAGES = 100;
const PADDING = 'x'.repeat(200_000);

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function heapBytes(): number {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

/** A server that takes long headers, and keeps no request. */
async function serveLean(handler: RequestListener) {
  const served = await serve((request, response) => {
    served.requests.length = 0;
    handler(request, response);
  });
  Object.assign(served.server, { maxHeaderSize: 2 * PADDING.length });
  return served;
}

test.each(['invalid tags', 'links', "another host's tokens"])('long %s are not kept', async (long) => {
  const padded = (what: string) => (what === long ? PADDING : '');
  const used: number[] = [];
  let page = 0;
  const other = await serveLean(({ url, headers }, response) => {
    if (url?.startsWith('/token'))
      return response.end(JSON.stringify({ token: page + padded("another host's tokens") }));
    if (!headers.authorization)
      return response.writeHead(401, { 'www-authenticate': `Bearer realm="/token",scope="${page}"` }).end();
    if (++page === 10 || page === PAGES) used.push(heapBytes());
    if (page < PAGES) response.setHeader('link', `<?page=${page}${padded('links')}>; rel="next"`);
    response.end(JSON.stringify({ tags: ['1', `-${page}${padded('invalid tags')}`] }));
  });
  const { host } = await serveLean(({ url }, response) =>
    response.writeHead(307, { location: other.url + url }).end(),
  );
  const repository = new RegistryRepository(parseImage(`${host}/app`), { guard: UNGUARDED });

  expect(await repository.tags(new AbortController().signal)).toEqual(['1']);
  const [early = 0, late = Infinity] = used;
  expect(late - early).toBeLessThan((PAGES * PADDING.length) / 2);
});
