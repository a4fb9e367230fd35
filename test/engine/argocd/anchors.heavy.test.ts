import { expect, test } from 'vitest';
import { cart, chartFiles, fromValues, overlayFiles, place, pod, web } from './placing.ts';

const toValues = { 'write-back-method': 'git', 'write-back-target': 'helmvalues' };
const shared = `release: &release 1.0.0\nimage: {repository: ${cart}, tag: *release}\n`;

test('a tag behind an alias is written at its anchor', async () => {
  expect(await place({ files: chartFiles('shop', shared), annotations: toValues })).toEqual({
    written: { 'shop/values.yaml': { release: '2.0.0', image: { repository: cart, tag: '2.0.0' } } },
    faults: [],
    rendered: true,
  });
});

test('an anchor that another image shares is left alone', async () => {
  const values = `${shared}web: {repository: ${web}, tag: *release}\n`;
  const files = chartFiles('shop', values, pod(fromValues('image'), fromValues('web')));
  const { written, faults } = await place({ files, annotations: toValues });
  expect([written, faults]).toEqual([{}, [expect.stringMatching(/SideEffect: .*web:1.0.0/)]]);
});

test('an overrides file is edited at its anchor too', async () => {
  const file = 'shop/.argocd-source-shop.yaml';
  const text = `kustomize:\n  commonAnnotations: {deployed: &image "${cart}:1.0.0"}\n  images: [*image]\n`;
  const { written, faults } = await place({
    files: { ...overlayFiles('shop', [cart]), [file]: text },
    types: ['Kustomize'],
    annotations: { 'write-back-method': 'git' },
  });
  const kustomize = { commonAnnotations: { deployed: `${cart}:2.0.0` }, images: [`${cart}:2.0.0`] };
  expect([written, faults]).toEqual([{ [file]: { kustomize } }, []]);
});

test.each([
  ['a value', toValues],
  ['a parameter', {}],
])("%s for a list item that doesn't exist is not written, and the fault says why", async (_, method) => {
  const values = { workers: [{ name: 'mail', tag: '1.0.0' }] };
  const files = chartFiles('shop', values, pod(`${cart}:{{ (last .Values.workers).tag }}`));
  for (const [key, why] of [
    ['workers[1].tag', "workers[1] doesn't exist: workers has 1 item"],
    ['workers[mail].tag', '[mail] is not a position in a list'],
  ]) {
    const { written, faults } = await place({
      files,
      annotations: { ...method, 'cart.helm.image-tag': key },
    });
    expect([written, faults]).toEqual([{}, [expect.stringContaining(why)]]);
  }
});
