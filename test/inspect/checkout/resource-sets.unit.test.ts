import { expect, test } from 'vitest';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { parseYaml } from '../../../src/dialects/yaml.ts';
import { renderResourceSet } from '../../../src/inspect/checkout/walk/operator/render.ts';

const operatorObject = (kind: string, name: string, spec: unknown): KubeObject => ({
  apiVersion: 'fluxcd.controlplane.io/v1',
  kind,
  metadata: { name, namespace: 'apps' },
  spec,
});

const resourceSet = (spec: string) => operatorObject('ResourceSet', 'my-set', parseYaml(spec));

const staticProviders = [
  operatorObject('ResourceSetInputProvider', 'zone.b', { type: 'Static', defaultValues: { v: 'b' } }),
  operatorObject('ResourceSetInputProvider', 'zone-a', { type: 'Static', defaultValues: { v: 'a' } }),
];

/** A template for a ConfigMap. */
const map = (name: string, value = 'x', metadata = '') =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: '${name}', ${metadata}}, data: {v: '${value}'}}`;
const listed = (inputs: string, ...resources: string[]) => `inputs: [${inputs}]\nresources: [${resources}]`;
const text = (inputs: string, value: string) =>
  `inputs: [${inputs}]\nresourcesTemplate: |\n  ---\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: m}\n  data:\n    v: ${value}\n`;
const FROM = 'inputsFrom: [{name: zone.b}, {name: zone-a}]';
const OFF = `annotations: {fluxcd.controlplane.io/reconcile: '<< if eq inputs.v "b" >>disabled<< end >>'}`;

/** The spec, and each ConfigMap's name and value, as the operator's own code renders them. */
const renderings: [string, string, [name: string, value: unknown][]][] = [
  ['no inputs', `resources: [${map('m')}]`, [['m', 'x']]],
  [
    'one object for each input',
    listed('{v: a}, {v: b}', map('m-<< inputs.v >>')),
    [
      ['m-a', 'x'],
      ['m-b', 'x'],
    ],
  ],
  ['the first of equal names', listed('{v: a}, {v: b}', map('m', '<< inputs.v >>')), [['m', 'a']]],
  ['a disabled object', listed('{v: a}, {v: b}', map('<< inputs.v >>', 'x', OFF)), [['a', 'x']]],
  ['a bare value takes its own type', listed('{v: "2"}', map('m', '<< inputs.v >>')), [['m', 2]]],
  ['quote keeps a string', listed('{v: 2}', map('m', '<< inputs.v | quote >>')), [['m', '2']]],
  [
    'a value that YAML must quote stays a string',
    listed('{v: 2}', map('m', '* << inputs.v >>')),
    [['m', '* 2']],
  ],
  [
    'a large number',
    text('{v: 10000000}', '"<< inputs.v >> << eq inputs.v 10000000 >>"'),
    [['m', '10000000 true']],
  ],
  ['braces are text', text('{v: a}', '"{{ .v }}<<- /* c */ ->> <<inputs.v>>"'), [['m', '{{ .v }}a']]],
  ['an optional input', text('{}', '<< get inputs "v" | default "none" >>'), [['m', 'none']]],
  [
    'toYaml of a map',
    text('{v: {b: [1], a: "on"}}', '<< inputs.v | toYaml | nindent 4 >>'),
    [['m', { a: 'on', b: [1] }]],
  ],
  [
    'toYaml of a list',
    text('{v: [{a: 1, b: 2}, x]}', '<< inputs.v | toYaml | nindent 4 >>'),
    [['m', [{ a: 1, b: 2 }, 'x']]],
  ],
  ['toYaml of a string', text('{v: "1"}', '<< toYaml inputs.v >>'), [['m', '1']]],
  [
    'slugify',
    text(`{v: " Café & Bob's -- feat/x_ "}`, '<< slugify inputs.v >>'),
    [['m', 'cafe-and-bobs-feat-x']],
  ],
  ['a long slug', text(`{v: ${'abcdefghi/'.repeat(8)}}`, '<< slugify inputs.v | len >>'), [['m', 59]]],
  [
    'its own inputs come before the providers, which go by name',
    `${FROM}\n${listed('{v: own}', map('<< inputs.v >>', '<< inputs.provider.name >>'))}`,
    [
      ['own', 'my-set'],
      ['a', 'zone-a'],
      ['b', 'zone.b'],
    ],
  ],
  [
    'Permute',
    `inputStrategy: {name: Permute}\n${FROM}\n${listed('{v: p}, {v: q}', map('m<< inputs.id >>', '<< inputs.my_set.v >><< inputs.zone_b.v >>'))}`,
    [
      ['m2168916272', 'pb'],
      ['m2170161457', 'qb'],
    ],
  ],
  [
    'Permute with an empty list that counts',
    `inputStrategy: {name: Permute, includeEmptyProviders: true}\n${FROM}\nresources: [${map('m')}]`,
    [],
  ],
  [
    'steps',
    `steps: [{name: a, resources: [${map('a')}]}, {name: b, resources: [${map('b')}]}]`,
    [
      ['a', 'x'],
      ['b', 'x'],
    ],
  ],
];

/** The operator fails on each of these too. */
const refusals: [string, string, string][] = [
  ['a missing input', listed('{v: a}', map('<< inputs.w >>')), 'map has no entry for key "w"'],
  ['no inputs at all', `resources: [${map('<< inputs.v >>')}]`, 'map has no entry for key "v"'],
  [
    'a function that only Sprig has',
    text('{v: a}', '<< kebabcase inputs.v >>'),
    'function "kebabcase" not defined',
  ],
  ['an unclosed action', text('{v: a}', '<< inputs.v'), 'unclosed action'],
  ['output that is no YAML', text('{v: "["}', '<< inputs.v >>'), 'its template fails'],
  [
    'one object in two steps',
    `steps: [{name: a, resources: [${map('m')}]}, {name: b, resources: [${map('m')}]}]`,
    'an earlier step also has ConfigMap/m',
  ],
  [
    'steps beside resources',
    `resources: [${map('m')}]\nsteps: [{name: a, resources: [${map('a')}]}]`,
    'outside spec.steps',
  ],
  ['an empty step', 'steps: [{name: a}]', 'a step has no resources'],
];

const render = (spec: string) =>
  renderResourceSet(resourceSet(spec), spec.includes('inputsFrom') ? staticProviders : [], {
    steps: 0,
    characters: 0,
  }).map(({ object }) => object);

test.each(renderings)('%s', (_, spec, expected) => {
  expect(render(spec).map((object) => [object.metadata.name, valueAt(object, 'data', 'v')])).toEqual(
    expected,
  );
});

test.each(refusals)('it refuses %s', (_, spec, message) => expect(() => render(spec)).toThrow(message));

test('commonMetadata wins over the labels of an object', () => {
  const spec = `commonMetadata: {labels: {a: set}}\nresources: [${map('m', 'x', 'labels: {a: own, b: own}')}]`;
  expect(render(spec)[0]?.metadata.labels).toEqual({ a: 'set', b: 'own' });
});

test('too many permutations are refused before they are made', () => {
  const inputs = Array.from({ length: 10_001 }, () => '{}').join();
  expect(() => render(`inputStrategy: {name: Permute}\n${listed(inputs, map('m'))}`)).toThrow(
    'over 10000 permutations',
  );
});

test.each([
  ['steps', '<< range until 100000 >><< end >>', { steps: 19_000_000, characters: 0 }],
  ['text', '<< repeat 100000 "a" >>', { steps: 0, characters: 31 * 2 ** 20 }],
])('the %s of all renderings count together, with those of earlier ResourceSets', (_, value, spent) => {
  const set = (count: number) => resourceSet(text(Array(count).fill('{}').join(), value));
  expect(renderResourceSet(set(1), [], spent)).toHaveLength(1);
  expect(() => renderResourceSet(set(50), [], spent)).toThrow('the ResourceSets together pass the limit');
});
