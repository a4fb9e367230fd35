import { expect, test } from 'vitest';
import { Provider } from '../../../src/api/provider.ts';
import { describeError } from '../../../src/base/failure.ts';
import { validate } from '../../../src/controllers/notification/validate.ts';
import { specErrorsOf } from '../../../src/runtime/validation.ts';

test.each([
  ['github', 'https://git.test:team/hidden-path', 'URLInvalid'],
  ['gitlab', 'git.test/team/hidden-path', 'URLInvalid'],
  ['githubdispatch', 'ftp://git.test/team/hidden-path', 'URLInvalid'],
  ['slack', 'git.test/services/hidden-path', 'InvalidConfig'],
])('the error for an invalid address of a %s Provider shows no part of it', (type, address, reason) => {
  const { apiVersion, kind } = Provider;
  const provider = { apiVersion, kind, metadata: { name: 'ci', namespace: 'shop' }, spec: { type, address } };
  const [error] = specErrorsOf(Provider, provider, validate);
  expect(error?.failure).toMatchObject({ reason, terminal: true, field: ['spec', 'address'] });
  expect(describeError(error?.failure)).not.toMatch(/git\.test|hidden-path/);
});
