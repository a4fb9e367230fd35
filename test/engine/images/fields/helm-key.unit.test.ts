import { expect, test } from 'vitest';
import { describeError } from '../../../../src/base/failure.ts';
import { checkListItems, parseHelmKey } from '../../../../src/engine/images/fields/helm-key.ts';
import { manifestTargetFor } from '../../../../src/engine/images/fields/manifest-targets.ts';
import { getValue, setSharedValue } from '../../../../src/engine/yaml-edit/set-value.ts';
import { readYamlFile } from '../../../../src/engine/yaml-edit/yaml-file.ts';

/** The file with the tag v2 at `key`, or the error. */
async function write(layout: 'values' | 'Helm', key: string, text: string): Promise<string> {
  let file = await readYamlFile(Buffer.from(text));
  try {
    const target = manifestTargetFor(
      layout,
      { image: { name: 'cart' }, targets: { helm: { tag: key } } },
      [],
    );
    for (const assignment of target.assign((path) => getValue(file, path), { tag: 'v2' }))
      file = await setSharedValue(file, assignment);
    return file.text;
  } catch (error) {
    return describeError(error);
  }
}

test.each([
  ['a\\.b.c', ['a.b', 'c']],
  ['a\\\\.b', ['a\\', 'b']],
  ['a\\[x\\].b\\,c\\=\\"', ['a[x]', 'b,c="']],
  ['a[0][+1].b[02]', ['a', 0, 1, 'b', 2]],
  ['two words.tag', ['two words', 'tag']],
])('%s is read as Helm reads it', (key, path) => expect(parseHelmKey(key)).toEqual(path));

test.each([
  ['workers[mail].tag', /\[mail\] is not a position.*as in workers\.mail\.tag/],
  ['workers[name=mail].tag', /ends a key at =/],
  ['workers[-1].tag', /\[-1\] is not a position/],
  ['workers[*].tag', /\[\*\] is not a position/],
  ['workers[].tag', /\[\] is not a position/],
  ['workers[65537].tag', /from 0 to 65536/],
  ['workers[0.tag', /is not a path. Write it like/],
  ['workers[0]tag', /is not a path/],
  ['workers.[0].tag', /is not a path/],
  ['.Values.image.tag', /is not a path/],
  ['image.tag.', /is not a path/],
  ['image.tag\\', /is not a path/],
  ['images."a.b".tag', /quotes as a part of the key. Leave them out, and write a dot inside a key as \\\./],
  ["images['a.b'].tag", /quotes/],
  ['a.tag,b.tag', /Name one key/],
  ['image. tag', /the space/],
])('%s is refused, in a file and as a parameter', async (key, why) => {
  expect(await write('values', key, 'workers: [{tag: v1}]\n')).toMatch(why);
  expect(await write('Helm', key, '')).toMatch(why);
});

test.each([
  ['workers[0].tag', 'workers: [{name: a}]\n', 'workers: [{name: a, tag: v2}]\n'],
  ['a\\.b.tag', '"a.b": {tag: v1}\n', '"a.b": {tag: v2}\n'],
  ['a[x].tag', '"a[x].tag": v1\n', '"a[x].tag": v2\n'],
  [
    'workers[1].tag',
    'workers: [{name: a}]\n',
    "workers[1] doesn't exist: workers has 1 item. Correct the position",
  ],
  ['workers[5]', 'x: &l [a, b]\nworkers: *l\n', "workers[5] doesn't exist: workers has 2 items"],
  ['workers[0].tag', 'workers: []\n', 'there is no list workers with items'],
  ['a.workers[0].tag', 'port: 1\n', 'there is no list a.workers with items. Correct the key, or write out'],
  ['workers[0].tag', 'workers: {mail: {}}\n', 'there is no list workers'],
  ['workers[0].pods[0].tag', 'workers: [{name: a}]\n', 'there is no list workers[0].pods'],
  ['workers.0.tag', 'workers: [{name: a}]\n', 'workers is not a map'],
])('%s in %j', async (key, text, result) => expect(await write('values', key, text)).toContain(result));

const one = { workers: [{ name: 'mail', tag: 'v1' }] };
const two = { workers: [{ name: 'mail' }, { name: 'sms' }] };

test.each([
  ['the values have the item', 'workers[0].tag', { supplied: [one] }, undefined],
  ['another parameter has it', 'workers[1].tag', { parameters: ['workers[1].name'] }, undefined],
  ['it is all that the chart has', 'workers[0].tag', { defaults: { workers: [{ tag: 'v1' }] } }, undefined],
  ['the list is too short', 'workers[1].tag', { supplied: [one] }, 'workers has 1 item'],
  ['a later file has shortened it', 'workers[1].tag', { defaults: two, supplied: [two, one] }, 'has 1 item'],
  ['no layer has it', 'workers[0].tag', {}, 'there is no list workers'],
  [
    'only the chart has it',
    'workers[0].tag',
    { defaults: one },
    "would replace the chart's whole list workers",
  ],
])('a parameter for a list item, where %s', (_, key, layers, why) => {
  const check = () =>
    checkListItems(key, { defaults: {}, supplied: [], parameters: [], written: [key], ...layers });
  if (why) expect(check).toThrow(why);
  else expect(check).not.toThrow();
});
