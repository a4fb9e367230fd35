import { posix } from 'node:path';
import type { WriteBackConfig } from '../../api/image-updater.ts';
import { confinePath } from '../../base/paths.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import { type FieldLayout, manifestTargetFor } from '../images/fields/manifest-targets.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../render/kustomize/kustomization-file.ts';
import type { ArgoApp, ArgoSource } from './application.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import { type ImageLocation, sourceForImage } from './image-location.ts';

export type WriteBackGitConfig = NonNullable<WriteBackConfig['gitConfig']>;

export interface GitImageLocation extends ImageLocation {
  layout: FieldLayout;
  /** The source that deploys the image. */
  source: ArgoSource;
  url: string;
  /** Undefined for the repository's default. */
  branch: string | undefined;
  /** A file; for the layout `kustomization`, its folder. */
  path: string;
}

/** The branch that a source follows; undefined for the repository's default. */
export function trackedBranchOf(targetRevision = ''): string | undefined {
  return targetRevision === 'HEAD' ? undefined : targetRevision.replace(/^refs\/heads\//, '') || undefined;
}

/** Reads `base[:template]`. */
export function parseBranchSetting({ branch = '' }: WriteBackGitConfig) {
  const [base, pushTemplate] = branch.split(/:(.*)/s).map((part) => part.trim() || undefined);
  return { base, pushTemplate };
}

export function sourcesInRepository(app: ArgoApp, url: string): ArgoSource[] {
  return app.sources.filter(
    (source) => !source.chart && normalizeRepoUrl(source.repoURL) === normalizeRepoUrl(url),
  );
}

/** A leading slash means the repository's root. */
export function resolveRepoPath(folder: string | undefined, path: string): string {
  return path.startsWith('/')
    ? confinePath(path.replace(/^\/+/, ''))
    : confinePath(path, confinePath((folder ?? '').replace(/^\/+/, '')));
}

/** Where an entry of a source's `valueFiles` is: `$name/` starts at the root of the source with that `ref`. */
function resolveValueFile(entry: string, owner: ArgoSource, { sources }: ArgoApp) {
  const [, ref, file = entry] = /^\$([^/]+)(\/.*)$/.exec(entry) ?? [];
  return {
    source: ref ? sources.find((one) => one.ref === ref) : owner,
    path: posix.resolve('/', owner.path ?? '', file).slice(1),
  };
}

/** Whether Argo CD could read Helm values from this file. A plugin may read any file. */
export function mayReadValues(app: ArgoApp, { url, path }: Pick<GitImageLocation, 'url' | 'path'>): boolean {
  const inRepository = sourcesInRepository(app, url);
  return app.sources.some(
    (owner) =>
      owner.type === 'Plugin' ||
      [...(owner.type === 'Directory' ? [] : ['values.yaml']), ...(owner.helm?.valueFiles ?? [])]
        .map((entry) => resolveValueFile(entry, owner, app))
        .some((file) => file.path === path && inRepository.some((source) => source === file.source)),
  );
}

export function locateInGit(
  followed: FollowedImage,
  others: readonly FollowedImage[],
  { app, config, argoNamespace }: { app: ArgoApp; config: WriteBackGitConfig; argoNamespace: string },
): GitImageLocation {
  const target = parseWriteBackTarget(config.writeBackTarget);
  const { source, type: layout } = target.layout
    ? sourceForLayout(target.layout, app)
    : sourceForImage(followed, app);

  const repository = writeRepositoryOf(source, layout, app, config);
  const instance = app.namespace === argoNamespace ? app.name : `${app.namespace}_${app.name}`;
  const path = resolveRepoPath(source.path, target.path ?? `.argocd-source-${instance}.yaml`);
  return {
    followed,
    layout,
    source,
    url: repository.url,
    branch: trackedBranchOf(parseBranchSetting(config).base ?? repository.source?.targetRevision),
    path,
    field: manifestTargetFor(layout, followed, others),
    document: layout === 'kustomization' ? posix.join(path, 'kustomization.yaml') : path,
  };
}

function sourceForLayout(layout: 'kustomization' | 'values', { sources }: ArgoApp) {
  const source =
    sources.find(({ type }) => type === (layout === 'values' ? 'Helm' : 'Kustomize')) ?? sources[0];
  if (source) return { source, type: layout };
  throw invalidSetting('the Application has no source', 'Give it one');
}

/** Without a layout, the source's type decides it, and the target is an `.argocd-source` overrides file. */
function parseWriteBackTarget(text = ''): { layout?: 'kustomization' | 'values'; path?: string } {
  const [kind, path] = text.trim().split(/:(.*)/s);
  if (!kind) return {};
  if (kind === 'kustomization') return { layout: 'kustomization', path: path || '.' };
  if (kind === 'helmvalues') return { layout: 'values', path: path || 'values.yaml' };
  const name = posix.basename(kind);
  if (path === undefined && name.startsWith('.argocd-source')) return { path: `/${kind}` };
  if (path === undefined && /\.ya?ml$/.test(name) && !KUSTOMIZATION_FILE_NAMES.includes(name))
    return { layout: 'values', path: `/${kind}` };
  throw invalidSetting(
    `${JSON.stringify(text)} is not a write-back target`,
    'Write kustomization[:<folder>] or helmvalues[:<file>]',
  );
}

/** The repository to write to, and the source whose `targetRevision` gives the branch. */
function writeRepositoryOf(
  source: ArgoSource,
  layout: FieldLayout,
  app: ArgoApp,
  { repository }: WriteBackGitConfig,
): { url: string; source?: ArgoSource } {
  if (source.chart && layout !== 'values') {
    throw invalidSetting(
      'a chart from a Helm repository reads no overrides from Git',
      'Set the write-back target to helmvalues:/<file>',
    );
  }
  if (repository) {
    const inRepository = sourcesInRepository(app, repository);
    const fallback = inRepository[0] ?? (source.chart ? undefined : source);
    return { url: repository, source: inRepository.includes(source) ? source : fallback };
  }
  const valuesFrom = (source.helm?.valueFiles ?? []).map(
    (file) => resolveValueFile(file, source, app).source,
  );
  const inGit = source.chart ? [...valuesFrom, ...app.sources].find((one) => one?.ref) : source;
  if (inGit) return { url: inGit.repoURL, source: inGit };
  throw invalidSetting(
    'the Application has no source in Git',
    'Name the Git repository that holds its values',
  );
}
