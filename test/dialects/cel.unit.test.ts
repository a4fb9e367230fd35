import { expect, test } from 'vitest';
import { describeError } from '../../src/base/failure.ts';
import { compileCel } from '../../src/dialects/cel.ts';

const object = {
  kind: 'Cluster',
  metadata: { name: 'db', uid: 'ab12-cd34', generation: 3, labels: { constructor: 'x', 'a.b/c': 'v1.2.0' } },
  spec: { replicas: 2, ratio: 0.5, bytes: 2n ** 60n, paused: null, ports: [80, 443], mixed: ['a', 1] },
  status: {
    observedGeneration: 3,
    since: '2031-03-09T10:00:00Z',
    conditions: [
      { type: 'Ready', status: 'True', observedGeneration: 3 },
      { type: 'Synced', status: 'False', reason: 'Waiting' },
    ],
  },
};

function failureOf(source: string, declared?: string[]): string {
  try {
    return `gave ${compileCel(source, declared).evaluateBoolean(object)}`;
  } catch (error) {
    return describeError(error);
  }
}

test.each([
  "status.conditions.filter(e, e.type == 'Ready').all(e, e.observedGeneration == metadata.generation && e.status == 'True')",
  "status.conditions.exists(e, e.reason == 'Waiting') && status.conditions.exists_one(e, has(e.reason))",
  "status.conditions.map(e, e.type) == ['Ready', 'Synced'] // a comment",
  "!status.?gone.orValue([]).exists(e, e.type == 'Ready') && status.?since.hasValue()",
  "status.?a.b.orValue('x') == 'x' && metadata.labels[?'no'].or(optional.of('y')).value() == 'y'",
  'has(status.conditions[1].reason) && !has(status.gone) && !has(status.?gone.deeper) && has(spec.paused)',
  'spec.replicas + 1 == 3 && 5 / spec.replicas == 2 && type(spec.replicas) == int && -spec.replicas == (-2)',
  'spec.ratio < 1 && spec.replicas > 1.5 && spec.bytes + 1 == 1152921504606846977 && spec.paused == null',
  "443 in spec.ports && 1 in spec.mixed && 'a.b/c' in metadata.labels && metadata.labels.constructor == 'x'",
  "status.conditions[1] == {'type': 'Synced', 'status': 'False', 'reason': 'Waiting'} && kind != 1",
  "metadata.labels.exists(k, k.startsWith('a.')) && size(spec.ports) == 2 && spec.ports.size() == 2",
  "metadata.labels['a.b/c'].matches(r'^v(?P<major>\\d+)\\.') && matches(kind, '(?i)^cluster$')",
  "'a-b-c'.replace('-', '+') + 'a-b-c'.replace('-', '', 1) + kind.charAt(0) + 'ab'.reverse() == 'a+b+cab-cCba'",
  "'%s has %d%%'.format([kind, spec.replicas]) == 'Cluster has 2%' && ['a', 'b'].join('/') == 'a/b'",
  'sets.contains(spec.ports, [80]) && !sets.intersects(spec.ports, [1]) && sets.equivalent([1, 1], [1])',
  `string(base64.decode(base64.encode(b'hi'))) == "hi" && strings.quote('a') == '"a"'`,
  "string(timestamp(status.since) + duration('1h')) == '2031-03-09T11:00:00Z'",
  "timestamp(status.since).getHours('Asia/Tokyo') == 19 && int('7') + int(spec.ratio) == 7",
  'spec.?replicas == optional.of(2) && spec.?replicas != optional.of(3) && spec.?gone == optional.none()',
  'spec.?ports == optional.of([80, 443]) && spec.?gone != optional.of(1) && spec.?replicas != 2',
  "(spec.replicas > 1 ? 'many' : 0) == 'many' && (status.gone || true) && (1 + 2) * 3 == 9",
  "status.conditions.first().value().status == 'True' && status.conditions.last().optMap(c, c.reason).value() == 'Waiting'",
  'spec.replicas.orValue(1) == 2 && .spec.replicas == 2 && -9223372036854775808 < 0 && !has(spec.paused.a)',
])('%s', (source) => {
  expect(failureOf(source)).toBe('gave true');
});

test('an expression can give a string', () => {
  const source = "(kind + '/' + metadata.uid.split('-').first().value()).lowerAscii()";
  expect(compileCel(source, ['kind', 'metadata']).evaluateString(object)).toBe('cluster/ab12');
  expect(() => compileCel('1').evaluateString({})).toThrow('not a string');
});

test.each([
  ['status.ready', 'No such key: ready. Guard a field'],
  ['staus.ready', 'staus. Check the name; present now are kind, metadata'],
  ['kind', 'not a bool'],
  ['kind ==', 'is invalid'],
  ['kind.shout()', 'failed: there is no function shout'],
  ["kind.matches('(?=a)')", 'no look-around'],
  ['spec.replicas + 1.0 == 3', "+ doesn't take (int, double). Convert one"],
  ['spec.ports[2] == 1', 'index out of range: 2'],
  ['9223372036854775807 + 1 > 0', 'the int is out of range'],
  ['1 / 0 == 1', 'division by zero'],
  ["int('') == 0", '"" is no int'],
  ["timestamp('2031-02-30T10:00:00Z') == null", 'is no time'],
  ["timestamp(status.since).getHours('Nowhere') == 1", 'Nowhere is no time zone'],
  ["'%5d'.format([1]) == ''", 'no clause %5'],
  ["kind.matches('\\d')", '\\d is no escape'],
  ['status.gone || false', 'No such key: gone'],
  ['has(kind)', 'has takes one field'],
  ['toString == 1', 'Unknown variable'],
])('%s says what is wrong', (source, message) => {
  expect(failureOf(source)).toMatch(message);
});

test('with declared variables, an unknown variable or function is refused before any evaluation', () => {
  expect(failureOf('true || [kind.shout()] == []', ['kind'])).toContain(
    'is invalid: there is no function shout',
  );
  expect(failureOf('self.items.all(i, i == other)', ['self', 'dep'])).toContain(
    'there is no variable other. Start from self or dep',
  );
});

test.each(['contains(part)', 'indexOf(part)', 'split(part)', "replace(part, '')"])(
  'the search of %s is refused if it could take the product of two long lengths',
  (call) => {
    const run = (length: number) => {
      const half = 'a'.repeat(length / 4);
      return compileCel(`text.${call}`).evaluate({ text: 'a'.repeat(length), part: `${half}b${half}` });
    };
    expect(() => run(4000)).not.toThrow();
    expect(() => run(80_000)).toThrow('1000000 steps');
  },
);
