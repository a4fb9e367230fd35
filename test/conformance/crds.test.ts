import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { crdOf } from '../../src/api/crd.ts';
import type { Kind } from '../../src/api/define-kind.ts';
import { choice, flag, rules, text } from '../../src/api/fields.ts';
import { ImagePolicy } from '../../src/api/image-policy.ts';
import { kinds } from '../../src/api/kinds.ts';
import { isRecord, valueAt } from '../../src/base/json.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import { sharedPath } from '../support/shared.ts';

const folder = sharedPath('upstream/crds');
const upstreamCrds = [
  ...readdirSync(join(folder, 'flux')).map((name) => `flux/${name}`),
  'argo/imageupdaters.yaml',
].flatMap((file) => parseYamlDocuments(readFileSync(join(folder, file))));

const kindName = (crd: unknown) => valueAt(crd, 'spec', 'names', 'kind');
const borrowedKinds = kinds.filter(({ group }) => group !== 'fairlead.dev');

const UNORDERED = /\.(required|enum)$/;

/** Every fact in a CRD as one line, but for prose, which is our own. A field may itself be named `message`. */
function* facts(value: unknown, path: string): Generator<string> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* facts(item, `${path}[${UNORDERED.test(path) ? '' : index}]`);
  } else if (isRecord(value) && Object.keys(value).length > 0) {
    for (const [key, entry] of Object.entries(value)) {
      const isProse = typeof entry === 'string' && (key === 'description' || key === 'message');
      if (!isProse) yield* facts(entry, `${path}.${key}`);
    }
  } else {
    yield `${path.replace(/^.*openAPIV3Schema|\.properties/g, '')} = ${JSON.stringify(value)}`;
  }
}

function differences(kind: Kind): string[] {
  const factsOf = (crd: unknown) => new Set(facts(valueAt(crd, 'spec'), ''));
  const ours = factsOf(crdOf(kind));
  const theirs = factsOf(upstreamCrds.find((crd) => kindName(crd) === kind.kind));
  return [
    ...[...theirs].filter((fact) => !ours.has(fact)).map((fact) => `missing ${fact}`),
    ...[...ours].filter((fact) => !theirs.has(fact)).map((fact) => `added ${fact}`),
  ];
}

test('we serve every kind of Flux, and the ImageUpdater', () => {
  expect(borrowedKinds.map(({ kind }) => kind).sort()).toEqual(upstreamCrds.map(kindName).sort());
});

const patchedByOperator: Record<string, string> = { Alert: 'eventSources', Receiver: 'resources' };

test.each(borrowedKinds)(
  "the CRD of $kind says all that upstream's says, and adds only what the Flux Operator, an earlier release or Argo CD needs",
  (kind) => {
    const field = patchedByOperator[kind.kind];
    const added = field ? ['FluxInstance', 'ResourceSet', 'ResourceSetInputProvider'] : [];
    expect(differences(kind)).toEqual([
      ...added.map((name) => `added .spec.${field}.items.kind.enum[] = "${name}"`),
      ...(kind.kind === 'Alert' ? ['Application', 'ImageUpdater'] : []).map(
        (name) => `added .spec.eventSources.items.kind.enum[] = "${name}"`,
      ),
      ...(kind.kind === 'ImageUpdater' ? ['added .spec.namespace.type = "string"'] : []),
    ]);
  },
);

test('the comparison notices a change to a field, a type, a default, an enum, a bound, a rule or a name', () => {
  const { spec } = ImagePolicy;
  if (!(spec instanceof z.ZodObject)) throw new Error('the spec is not an object');
  const withSpec = (changed: z.ZodType) => differences({ ...ImagePolicy, spec: changed });
  const digests = choice(['Always', 'IfNotPresent'], '').default('Always');

  expect(withSpec(spec.omit({ suspend: true }))).toContain('missing .spec.suspend.type = "boolean"');
  expect(withSpec(spec.extend({ message: flag('') }))).toContain('added .spec.message.type = "boolean"');
  expect(withSpec(spec.extend({ suspend: text('').max(3) }))).toEqual(
    expect.arrayContaining([
      'added .spec.suspend.type = "string"',
      'added .spec.suspend.maxLength = 3',
      'added .spec.required[] = "suspend"',
    ]),
  );
  expect(withSpec(spec.extend({ digestReflectionPolicy: digests }))).toEqual(
    expect.arrayContaining([
      'added .spec.digestReflectionPolicy.default = "Always"',
      'missing .spec.digestReflectionPolicy.enum[] = "Never"',
    ]),
  );
  expect(withSpec(spec.meta(rules({ never: 'false' })))).toContain(
    'added .spec.x-kubernetes-validations[0].rule = "false"',
  );
  expect(differences({ ...ImagePolicy, shortNames: ['imgpol'] })).toEqual([
    'missing .names.shortNames[1] = "imagepol"',
  ]);
});
