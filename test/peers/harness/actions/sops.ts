import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from '../../../../lab/command.ts';
import { withTempDir } from '../../../../src/base/temp-dir.ts';
import type { World } from '../world.ts';
import { action } from './action.ts';
import { fileContents, filesSchema } from './files.ts';

/** A private age key. Each name gives another. */
export function ageKey(world: World, name = 'main'): Promise<string> {
  return world.once(`age key ${name}`, () => runCommand('age-keygen', []));
}

/** Encrypts files for `<age-key>`. Then `<sops:db>` stands for `db.yaml`, and `<sops-base64:db>` for its Base64. */
export const encrypt = action(filesSchema, async (world, files) => {
  const recipient = /age1\w+/.exec(await ageKey(world))?.[0] ?? '';
  for (const [file, content] of Object.entries(await fileContents(world, files))) {
    const only = /^kind: /m.test(String(content)) ? ['--encrypted-regex', '^(data|stringData)$'] : [];
    const encrypted = await withTempDir('test', async (cwd) => {
      await writeFile(join(cwd, file), content);
      const env = { SOPS_DISABLE_VERSION_CHECK: 'true' };
      return runCommand('sops', ['encrypt', '--age', recipient, ...only, file], { cwd, env });
    });
    const [name] = file.split('.');
    world.values.set(`<sops:${name}>`, encrypted);
    world.values.set(`<sops-base64:${name}>`, Buffer.from(encrypted).toString('base64'));
  }
});
