import { expect, test } from 'vitest';
import { partialValue, type VisibleFields, withheldField } from '../../../src/dialects/cel/partial.ts';
import { compileCel } from '../../../src/dialects/cel.ts';
import { FIELDS_WITHOUT_MESSAGES, STATUS_FIELDS } from '../../../src/runtime/access/visible-fields.ts';

const dependency = {
  metadata: { name: 'db', generation: 2, labels: { tier: 'data' }, annotations: { last: 'hidden' } },
  spec: { values: { password: 'hidden' } },
  status: {
    observedGeneration: 2,
    conditions: [{ type: 'Ready', status: 'True', message: 'hidden' }],
    inventory: { entries: [{ id: 'hidden' }] },
    history: [{ chartVersion: '1.0.0', configDigest: 'hidden' }],
  },
};

function resultOf(expression: string, fields: VisibleFields) {
  try {
    return compileCel(expression).evaluate({ dep: partialValue(dependency, fields, 'dep', 'int') });
  } catch (error) {
    return withheldField(error) ?? error;
  }
}

test.each([
  ["dep.status.conditions.filter(c, c.type == 'Ready').all(c, c.status == 'True')", true],
  ["dep.metadata.generation == dep.status.observedGeneration && dep.metadata.labels['tier'] == 'data'", true],
  ["dep.status.history[0].chartVersion == '1.0.0'", true],
  ['has(dep.metadata.deletionTimestamp)', false],
  ["dep.exists(key, key == 'spec')", false],
  ["dep.spec.values.password == 'hidden'", 'dep.spec'],
  ['has(dep.spec)', 'dep.spec'],
  ["'sp' + 'ec' in dep", 'dep.spec'],
  ['[dep].exists(d, d.?spec.hasValue())', 'dep.spec'],
  ['dep.constructor', 'dep.constructor'],
  ['size(dep.status.inventory.entries) > 0', 'dep.status.inventory'],
  ["dep.metadata.annotations.last == ''", 'dep.metadata.annotations'],
  ["dep.status.history.exists(h, h.configDigest == '')", 'dep.status.history[].configDigest'],
  ["dep.status.conditions[0].message.contains('h')", 'dep.status.conditions[].message'],
  ["dep.status.conditions[0] == {'type': 'Ready', 'status': 'True', 'message': 'hidden'}", false],
])('with access: status, %s gives %s', (expression, result) => {
  expect(resultOf(expression, STATUS_FIELDS)).toBe(result);
});

test.each([
  ['dep.spec.values.password', 'hidden'],
  ['dep.status.conditions[0].message', 'dep.status.conditions[].message'],
])('with access: read and none to its source, %s gives %s', (expression, result) => {
  expect(resultOf(expression, FIELDS_WITHOUT_MESSAGES)).toBe(result);
});
