import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ensureTools } from '../../lab/tools.ts';
import { temporaryFolder } from '../clients/git/backend.ts';

test('with no conda client, the lab says what to install', async () => {
  const folder = await temporaryFolder();
  vi.stubEnv('PATH', folder);
  try {
    expect(() => ensureTools(join(folder, 'tools'))).toThrow(
      expect.objectContaining({
        message: expect.stringContaining('etcd'),
        fix: expect.stringContaining('Install micromamba'),
      }),
    );
  } finally {
    vi.unstubAllEnvs();
  }
});
