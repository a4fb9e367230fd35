/** What Argo CD deploys, by plain calls of helm and kustomize. It shares no code with Fairlead's renderer. */
import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { runCommand } from '../../../../lab/command.ts';
import type { KubeObject } from '../../../../src/base/objects.ts';

export interface Parameter {
  name: string;
  value: string;
  forceString?: boolean;
  forcestring?: boolean;
}

export interface Options {
  helm?: {
    valueFiles?: string[];
    values?: string;
    valuesObject?: object;
    parameters?: Parameter[];
    fileParameters?: Array<{ name: string; path: string }>;
  };
  kustomize?: { images?: string[]; patches?: object[]; components?: string[] };
}

export interface Source extends Options {
  repoURL: string;
  targetRevision: string;
  path?: string;
  chart?: string;
  ref?: string;
}

/** An Application with all that it reads. */
export interface DesiredState {
  name: string;
  /** As in the name of its own override file. */
  instance: string;
  sources: Source[];
  /** The files of each repository, by URL and path. A chart repository has a folder for each chart. */
  files: Record<string, Record<string, string>>;
}

export function ownOverrideFile(
  { instance }: Pick<DesiredState, 'instance'>,
  { path }: Pick<Source, 'path'>,
): string {
  return `${path}/.argocd-source-${instance}.yaml`;
}

/** A field of an override file replaces that of the source. The generator puts no map in one. */
export function withOverrideFiles(source: Source, state: DesiredState): Source {
  const files = source.chart ? {} : (state.files[source.repoURL] ?? {});
  const merged = structuredClone(source);
  for (const path of [`${source.path}/.argocd-source.yaml`, ownOverrideFile(state, source)]) {
    const { helm, kustomize }: Options = parse(files[path] ?? '') ?? {};
    if (helm) merged.helm = { ...merged.helm, ...helm };
    if (kustomize) merged.kustomize = { ...merged.kustomize, ...kustomize };
  }
  return merged;
}

/** The objects of each source, in their order. */
export async function deployedBy(state: DesiredState, scratch: string): Promise<KubeObject[]> {
  const home = await mkdtemp(join(scratch, 'oracle-'));
  const rootOf = (url: string) => join(home, String(Object.keys(state.files).indexOf(url)));
  for (const [url, files] of Object.entries(state.files)) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(rootOf(url), path)), { recursive: true });
      await writeFile(join(rootOf(url), path), text);
    }
  }
  const outputs = [];
  for (const written of state.sources.filter(({ path, chart }) => path ?? chart)) {
    const { helm, kustomize, repoURL, path, chart } = withOverrideFiles(written, state);
    if (helm && kustomize) throw new Error('Argo CD refuses a source of two types');
    const cwd = join(rootOf(repoURL), chart ?? path ?? '');
    const has = (name: string) => `${chart ?? path}/${name}` in (state.files[repoURL] ?? {});
    const run = (program: string, ...args: string[]) =>
      runCommand(program, args, { cwd, env: { HOME: home } });
    if (kustomize || (!helm && has('kustomization.yaml'))) {
      const { images = [], patches = [], components = [] } = kustomize ?? {};
      if (images.length > 0) await run('kustomize', 'edit', 'set', 'image', ...images);
      if (components.length > 0) await run('kustomize', 'edit', 'add', 'component', ...components);
      const file = parse(await readFile(join(cwd, 'kustomization.yaml'), 'utf8'));
      await writeFile(
        join(cwd, 'kustomization.yaml'),
        stringify({ ...file, patches: [...(file.patches ?? []), ...patches] }),
      );
      outputs.push(await run('kustomize', 'build', '.'));
    } else if (helm || has('Chart.yaml')) {
      const { valueFiles = [], values = '', valuesObject, parameters = [], fileParameters = [] } = helm ?? {};
      const refRoot = rootOf(state.sources.find(({ ref }) => ref)?.repoURL ?? '');
      await writeFile(join(home, 'inline.yaml'), valuesObject ? stringify(valuesObject) : values);
      const flags = [
        ...valueFiles.map((file) => `--values=${file.replace('$values', refRoot)}`),
        `--values=${join(home, 'inline.yaml')}`,
        ...parameters.map(
          (one) => `--set${one.forceString || one.forcestring ? '-string' : ''}=${one.name}=${one.value}`,
        ),
        ...fileParameters.map((one) => `--set-file=${one.name}=${one.path}`),
      ];
      outputs.push(await run('helm', 'template', state.name, '.', ...flags));
    } else outputs.push(await readFile(join(cwd, 'manifests.yaml'), 'utf8'));
  }
  return outputs.flatMap((text) => parseAllDocuments(text).map((document) => document.toJS() as KubeObject));
}
