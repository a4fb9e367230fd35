import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { downloadArtifact } from '../../../src/engine/artifacts/download.ts';
import { serve } from '../../clients/http/serve.ts';

async function download(content: string, digest: string) {
  const server = await serve((_, response) => response.end(content));
  const artifact = { url: `${server.url}/a.tar.gz`, digest, path: '', revision: '', lastUpdateTime: '' };
  const source = { kind: 'ExternalArtifact', namespace: 'shop', name: 'cart' };
  return downloadArtifact(source, artifact, { guard: UNGUARDED, signal: new AbortController().signal });
}

// The published test vectors for "abc".
test.each([
  'sha1:a9993e364706816aba3e25717850c26c9cd0d89d',
  'sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  'sha384:cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7',
  'blake3:6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85',
])("another controller's artifact is checked against the digest %s", async (digest) => {
  expect((await download('abc', digest)).bytes.toString()).toBe('abc');
  await expect(download('abd', digest)).rejects.toThrow('does not match');
});

test('a digest by an unknown algorithm passes nothing', async () => {
  await expect(download('abc', 'md5:900150983cd24fb0d6963f7d28e17f72')).rejects.toThrow('unknown algorithm');
});
