import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import { runProgram } from '../../src/clients/exec/run.ts';
import { checkCheckout } from '../../src/inspect/checkout/check/check.ts';
import { temporaryFolder } from '../clients/git/backend.ts';
import { signal } from '../engine/render/kustomize/support.ts';
import { fairlead } from '../support/cli.ts';
import { sharedPath } from '../support/shared.ts';

const JOURNAL = 'journal-team-deployment';
const EXAMPLE = 'flux2-kustomize-helm-example';

async function copyOf(name: string): Promise<string> {
  const folder = await temporaryFolder();
  await cp(sharedPath('upstream', name), folder, { recursive: true });
  await runProgram('chmod', ['-R', 'u+w', folder], { signal });
  return folder;
}

async function faultsIn(folder: string): Promise<string[]> {
  const { findings } = await checkCheckout(folder, { signal });
  return findings
    .filter(({ severity }) => severity !== 'note')
    .map(({ file, line, reason }) => `${file}:${line} ${reason}`);
}

test.each([JOURNAL, EXAMPLE, 'podinfo', 'flux-install'])('check finds no fault in %s', async (name) => {
  expect(await faultsIn(sharedPath('upstream', name))).toEqual([]);
});

test('check finds in flux2-multi-tenancy only what would fail: a version that Flux dropped', async () => {
  expect(await faultsIn(sharedPath('upstream/flux2-multi-tenancy'))).toEqual([
    'infrastructure/kyverno/source.yaml:1 Unsupported',
  ]);
});

const APP = 'manifests/prod/pattern-library/app.yaml';
const POLICY = 'kustomizations/pattern-library/automations/stable-policy.yaml';

test.each([
  [JOURNAL, APP, 'stable:tag', 'stale:tag', `${APP}:17 PolicyNotFound`],
  [JOURNAL, APP, 'pattern-library-stable:tag', 'basex-validator:tag', `${APP}:17 WrongImage`],
  [
    JOURNAL,
    APP,
    'journal--prod:pattern-library-stable:tag',
    'journal:pattern-library-stable:tag',
    `${APP}:17 PolicyNotFound`,
  ],
  [JOURNAL, APP, /# \{.*/g, '', `${POLICY}:4 UnusedPolicy`],
  [JOURNAL, APP, 'path: ./kustomizations/pattern-library', 'path: ./gone', `${APP}:12 ArtifactFailed`],
  [JOURNAL, APP, 'hostname:', 'host:', 'kustomizations/pattern-library/ingress.yaml:10 BuildFailed'],
  [
    JOURNAL,
    APP,
    'prune: true',
    'prune: true\n  dependsOn: [{name: pattern-library}]',
    `${APP}:14 DependencyCycle`,
  ],
  [
    JOURNAL,
    'manifests/prod/pattern-library/automation.yaml',
    'prod/pattern-library',
    'prod/jats-to-pdf',
    `${APP}:16 NotFollowed`,
  ],
  [JOURNAL, POLICY, 'name: pattern-library\n', 'name: gone\n', `${POLICY}:6 NotFound`],
  [EXAMPLE, 'clusters/staging/apps.yaml', 'infra-configs', 'gone', 'clusters/staging/apps.yaml:9 NotFound'],
  [
    EXAMPLE,
    'apps/staging/podinfo-values.yaml',
    'enable: false',
    'enable: never',
    'apps/staging/podinfo-values.yaml:11 InvalidSpec',
  ],
])('in %s, a fault planted in %s is found (%s)', async (name, file, from, to, expected) => {
  const folder = await copyOf(name);
  await writeFile(join(folder, file), (await readFile(join(folder, file), 'utf8')).replace(from, to));
  expect(await faultsIn(folder)).toContain(expected);
});

test(`update changes exactly the expected lines of ${JOURNAL}`, async () => {
  await using registry = await StandInRegistry.start();
  const tags = {
    'pattern-library': [
      'HEAD-e1cd1a88-20260216.1108',
      'HEAD-0a1b2c3d-20310309.1200',
      'pr-7-20320101.0000',
      'latest',
    ],
    'basex-validator': [
      '20260819150259.0.0-g5bc0775-32267671641-1',
      '20310309120000.0.0-gabcdef0-1-1',
      'latest',
    ],
    'jats-to-pdf': ['main-53cb6687-20260716.1003', 'main-00000000-20250101.0000'],
  };
  for (const [name, list] of Object.entries(tags)) registry.push(`elifesciences/${name}`, list);
  const folder = await copyOf(JOURNAL);
  const mirrors = ['docker.io', 'ghcr.io'].flatMap((host) => ['--mirror', `${host}=${registry.host}`]);
  expect(await fairlead(['update', folder, ...mirrors])).toMatchObject({ code: 0 });

  const original = sharedPath('upstream', JOURNAL);
  const { stdout } = await runProgram('diff', ['-r', original, folder], { signal, okCodes: [1] });
  const lines = stdout
    .toString()
    .split('\n')
    .filter((line) => /^(?:[<>]|Only)/.test(line));
  const marked = (tag: string | undefined, policy: string) =>
    `       newTag: ${tag} # {"$imagepolicy": "journal--prod:${policy}:tag"}`;
  expect(lines).toEqual([
    `<${marked(tags['basex-validator'][0], 'basex-validator')}`,
    `>${marked(tags['basex-validator'][1], 'basex-validator')}`,
    `<${marked(tags['pattern-library'][0], 'pattern-library-stable')}`,
    `>${marked(tags['pattern-library'][1], 'pattern-library-stable')}`,
  ]);
});
