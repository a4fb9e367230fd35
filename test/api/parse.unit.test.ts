import { expect, test } from 'vitest';
import { Alert } from '../../src/api/alert.ts';
import type { Kind } from '../../src/api/define-kind.ts';
import { GitRepository } from '../../src/api/git-repository.ts';
import { Grant } from '../../src/api/grant.ts';
import { HelmRelease } from '../../src/api/helm-release.ts';
import { kinds } from '../../src/api/kinds.ts';
import { Kustomization } from '../../src/api/kustomization.ts';
import { parseResource, unknownFields } from '../../src/api/parse.ts';
import { formatFieldPath } from '../../src/base/field-path.ts';

const objectOf = ({ apiVersion, kind }: Kind, spec: unknown, status?: unknown) => ({
  apiVersion,
  kind,
  metadata: { name: 'shop', namespace: 'team' },
  spec,
  status,
});

const parse = <Spec, Status>(kind: Kind<Spec, Status>, spec: unknown, status?: unknown) =>
  parseResource(kind, objectOf(kind, spec, status));

const repository = { url: 'https://git.test/shop', interval: '1m' };
const release = { interval: '1m', chartRef: { kind: 'OCIRepository', name: 'shop' } };

test('a spec gets its defaults', () => {
  expect(parse(GitRepository, repository)).toMatchObject({ spec: { ...repository, timeout: '60s' } });
});

test('a new object of any kind has an empty status', () => {
  for (const kind of kinds) expect(kind.status.parse({})).toEqual({});
});

test('a bad spec is a terminal failure that names each field and what it takes', () => {
  expect(() => parse(GitRepository, { url: 'git@git.test:shop', timeout: '1h', include: [{}] })).toThrow(
    expect.objectContaining({
      reason: 'InvalidSpec',
      terminal: true,
      message: [
        'spec.url: expected a URL that starts with https://, http:// or ssh://',
        'spec.interval: is required',
        'spec.timeout: expected a duration in ms, s or m, such as 90s',
        'spec.include[0].repository: is required',
      ].join('; '),
    }),
  );
});

test('an empty list of paths in a Grant is refused, not read as all paths', () => {
  const resources = [{ kind: 'GitRepository', name: 'fleet', paths: [] }];
  expect(() => parse(Grant, { to: { namespaces: ['team'] }, resources })).toThrow('spec.resources[0].paths');
});

test('a null field is absent, but a null Helm value stays', () => {
  const values = { resources: null, list: [{ a: null }] };
  const { spec } = parse(HelmRelease, {
    ...release,
    dependsOn: null,
    uninstall: { deletionPropagation: null },
    values,
  });
  expect(spec).toEqual({ ...release, uninstall: { deletionPropagation: 'background' }, values });
});

test('a 64-bit integer is accepted, as by the API server, but a fraction is not', () => {
  const { spec } = parse(HelmRelease, { ...release, maxHistory: 2n ** 63n - 1n, values: { id: 2n ** 60n } });
  expect(spec).toMatchObject({ maxHistory: Number.MAX_SAFE_INTEGER, values: { id: 2n ** 60n } });
  expect(() => parse(HelmRelease, { ...release, maxHistory: 1.5 })).toThrow('spec.maxHistory');
});

test('a length is counted in characters, as by the API server', () => {
  const summary = '🚢'.repeat(255);
  expect(parse(Alert, { providerRef: { name: 'chat' }, eventSources: [], summary }).spec.summary).toBe(
    summary,
  );
});

test("an older Flux's status loses only the parts that don't fit", () => {
  const ready = {
    type: 'Ready',
    status: 'True',
    reason: 'Succeeded',
    message: '',
    lastTransitionTime: '2031-03-09T10:00:00Z',
  };
  const artifact = {
    revision: 'main/abc',
    checksum: 'abc',
    path: 'a.tar.gz',
    url: 'http://source.test/a.tar.gz',
  };
  const status = {
    observedGeneration: 3,
    artifact,
    conditions: [{ type: 'Old' }, ready],
    contentConfigChecksum: 'x',
  };
  expect(parse(GitRepository, repository, status).status).toEqual({
    observedGeneration: 3,
    conditions: [ready],
  });
});

test('a damaged status keeps its valid inventory entries', () => {
  const entry = { id: 'team_cart__ConfigMap', v: 'v1' };
  const damaged = { inventory: { entries: [{ id: 1 }, entry] }, history: 'none' };
  expect(parse({ ...Kustomization, spec: GitRepository.spec }, repository, damaged).status).toEqual({
    inventory: { entries: [entry] },
  });
});

test('unknown fields are found at any depth, but not among keys that are free', () => {
  const spec = {
    ...release,
    constructor: 1,
    dependsOn: [{ name: 'db' }, { name: 'cache', kind: 'Kustomization' }],
    install: { remediation: { retries: 1, backoff: { factor: 2 } } },
    commonMetadata: { labels: { anything: 'goes' } },
    values: { anything: { goes: [{ here: true }] } },
  };
  expect(
    unknownFields(HelmRelease, objectOf(HelmRelease, spec, { newer: true })).map(formatFieldPath),
  ).toEqual(['spec.constructor', 'spec.dependsOn[1].kind', 'spec.install.remediation.backoff']);
  expect(unknownFields(HelmRelease, objectOf(HelmRelease, undefined))).toEqual([]);
});
