import { expect, test } from 'vitest';
import { GitRepository } from '../../../src/api/git-repository.ts';
import { OCIRepository } from '../../../src/api/oci-repository.ts';
import { parseResource } from '../../../src/api/parse.ts';
import { validate } from '../../../src/controllers/source/validate.ts';
import { gitRepository, ociRepository } from '../../support/builders.ts';

test('an invalid range is reported at spec.ref.semver', () => {
  const spec = { ref: { semver: 'what?' } };
  const sources = [
    parseResource(GitRepository, gitRepository('shop', 'https://git.test/shop.git', spec)),
    parseResource(OCIRepository, ociRepository('shop', 'registry.test/shop', spec)),
  ];
  for (const source of sources) {
    const failure = { reason: 'InvalidRange', field: ['spec', 'ref', 'semver'] };
    expect(validate(source)).toMatchObject([{ failure }]);
  }
});
