import { expect, test } from 'vitest';
import type { UpdaterImage } from '../../../../src/api/image-updater.ts';
import { parseFollowedImage } from '../../../../src/engine/argocd/followed-image.ts';
import {
  type FieldLayout,
  manifestTargetFor,
} from '../../../../src/engine/images/fields/manifest-targets.ts';
import { jsonReaderOf, withValue } from '../../../../src/engine/yaml-edit/json-path.ts';

const cart = 'hub.test/shop/cart';
const digest = `sha256:${'0'.repeat(64)}`;
const follow = (manifestTargets: UpdaterImage['manifestTargets']) =>
  parseFollowedImage({ alias: 'cart', imageName: cart, manifestTargets });
const images = (...entries: string[]) => ({ kustomize: { images: entries } });

test.each<[string, FieldLayout, UpdaterImage['manifestTargets'], object, object]>([
  [
    'a rename of the owner stays',
    'Kustomize',
    {},
    images(`${cart}=copy.test/cart:1`),
    images(`${cart}=copy.test/cart:2`),
  ],
  ['an entry is found by its new name', 'Kustomize', {}, images(`app=${cart}:1`), images(`app=${cart}:2`)],
  [
    "another alias's entry stays",
    'Kustomize',
    {},
    images(`canary=${cart}:1`),
    images(`canary=${cart}:1`, `${cart}:2`),
  ],
  [
    'a namesake on another host stays',
    'Kustomize',
    {},
    images('other.test/shop/cart:1'),
    images('other.test/shop/cart:1', `${cart}:2`),
  ],
  [
    'a pin of the same tag stays',
    'Kustomize',
    {},
    images(`${cart}:2@${digest}`),
    images(`${cart}:2@${digest}`),
  ],
  [
    'an old digest no longer pins',
    'kustomization',
    {},
    { images: [{ name: cart, newTag: '1', digest }] },
    { images: [{ name: cart, newTag: '2', digest: '' }] },
  ],
  [
    'a name whose host is kept apart stays short',
    'values',
    { helm: { name: 'image.repository' } },
    { image: { registry: 'hub.test', repository: 'shop/cart', tag: '1' } },
    { image: { registry: 'hub.test', repository: 'shop/cart', tag: '2' } },
  ],
  [
    'a missing dotted key is nested',
    'values',
    { helm: { tag: 'a.b.tag' } },
    { a: { x: '1' } },
    { a: { x: '1', b: { tag: '2' } } },
  ],
  [
    'indexes and escaped dots',
    'values',
    { helm: { spec: 'jobs[1].a\\.b' } },
    { jobs: [{}, {}] },
    { jobs: [{}, { 'a.b': `${cart}:2` }] },
  ],
  ['a key that has dots already', 'values', { helm: { tag: 'a.tag' } }, { 'a.tag': '1' }, { 'a.tag': '2' }],
])('%s', (_, layout, targets, before, after) => {
  const field = manifestTargetFor(layout, follow(targets), [follow({ kustomize: { name: 'canary' } })]);
  const edited = field.assign(jsonReaderOf(before), { tag: '2' }).reduce<unknown>(withValue, before);
  expect(edited).toEqual(after);
  expect(field.read(jsonReaderOf(edited)).tag).toBe('2');
});

test.each(['image..tag', 'images[first].tag', '[0].tag'])(
  'the Helm path %s is refused, and not written as a key',
  (tag) => {
    const field = manifestTargetFor('values', follow({ helm: { tag } }), []);
    expect(() => field.assign(jsonReaderOf({}), { tag: '2' })).toThrow('is not a path');
  },
);
