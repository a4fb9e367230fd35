import { HelmRelease } from '../../../../src/api/helm-release.ts';
import { parseResource } from '../../../../src/api/parse.ts';
import { helmRelease } from '../../../support/builders.ts';

export function indexEntry(name: string, version: string) {
  return {
    annotations: { notes: 'version: 9.9.9\n- urls: [no]\n"{[' },
    created: '2031-03-09T10:00:00Z',
    dependencies: [{ name: 'common', version: '2.x' }],
    description: 'A chart. '.repeat(60),
    digest: 'ab'.repeat(32),
    name,
    urls: [`${name}-${version}.tgz`],
    version,
  };
}

export const indexedVersions = Array.from({ length: 60 }, (_, index) => `1.${(index * 7) % 60}.0`);
export const indexEntries = (...names: string[]) =>
  Object.fromEntries(
    names.map((name) => [name, indexedVersions.map((version) => indexEntry(name, version))]),
  );

const chartRef = { kind: 'OCIRepository', name: 'web' };

export function releaseOf(spec: object, name = 'web') {
  return parseResource(
    HelmRelease,
    helmRelease(name, 'chart' in spec ? { ...spec } : { chartRef, ...spec }, { namespace: 'admin' }),
  );
}
