import { expect, test } from 'vitest';
import { Kustomization } from '../../../src/api/kustomization.ts';
import { unsupportedAmong } from '../../../src/cli/install/preflight.ts';
import { kustomization } from '../../support/builders.ts';

const shop = { namespace: 'shop' };

function messagesFor(...specs: Array<Record<string, unknown>>): string[] {
  const objects = specs.map((spec, index) => kustomization(`app-${index}`, spec, shop));
  return unsupportedAmong(Kustomization, objects).map(({ message }) => message);
}

test('each unknown field is one finding, which names all the objects that set it', () => {
  expect(messagesFor({ one: 1, two: 2 }, { one: 1 })).toEqual([
    'Kustomization/shop/app-0, Kustomization/shop/app-1: spec.one is not supported',
    'Kustomization/shop/app-0: spec.two is not supported',
  ]);
});

test("an unknown field is found in a spec that doesn't parse", () => {
  expect(messagesFor({ one: 1, prune: 'sometimes' })).toEqual([
    'Kustomization/shop/app-0: spec.one is not supported',
  ]);
});
