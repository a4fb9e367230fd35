import { posix } from 'node:path';
import type { WriteBackConfig } from '../../api/image-updater.ts';
import { confine } from '../../base/paths.ts';
import type { App, Source } from './application.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { type Placed, sourceFor } from './placement.ts';
import { type Layout, slotFor } from './slots.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

type GitConfig = NonNullable<WriteBackConfig['gitConfig']>;

export interface InGit extends Placed {
  layout: Layout;
  /** The source that deploys the image. */
  source: Source;
  url: string;
  /** Undefined for the repository's default. */
  branch: string | undefined;
  /** A file; for the layout `kustomization`, its folder. */
  path: string;
}

/** As Argo CD compares them: without case, `.git`, or the difference between the two forms of an SSH URL. */
export function normalUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(?:ssh:\/\/|(?=[^/:]+@))([^/:]+)(?::(?!\d+\/))?/, (whole, host: string) =>
      whole.endsWith(':') ? `${host}/` : host,
    )
    .replace(/(?:\.git)?\/*$/, '');
}

/** The branch that a source follows; undefined for the repository's default. */
export function branchOf({ targetRevision = '' }: Pick<Source, 'targetRevision'>): string | undefined {
  return targetRevision === 'HEAD' ? undefined : targetRevision.replace(/^refs\/heads\//, '') || undefined;
}

/** Reads `base[:template]`. */
export function branchSetting({ branch = '' }: GitConfig): { base?: string; pushTemplate?: string } {
  const [base, pushTemplate] = branch.split(/:(.*)/s).map((part) => part.trim() || undefined);
  return { base, pushTemplate };
}

export function sourcesIn(app: App, url: string): Source[] {
  return app.sources.filter((source) => !source.chart && normalUrl(source.repoURL) === normalUrl(url));
}

/** A leading slash means the repository's root. */
export function pathFrom(folder: string | undefined, path: string): string {
  return path.startsWith('/')
    ? confine(path.replace(/^\/+/, ''))
    : confine(path, confine((folder ?? '').replace(/^\/+/, '')));
}

/** Where an entry of a source's `valueFiles` is: `$name/` starts at the root of the source with that `ref`. */
function valueFile(entry: string, owner: Source, { sources }: App): { source?: Source; path: string } {
  const [, ref, file = entry] = /^\$([^/]+)(\/.*)$/.exec(entry) ?? [];
  return {
    source: ref ? sources.find((one) => one.ref === ref) : owner,
    path: posix.resolve('/', owner.path ?? '', file).slice(1),
  };
}

/** Whether Argo CD could take Helm values from this file. What a plugin reads can't be told. */
export function mayReadValues(app: App, { url, path }: Pick<InGit, 'url' | 'path'>): boolean {
  const there = sourcesIn(app, url);
  return app.sources.some(
    (owner) =>
      owner.type === 'Plugin' ||
      [...(owner.type === 'Directory' ? [] : ['values.yaml']), ...(owner.helm?.valueFiles ?? [])]
        .map((entry) => valueFile(entry, owner, app))
        .some((file) => file.path === path && there.some((source) => source === file.source)),
  );
}

/** Where in Git an image is written. */
export function placeInGit(
  followed: FollowedImage,
  others: readonly FollowedImage[],
  { app, config, argoNamespace }: { app: App; config: GitConfig; argoNamespace: string },
): InGit {
  const target = targetOf(config.writeBackTarget);
  const wanted = { kustomization: 'Kustomize', values: 'Helm' } as const;
  const { source, type } = target.layout
    ? {
        source: app.sources.find((one) => one.type === wanted[target.layout ?? 'values']) ?? app.sources[0],
        type: undefined,
      }
    : sourceFor(followed, app);
  const layout = target.layout ?? type;
  if (!source || !layout) throw invalidSetting('the Application has no source', 'Give it one');

  const home = homeOf(source, layout, app, config);
  const instance = app.namespace === argoNamespace ? app.name : `${app.namespace}_${app.name}`;
  const path = pathFrom(source.path, target.path ?? `.argocd-source-${instance}.yaml`);
  return {
    followed,
    layout,
    source,
    url: home.url,
    branch: branchOf({ targetRevision: branchSetting(config).base ?? home.source?.targetRevision }),
    path,
    slot: slotFor(layout, followed, others),
    document: layout === 'kustomization' ? posix.join(path, 'kustomization.yaml') : path,
  };
}

/** No layout means that of the source, in a file of overrides. */
function targetOf(text = ''): { layout?: 'kustomization' | 'values'; path?: string } {
  const [kind, path] = text.trim().split(/:(.*)/s);
  if (!kind) return {};
  if (kind === 'kustomization') return { layout: 'kustomization', path: path || '.' };
  if (kind === 'helmvalues') return { layout: 'values', path: path || 'values.yaml' };
  const name = posix.basename(kind);
  if (path === undefined && name.startsWith('.argocd-source')) return { path: `/${kind}` };
  if (path === undefined && /\.ya?ml$/.test(name) && !KUSTOMIZATION_NAMES.includes(name))
    return { layout: 'values', path: `/${kind}` };
  throw invalidSetting(
    `${JSON.stringify(text)} is not a write-back target`,
    'Write kustomization[:<folder>] or helmvalues[:<file>]',
  );
}

/** The repository, and the source whose branch counts there. */
function homeOf(
  source: Source,
  layout: Layout,
  app: App,
  { repository }: GitConfig,
): { url: string; source?: Source } {
  if (source.chart && layout !== 'values') {
    throw invalidSetting(
      'a chart from a Helm repository reads no overrides from Git',
      'Set the write-back target to helmvalues:/<file>',
    );
  }
  if (repository) {
    const there = sourcesIn(app, repository);
    return {
      url: repository,
      source: there.includes(source) ? source : (there[0] ?? (source.chart ? undefined : source)),
    };
  }
  const valuesFrom = (source.helm?.valueFiles ?? []).map((file) => valueFile(file, source, app).source);
  const inGit = source.chart ? [...valuesFrom, ...app.sources].find((one) => one?.ref) : source;
  if (inGit) return { url: inGit.repoURL, source: inGit };
  throw invalidSetting(
    'the Application has no source in Git',
    'Name the Git repository that holds its values',
  );
}
