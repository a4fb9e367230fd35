import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import {
  canonicalImageName,
  joinImage,
  parseImage,
  parseRepository,
  resolveMirror,
} from '../../../src/clients/oci/name.ts';
import { seeded } from '../../support/seeded.ts';

test.each([
  ['nginx', 'index.docker.io/library/nginx', undefined],
  ['docker.io/nginx:1.27', 'index.docker.io/library/nginx', '1.27'],
  ['prom/prometheus:v3', 'index.docker.io/prom/prometheus', 'v3'],
  ['hub.test:8443/shop/cart', 'hub.test:8443/shop/cart', undefined],
  ['hub.test:8443/shop/cart:3.2.1', 'hub.test:8443/shop/cart', '3.2.1'],
  ['localhost/cart', 'localhost/cart', undefined],
  ['localhost:5000', 'index.docker.io/library/localhost', '5000'],
  [`[::1]:5000/a__b:1@sha256:${'0'.repeat(64)}`, '[::1]:5000/a__b', '1'],
])('%s is %s with the tag %s', (text, canonical, tag) => {
  expect(canonicalImageName(parseImage(text))).toBe(canonical);
  expect(parseImage(text).tag).toBe(tag);
});

test.each([
  ['https://hub.test/cart', 'is a URL'],
  ['hub.test/cart:1', 'should not have a tag'],
  ['hub.test/Cart', 'lower-case'],
  ['hub.test/../cart', 'lower-case'],
  ['hub.test:99999/cart', 'no valid host'],
  ['hub.test/cart@sha256:12', 'no valid digest'],
  ['', 'lower-case'],
])('%j is no repository', (text, fault) => {
  expect(() => parseRepository(text)).toThrow(fault);
});

test('any text is refused with a Failure, or reads back as itself and stays one URL path', () => {
  const pieces = [
    'a',
    'b1',
    'A',
    'hub.test',
    'docker.io',
    '/',
    '/',
    ':',
    ':80',
    '@',
    '.',
    '..',
    '-',
    '_',
    '?',
    '#',
    '%2f',
    '\\',
    '\n',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(''));
  let accepted = 0;
  fc.assert(
    fc.property(texts, (text) => {
      let image: ReturnType<typeof parseImage>;
      try {
        image = parseImage(text);
      } catch (error) {
        return void expect(error).toBeInstanceOf(Failure);
      }
      accepted += 1;
      expect(joinImage(image)).toBe(text);
      expect(canonicalImageName(parseImage(canonicalImageName(image)))).toBe(canonicalImageName(text));
      expect(new URL(`https://${canonicalImageName(image)}`).pathname).toBe(`/${image.repository}`);
    }),
    seeded(5000),
  );
  expect(accepted).toBeGreaterThan(100);
});

test('a name that is put together from valid parts comes apart into the same', () => {
  const word = fc.stringMatching(/^[a-z0-9]{1,3}(?:(?:\.|_|__|-{1,3})[a-z0-9]{1,3}){0,2}$/);
  const parts = fc.record({
    registry: fc.stringMatching(/^(?:localhost|[a-z]{1,3}\.test|10\.0\.0\.1|\[::1\])(?::[1-9]\d{0,3})?$/),
    repository: fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join('/')),
    tag: fc.option(fc.stringMatching(/^\w[\w.-]{0,8}$/), { nil: undefined }),
    digest: fc.constantFrom(undefined, `sha256:${'a'.repeat(64)}`, `sha512:${'0'.repeat(128)}`),
  });
  const holds = fc.property(parts, (given) => {
    const name = `${given.registry}/${given.repository}`;
    expect(parseImage(joinImage({ ...given, name }))).toEqual({ ...given, name });
  });
  fc.assert(holds, seeded(500));
});

test.each([
  ['nginx', 'm.test/hub/library/nginx'],
  ['index.docker.io/grafana/loki', 'm.test/hub/grafana/loki'],
  ['docker.io/prom/prometheus', 'm.test/prom/prometheus'],
  ['redis', 'm.test/redis'],
  ['ghcr.io/a/b', 'm.test/gh/a/b'],
  ['ghcr.iox/a/b', 'ghcr.iox/a/b'],
])('%s is fetched from %s', (image, from) => {
  const rules = [
    'docker.io=m.test/hub',
    'index.docker.io/prom=m.test/prom',
    'redis=m.test/redis',
    'oci://ghcr.io=oci://m.test/gh',
  ];
  expect(canonicalImageName(resolveMirror(parseImage(image), new Mirrors(rules)))).toBe(from);
});
