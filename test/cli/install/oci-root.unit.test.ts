import { expect, test } from 'vitest';
import { describeError } from '../../../src/base/failure.ts';
import { valueAt } from '../../../src/base/json.ts';
import { rootFindings } from '../../../src/cli/install/root-findings.ts';
import { FakeCluster } from './fake-cluster.ts';

const URL = '--url=oci://registry.test/fleet';
const KEYLESS = '--verify-issuer=^ci$ --verify-subject=^fleet$';
const keyless = { provider: 'cosign', matchOIDCIdentity: [{ issuer: '^ci$', subject: '^fleet$' }] };
const keys = { provider: 'cosign', secretRef: { name: 'keys' } };

/** The root's specs after these runs, and what the last one would be stopped for. */
async function after(...runs: string[]) {
  const cluster = new FakeCluster();
  let findings: string[] = [];
  for (const run of runs) {
    const before = [...cluster.objects.values()];
    const { manifests } = await cluster.install(`--image=fairlead ${run}`);
    findings = rootFindings(manifests, before).map(({ message }) => message);
  }
  const specOf = (kind: string) => cluster.objects.get(`${kind}/flux-system/flux-system`)?.spec;
  return { source: specOf('OCIRepository'), root: specOf('Kustomization'), findings };
}

test.each([
  [URL, { ref: { tag: 'latest' } }],
  [`${URL} --tag=prod --verify-secret-ref=keys`, { ref: { tag: 'prod' }, verify: keys }],
  [`${URL} --tag-semver=1.x ${KEYLESS}`, { ref: { semver: '1.x' }, verify: keyless }],
  [`${URL} --secret-ref=pull`, { ref: { tag: 'latest' }, secretRef: { name: 'pull' } }],
  [
    `${URL} --provider=gcp --multi-tenant --admin-namespaces=flux-system`,
    { ref: { tag: 'latest' }, provider: 'gcp' },
  ],
  [`${URL} --provider=aws`, { ref: { tag: 'latest' }, provider: 'aws' }],
])('%s syncs from an OCIRepository, which a later run keeps as it is', async (flags, fields) => {
  for (const later of [[], [URL], ['--path=./'], ['--reset']]) {
    const { source, root, findings } = await after(flags, ...later);
    expect(source).toEqual({ interval: '1m', url: 'oci://registry.test/fleet', ...fields });
    expect(valueAt(root, 'sourceRef', 'kind')).toBe('OCIRepository');
    expect(findings).toEqual([]);
  }
});

test.each([
  '--unset=verify-secret-ref',
  '--verify-secret-ref=others',
  `--reset ${URL}`,
  `--unset=verify-secret-ref ${KEYLESS}`,
])('%s would trust other signers, so it is a finding', async (flags) => {
  const { findings } = await after(`${URL} --verify-secret-ref=keys`, flags);
  expect(findings).toEqual([expect.stringContaining('spec.verify')]);
});

test('another URL does not hide that the verification goes', async () => {
  const { findings } = await after(`${URL} --verify-secret-ref=keys`, `--reset ${URL}-two`);
  expect(findings).toEqual([expect.stringContaining('spec.url'), expect.stringContaining('spec.verify')]);
});

test('a verification can be added to a root with no finding', async () => {
  expect(await after(URL, KEYLESS)).toMatchObject({ source: { verify: keyless }, findings: [] });
});

test("a root that moves from Git keeps its path, but not Git's branch or Secret", async () => {
  const moved = await after('--url=https://git.test/fleet --branch=prod --path=prod --secret-ref=git', URL);
  expect(moved.source).toEqual({ interval: '1m', url: 'oci://registry.test/fleet', ref: { tag: 'latest' } });
  expect(moved).toMatchObject({
    root: { path: 'prod' },
    findings: [expect.stringContaining('sourceRef.kind')],
  });
});

test.each([
  [`${URL} --branch=main`, 'Use --tag'],
  [`${URL}:prod`, 'tag'],
  ['--url=oci://ann:hunter2@registry.test/fleet', '--secret-ref'],
  ['--url=https://git.test/fleet --verify-secret-ref=keys', 'oci://'],
  [`${URL} --tag=a --tag-semver=1.x`, 'exclude each other'],
  [`${URL} --tag-semver=newest`, 'newest'],
  [`${URL} --verify-secret-ref=keys ${KEYLESS}`, 'exclude each other'],
  [`${URL} --verify-issuer=ci`, 'go together'],
  [`${URL} --provider=amazon`, 'aws'],
  [`${URL} --provider=aws --multi-tenant`, 'Add flux-system to --admin-namespaces'],
  ['--tag=prod', '--tag needs --url'],
])('%s is refused', async (flags, hint) => {
  const refusal = await after(flags).then(() => '', describeError);
  expect(refusal).toContain(hint);
  expect(refusal).not.toContain('hunter2');
});
