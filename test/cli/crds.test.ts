import { crdOf } from '../../src/api/crd.ts';
import { servedKinds } from '../../src/api/kinds.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import { expect, fairlead, test } from '../support/index.ts';

test('crds prints the same objects as YAML and as JSON', async () => {
  const [yaml, json] = await Promise.all([fairlead(['crds']), fairlead(['crds', '--json'])]);
  const items = servedKinds.map(crdOf);
  expect([yaml.code, json.code]).toEqual([0, 0]);
  expect(parseYamlDocuments(yaml.stdout)).toEqual(items);
  expect(JSON.parse(json.stdout)).toEqual({ apiVersion: 'v1', kind: 'List', items });
});
