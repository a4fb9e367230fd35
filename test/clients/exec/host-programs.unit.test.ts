import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { describeError } from '../../../src/base/failure.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import { temporaryFolder } from '../git/backend.ts';

const { signal } = new AbortController();

afterEach(() => void vi.unstubAllEnvs());

async function putOnPath(name: string, script: string): Promise<string> {
  const folder = await temporaryFolder();
  await writeFile(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', folder + delimiter + process.env.PATH);
  return join(folder, name);
}

test.each(['setpriv', 'prlimit'])('programs start although %s lacks our options', async (name) => {
  await putOnPath(name, `echo "${name}: unrecognized option: $1" >&2; exit 1`);
  expect(String((await runProgram('echo', ['started'], { signal })).stdout)).toBe('started\n');
});

test('a setpriv that knows our option is used', async () => {
  await putOnPath('setpriv', 'export DEATH_SIGNAL=$2; shift 3; exec "$@"');
  expect(String((await runProgram('sh', ['-c', 'echo $DEATH_SIGNAL'], { signal })).stdout)).toBe('KILL\n');
});

test.each([
  ['helm', 'v3.19.0+g3d8990f', /^Helm 4 is needed, and \S+helm is version 3.19.0. Install Helm 4/],
  ['helm', 'v4.2.0+gabcdef0', /^unknown flag$/],
  ['helm', 'v10.0.0', /^unknown flag$/],
  ['kustomize', '{Version:kustomize/v4.5.7 GitCommit:56d82a8}', /^kustomize 5 is needed/],
  ['kustomize', '(devel)', /^unknown flag$/],
  ['git', 'git version 2.25.1', /^Git 2.31 is needed/],
  ['git', 'git version 3.0.0', /^unknown flag$/],
])('when %s of version %s fails, the error is %s', async (tool, version, expected) => {
  await putOnPath(tool, `[ "$1" = version ] && exec echo '${version}'\necho 'unknown flag' >&2; exit 1`);
  expect(await runProgram(tool, ['--new-flag'], { signal }).catch(describeError)).toMatch(expected);
});

test('a program keeps its limits if the host was too busy to say whether prlimit works', async () => {
  const killedAtFirst = '[ -e "$0.asked" ] || { : > "$0.asked"; kill -KILL $$; }';
  await putOnPath('prlimit', `${killedAtFirst}; export LIMIT=$1; shift 3; exec "$@"`);
  expect(String((await runProgram('sh', ['-c', 'echo $LIMIT'], { signal })).stdout)).toMatch(/^--data=/);
});
