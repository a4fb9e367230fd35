import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../../src/base/failure.ts';
import { packTarGz, unpackTarGz } from '../../../src/engine/artifacts/archive.ts';
import { seeded } from '../../support/seeded.ts';
import { snapshotOf, textsIn } from './trees.ts';

const { signal } = new AbortController();

test('any names survive packing, and a damaged archive is read or refused', async () => {
  const unit = fc.constantFrom('a', 'é', '😀', '\n', ' ', '=', '\\', 'long'.repeat(12));
  const path = fc.array(fc.string({ unit, minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 4 });
  const holds = fc.asyncProperty(path, fc.nat(2000), fc.nat(255), async (names, position, byte) => {
    const files = { [names.join('/')]: 'text' };
    const archive = await packTarGz(snapshotOf(files), signal);
    expect(await textsIn(await unpackTarGz(archive, signal))).toEqual(files);
    const damaged = gunzipSync(archive).fill(byte, position, position + 1);
    await unpackTarGz(gzipSync(damaged), signal).catch((error) => expect(error).toBeInstanceOf(Failure));
  });
  await fc.assert(holds, seeded(100));
});
