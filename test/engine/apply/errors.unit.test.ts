import { expect, test } from 'vitest';
import { refOf } from '../../../src/base/objects.ts';
import { KubeError } from '../../../src/clients/kube/errors.ts';
import { withObjectErrors } from '../../../src/engine/apply/ssa/errors.ts';
import { secret } from '../../support/builders.ts';

test("an error about a Secret doesn't repeat its values", async () => {
  const login = secret('login', { password: 'correct horse' });
  const refusal = new KubeError(422, { message: 'denied: "correct horse" is weak, got &{pin}' });
  await expect(withObjectErrors(refOf(login), () => Promise.reject(refusal), login)).rejects.toThrow(
    /^Secret\/login: denied: "\*\*\*" is weak$/,
  );
});
