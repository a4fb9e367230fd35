import { expect, test } from 'vitest';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import {
  chartVersionsOf,
  chooseChartVersion,
  condenseIndex,
} from '../../../../src/engine/render/helm/charts/chart-index.ts';
import { indexEntries } from './support.ts';

test('a 30 MB index is condensed without blocking the event loop', async () => {
  const one = stringifyYaml({ entries: indexEntries('NAME') }).slice('entries:\n'.length);
  const charts = Array.from({ length: Math.ceil(30e6 / one.length) }, (_, number) =>
    one.replaceAll('NAME', `c${number}`),
  );
  const large = Buffer.from(`apiVersion: v1\nentries:\n${charts.join('')}`);
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const condensed = await condenseIndex(large).finally(() => clearInterval(timer));
  expect(turns).toBeGreaterThan(3);
  expect(condensed.length).toBeLessThan(large.length / 4);
  expect((await chooseChartVersion(chartVersionsOf(condensed, 'c400'), '*'))?.version).toBe('1.59.0');
});
