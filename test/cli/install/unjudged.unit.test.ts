import { expect, test } from 'vitest';
import { formatRef, type KubeObject, refOf } from '../../../src/base/objects.ts';
import { summaryOf } from '../../../src/cli/install/preview/preview.ts';
import { unjudgedAmong } from '../../../src/cli/install/preview/unjudged.ts';

const object = (apiVersion: string, kind: string, spec: object): KubeObject => ({
  apiVersion,
  kind,
  metadata: { name: 'web', namespace: 'shop' },
  spec: { interval: '1h', ...spec },
});
const source = (kind: string, spec: object) => object('source.toolkit.fluxcd.io/v1', kind, spec);
const oci = source('OCIRepository', { url: 'oci://hub.test/web' });
const charts = source('HelmRepository', { url: 'oci://hub.test', type: 'oci' });
const chartSpec = { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'web' } };
const chart = source('HelmChart', chartSpec);
const release = (spec: object) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', spec);
const ofOci = release({ chartRef: { kind: 'OCIRepository', name: 'web' } });
const ofChart = { ...release({ chart: { spec: chartSpec } }), status: { helmChart: 'shop/web' } };
const images = (provider: string) =>
  object('image.toolkit.fluxcd.io/v1', 'ImageRepository', { image: 'hub.test/web', provider });

/** An object with the message of its failure, `true` if it became Ready, or `false` if it got no condition. */
type Run = [KubeObject, string | boolean];

function linesFor(runs: readonly Run[], unrehearsed: readonly KubeObject[] = []): string[] {
  const results = runs.map(([object, outcome]) => {
    const ready = {
      type: 'Ready',
      status: outcome === true ? 'True' : 'False',
      reason: 'Any',
      message: `${outcome}`,
    };
    const conditions = outcome ? [{ ...ready, lastTransitionTime: '2026-01-01T00:00:00Z' }] : [];
    const result = { ...object, status: { ...Object(object.status), conditions } };
    return [formatRef(refOf(object)), { object, result, runs: 1, isDone: true, skipped: [] }] as const;
  });
  const rehearsal = { objects: new Map(results), unlisted: new Map() };
  return unjudgedAmong([...runs.map(([one]) => one), ...unrehearsed], rehearsal).map(
    ({ ref, reason }) => `${ref.kind}: ${reason}`,
  );
}

test.each<[string, Run[], string[]]>([
  [
    'all is Ready',
    [
      [oci, true],
      [ofOci, true],
    ],
    [],
  ],
  [
    "a release looks fine on Flux's artifact, though its source fails",
    [
      [oci, 'no signature'],
      [ofOci, true],
    ],
    ['HelmRelease: OCIRepository/shop/web: no signature'],
  ],
  [
    'the generated chart fails',
    [
      [charts, false],
      [chart, 'it needs a cloud identity'],
      [ofChart, 'no artifact'],
    ],
    ['HelmRelease: HelmChart/shop/web: it needs a cloud identity'],
  ],
  ['a Grant is no part of the takeover', [[object('fairlead.dev/v1', 'Grant', {}), 'invalid']], []],
  ['a source that no owner reads fails', [[oci, 'no signature']], ['OCIRepository: no signature']],
  [
    'a suspended source keeps its old failure',
    [
      [{ ...oci, spec: { suspend: true } }, 'old'],
      [ofOci, true],
    ],
    [],
  ],
])('%s', (_, runs, expected) => expect(linesFor(runs)).toEqual(expected));

test('of what never ran, an owner and a scan with a cloud identity are not judged', () => {
  expect(linesFor([], [ofOci, images('aws')])).toEqual([
    'HelmRelease: its run did not finish in time',
    expect.stringMatching(/^ImageRepository: it needs a cloud identity/),
  ]);
  expect(linesFor([], [images('generic')])).toEqual([]);
});

test('the summary says that nothing changes only if everything was judged', () => {
  const line = (action: string) => [{ ref: refOf(ofOci), action, reason: '' }];
  expect(summaryOf([], [], 2)).toContain('would change nothing');
  expect(summaryOf([], line('unknown'), 2)).toMatch(
    /^1 object could not be judged, so the preview can't tell/,
  );
  expect(summaryOf(line('upgrade'), line('unknown'), 2)).toContain('act on 1 object, and maybe more');
});
