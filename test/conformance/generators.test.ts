import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ArtifactGenerator } from '../../src/api/artifact-generator.ts';
import { valueAt } from '../../src/base/json.ts';
import { parseYaml } from '../../src/dialects/yaml.ts';
import { readFolderAsArtifact } from '../../src/engine/artifacts/folder.ts';
import { buildOutput } from '../../src/engine/artifacts/generator/copy.ts';
import { outputsOf } from '../../src/engine/artifacts/generator/outputs.ts';
import { textsIn } from '../engine/artifacts/trees.ts';
import { sharedPath } from '../support/index.ts';

test("the generator of Flux's own example splits its repository by folder", async () => {
  const root = sharedPath('upstream/flux2-kustomize-helm-example');
  const manifest = parseYaml(await readFile(join(root, 'clusters/staging/artifacts.yaml')));
  const sources = new Map([['monorepo', { tree: await readFolderAsArtifact(root) }]]);
  const outputs = outputsOf(ArtifactGenerator.spec.parse(valueAt(manifest, 'spec')), sources);
  const { signal } = new AbortController();
  const built = await Promise.all(
    outputs.map(async (output) => textsIn(await buildOutput(output, sources, signal))),
  );

  const apps = await textsIn(await readFolderAsArtifact(join(root, 'apps'), { ignore: 'production/' }));
  expect(Object.keys(apps)).toContain('staging/kustomization.yaml');
  expect(built).toEqual([await textsIn(await readFolderAsArtifact(join(root, 'infrastructure'))), apps]);
});
