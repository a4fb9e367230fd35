import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../../../lab/command.ts';
import { processesStarted } from '../../../src/clients/exec/run.ts';
import { signerFor } from '../../../src/clients/git/sign.ts';
import { temporaryFolder } from './backend.ts';

const { signal } = new AbortController();

test('a key is unlocked once, before any commit waits for its signature', async () => {
  const path = join(await temporaryFolder(), 'key');
  await runCommand('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', 'open sesame', '-f', path]);
  const key = { type: 'ssh', privateKey: await readFile(path, 'utf8'), passphrase: 'open sesame' } as const;
  await signerFor(key, signal);

  const before = processesStarted().get('ssh-keygen') ?? 0;
  const sign = await signerFor(key, signal);
  expect(await sign(Buffer.from('commit'), signal)).toContain('BEGIN SSH SIGNATURE');
  expect(processesStarted().get('ssh-keygen')).toBe(before + 1);
  await expect(signerFor({ ...key, passphrase: 'a guess' }, signal)).rejects.toThrow('missing or wrong');
});
