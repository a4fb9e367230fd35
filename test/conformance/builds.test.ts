import { cp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Kustomization } from '../../src/api/kustomization.ts';
import { parseResource } from '../../src/api/parse.ts';
import { type FileTree, filesIn } from '../../src/base/file-tree.ts';
import { valueAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { runProgram } from '../../src/clients/exec/run.ts';
import { parseYamlDocuments } from '../../src/dialects/yaml.ts';
import { readFolderAsArtifact } from '../../src/engine/artifacts/folder.ts';
import { Builder } from '../../src/engine/render/kustomize/build.ts';
import type { BuildSpec } from '../../src/engine/render/kustomize/spec.ts';
import { temporaryFolder } from '../clients/git/backend.ts';
import { signal } from '../engine/render/kustomize/support.ts';
import { sharedPath } from '../support/shared.ts';

/** Each Flux Kustomization that builds this repository, each kustomization file, and the given entry points. */
async function specsIn(tree: FileTree, entryPoints: string[]): Promise<BuildSpec[]> {
  const specs: BuildSpec[] = entryPoints.map((path) => ({ path }));
  for (const file of [...filesIn(tree)].filter((path) => path.endsWith('.yaml'))) {
    if (file.endsWith('/kustomization.yaml')) specs.push({ path: join(file, '..') });
    for (const object of parseYamlDocuments(await tree.read(file)) as KubeObject[]) {
      if (object.apiVersion !== Kustomization.apiVersion || !valueAt(object, 'spec', 'sourceRef')) continue;
      const { spec } = parseResource(Kustomization, object);
      // The example's generated artifacts are copies of the folders that they are named for.
      const root = spec.sourceRef.kind === 'ExternalArtifact' ? spec.sourceRef.name : '';
      if (spec.path && spec.sourceRef.kind !== 'OCIRepository')
        specs.push({ ...spec, path: join(root, spec.path) });
    }
  }
  return specs;
}

/** The same settings, given to kustomize by its own commands in a copy of the repository. */
async function plainBuild(repository: string, spec: BuildSpec): Promise<unknown[]> {
  const copy = await temporaryFolder();
  await cp(repository, copy, { recursive: true });
  await runProgram('chmod', ['-R', 'u+w', copy], { signal });
  const cwd = join(copy, spec.path ?? '');
  const kustomize = async (...args: string[]) =>
    (await runProgram('kustomize', args, { cwd, signal })).stdout.toString();

  if (!(await readdir(cwd)).includes('kustomization.yaml'))
    await kustomize('create', '--autodetect', '--recursive');
  if (spec.targetNamespace) await kustomize('edit', 'set', 'namespace', spec.targetNamespace);
  for (const { name, newTag } of spec.images ?? [])
    await kustomize('edit', 'set', 'image', `${name}:${newTag}`);
  for (const { patch, target = {} } of spec.patches ?? []) {
    await kustomize(
      'edit',
      'add',
      'patch',
      `--patch=${patch}`,
      ...Object.entries(target).map(([key, value]) => `--${key}=${value}`),
    );
  }
  const text = await kustomize('build', '--load-restrictor=LoadRestrictionsNone');
  const variables = spec.postBuild?.substitute;
  return parseYamlDocuments(
    variables
      ? text.replace(/\$\{(\w+)(?::[-=]([^}]*))?\}/g, (_all, name, fallback) => variables[name] ?? fallback)
      : text,
  );
}

test.each([
  ['flux2-kustomize-helm-example', ['clusters/staging', 'clusters/production'], 15],
  ['flux2-multi-tenancy', ['clusters/staging', 'clusters/production'], 15],
  ['journal-team-deployment', ['manifests/prod'], 7],
  ['podinfo', [], 1],
  ['flux-install', ['.'], 1],
])('every build of %s equals that of plain kustomize', async (name, entryPoints, builds) => {
  const repository = sharedPath('upstream', name);
  const tree = await readFolderAsArtifact(repository);
  const specs = await specsIn(tree, entryPoints);
  expect(specs).toHaveLength(builds);
  for (const spec of specs) {
    const { objects } = await new Builder().build({ tree, spec }, signal);
    expect(new Set(objects), spec.path).toEqual(new Set(await plainBuild(repository, spec)));
  }
});
