import { expect, test } from 'vitest';
import { parseYaml } from '../../../../src/dialects/yaml.ts';
import { asRootDocument } from '../../../../src/engine/render/kustomize/root-fields.ts';

const read = (text: string) => asRootDocument(Object(parseYaml(text)), text, 'kustomization.yaml');

test('an unknown field is dropped with its line, at any depth', () => {
  expect(read('resources: [a.yaml]\npatchs: []\nimages:\n- name: a\n  newTags: b\n')).toEqual({
    document: { resources: ['a.yaml'], images: [{ name: 'a' }] },
    warnings: [
      'kustomization.yaml:2 is ignored: there is no such field; the nearest is "patches"',
      'kustomization.yaml:5 is ignored: there is no such field; the nearest is "newTag"',
    ],
  });
});

test.each([
  ['resource', 'resource: [a.yaml]\ncomponents: [b]'],
  ['secretGenerators', 'secretGenerators: []\nresources: [a.yaml]'],
  ['manifests', 'manifests: [a.yaml]'],
])('%s may list objects, so it is kept to fail the build', (key, text) => {
  expect(read(text).document).toHaveProperty(key);
});

test.each(['1.10', '0123', '1e3'])('the tag %s is refused, since it would be read as another', (tag) => {
  expect(() => read(`images:\n- newTag: ${tag}`)).toThrow(
    'kustomization.yaml:2: this number would be read as',
  );
});

test('a long integer keeps its digits, and a count stays a number', () => {
  const text = 'IMAGES: [{newtag: 2027010203040506070}]\nreplicas: [{name: a, count: 2}]';
  expect(read(text).document).toEqual({
    IMAGES: [{ newtag: '2027010203040506070' }],
    replicas: [{ name: 'a', count: 2 }],
  });
});

test('a fraction behind an alias is refused, since its digits are not known', () => {
  expect(() => read('resources: []\nversion: &v 1.10\nimages:\n- newTag: *v')).toThrow(
    'kustomization.yaml:4: this number would be read as 1.1',
  );
});
