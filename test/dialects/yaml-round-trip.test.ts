import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseYaml, stringifyYaml } from '../../src/dialects/yaml.ts';
import { seeded } from '../support/seeded.ts';

test('what is written reads back the same in Kubernetes, YAML 1.1 and YAML 1.2', () => {
  const pieces = [...'0178_.:-+exXobnyN~ \n#=', '<<', 'on', 'null', '.inf', '2031-03-09', '\u0085', '\u2028'];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
  const leaf = fc.oneof(
    text,
    text,
    text,
    fc.integer(),
    fc.constantFrom(1e21, 1e-7, 2 ** 60, 0.5, null, true),
  );
  fc.assert(
    fc.property(text, leaf, (key, value) => {
      const written = stringifyYaml({ [key]: [value] });
      for (const read of [parseYaml(written), parse(written, { version: '1.1' }), parse(written)])
        expect(read).toEqual({ [key]: [value] });
    }),
    seeded(1500),
  );
});
