import { readdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { requireTool } from '../../../src/clients/exec/tools.ts';
import { configMap, expect, labTest } from '../../support/index.ts';
import { app, source } from './support.ts';

const test = labTest({ controller: false });

test("one team's endless builds hold up neither the fetches nor the builds of another", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  // A stand-in for a build that takes all of its two minutes.
  const script = `#!/bin/sh
PATH='${process.env.PATH}'
grep -rq endless . && touch '${folder}'/stuck-$$ && exec sleep 600
exec '${requireTool('kustomize')}' "$@"
`;
  await writeFile(join(folder, 'kustomize'), script, { mode: 0o755 });
  const places = availableParallelism() + 1;
  await startController({
    env: { PATH: `${folder}${delimiter}${process.env.PATH}` },
    args: [`--concurrent=${places + 1}`],
  });
  const noisy = { namespace: await cluster.addNamespace('noisy') };
  const names = Array.from({ length: places + 1 }, (_, index) => `endless-${index}`);
  await git.push(Object.fromEntries(names.map((name) => [`${name}/app.yaml`, configMap(name)])));
  await cluster.apply(source(git.url, noisy), ...names.map((name) => app(name, {}, noisy)));
  const stuck = async () => (await readdir(folder)).filter((name) => name.startsWith('stuck-')).length;
  await expect.poll(stuck).toBe(places);

  const own = await git.another();
  await own.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(own.url), app('shop'));
  await cluster.untilReady(app('shop'));
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
  expect(await stuck()).toBe(places);
});
