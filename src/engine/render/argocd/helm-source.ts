import { jsonAsYaml } from '../../../base/json.ts';
import { splitManifest } from '../helm/manifest.ts';
import { isHttpUrl } from '../kustomize/remote-address.ts';
import { chartAt, planTemplate } from './helm-template.ts';
import {
  notRenderable,
  type RenderPlan,
  type RenderTarget,
  substituteBuildEnvironment,
} from './render-target.ts';
import { type ResolvedSource, readSmallFile } from './resolve-source.ts';
import type { SourceReader } from './source-files.ts';
import type { HelmOptions } from './source-options.ts';
import {
  fileParametersOf,
  inputBudget,
  type RemoteValueFile,
  type ValueFile,
  valueFilesAndUrlsOf,
} from './value-files.ts';

/** The crds folder is left out, since it holds no templates and may be large. */
export async function planHelmSource(
  target: RenderTarget,
  resolved: ResolvedSource,
  read: SourceReader,
): Promise<RenderPlan> {
  const { source, files, folder } = resolved;
  const helm = source.helm ?? {};
  const chart = await chartAt(files.tree, folder, target);
  const contentOf = inputReader(target);
  const values = [];
  for (const file of await valueFilesAndUrlsOf(target, resolved, read))
    if ('url' in file || file.exists || !helm.ignoreMissingValueFiles) values.push(await contentOf(file));
  // `valuesObject` replaces `values` as a whole.
  const inline = helm.valuesObject === undefined ? helm.values : jsonAsYaml(helm.valuesObject);
  if (inline) values.push(Buffer.from(`${inline}${helm.valuesObject === undefined ? '' : '\n'}`));
  const setFiles = new Map<string, Buffer>();
  for (const { name, file } of await fileParametersOf(target, resolved, read))
    setFiles.set(name, await contentOf(file));

  const substitute = (text: string) => substituteBuildEnvironment(text, target, source, files.revision);
  const { key, run } = await planTemplate(
    {
      chart,
      releaseName: helm.releaseName || target.app.name,
      namespace: helm.namespace || target.app.destination?.namespace,
      values,
      setFiles,
      flags: [...parameterFlags(helm, substitute), ...(helm.skipTests ? ['--skip-tests'] : [])],
      kubeVersion: helm.kubeVersion,
      apiVersions: helm.apiVersions,
      skipSchemaValidation: helm.skipSchemaValidation,
    },
    target,
  );
  return { key, run: async () => splitManifest(await run()) };
}

/** Of two parameters with one name the later counts, but Helm lets any forced string win over a plain one. */
function parameterFlags({ parameters = [] }: HelmOptions, substitute: (text: string) => string): string[] {
  const flags = new Map<string, string>();
  for (const { name = '', value = '', forceString } of parameters)
    flags.set(`--set${forceString ? '-string' : ''}=${name}`, substitute(value));
  // Argo CD escapes each comma, unless the value is a list in braces.
  const escaped = (value: string) => (/^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,'));
  return [...flags].map(([flag, value]) => `${flag}=${escaped(value)}`);
}

function inputReader({ remotes, signal }: RenderTarget) {
  const charge = inputBudget();
  const fix = 'Put the values in a repository';
  const download = async (url: string) => {
    if (!isHttpUrl(url)) throw notRenderable(`a value file with the scheme ${url.replace(/:.*/s, '')}`, fix);
    const content = await remotes?.file(url, signal);
    if (content) return content;
    throw notRenderable('a value file from a URL, since remote bases and files are turned off', fix);
  };
  return async (file: ValueFile | RemoteValueFile): Promise<Buffer> => {
    const content = await ('url' in file ? download(file.url) : readSmallFile(file.tree, file.path));
    charge(content.length);
    return content;
  };
}
