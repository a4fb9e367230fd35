import { expect, test } from 'vitest';
import { matchingApplicationRef } from '../../src/api/application-refs.ts';
import { ImageUpdater } from '../../src/api/image-updater.ts';
import { parseResource } from '../../src/api/parse.ts';

function selected(namespace: string | undefined, others?: string): string[] {
  const updater = parseResource(ImageUpdater, {
    ...ImageUpdater,
    metadata: {
      name: 'all',
      namespace: 'own',
      annotations: others ? { 'fairlead.dev/application-namespaces': others } : {},
    },
    spec: { namespace, applicationRefs: [{ namePattern: '*', useAnnotations: true }] },
  });
  return ['own', 'a', 'b'].filter((one) => matchingApplicationRef(updater, { name: 'shop', namespace: one }));
}

test.each([
  [undefined, undefined, ['own']],
  ['', undefined, ['own']],
  ['own', undefined, ['own']],
  ['a', undefined, ['a']],
  ['a', 'b', ['a', 'b']],
])('spec.namespace %j with the annotation %j selects in %j', (namespace, others, expected) => {
  expect(selected(namespace, others)).toEqual(expected);
});

test.each(['*', 'a,b', 'a '])('spec.namespace %j is no pattern', (namespace) => {
  expect(() => selected(namespace)).toThrow('is not a name');
});
