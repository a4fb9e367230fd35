import { posix } from 'node:path';
import type { WriteBackGitConfig } from '../../api/application-annotations.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { confinePath } from '../../base/paths.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { overrideFileNamesOf } from '../render/argocd/resolve-source.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../render/kustomize/kustomization-file.ts';
import type { ArgoApp, ArgoSource, SourceType } from './application.ts';
import { invalidSetting } from './followed-image.ts';
import type { ImageLocation, Place } from './image-location.ts';

export type { WriteBackGitConfig };

export interface GitPlace extends Place {
  url: string;
  /** Undefined for the repository's default. */
  branch: string | undefined;
  /** A file; for the layout `kustomization`, its folder. */
  path: string;
}

export type GitImageLocation = GitPlace & ImageLocation;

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

/** Whether two sources read the same files. */
export function isSameCheckout(a: ArgoSource | undefined, b: ArgoSource | undefined): boolean {
  if (!a || !b) return false;
  if (a.chart || b.chart) return a.at.join() === b.at.join();
  return (
    normalizeRepoUrl(a.repoURL) === normalizeRepoUrl(b.repoURL) &&
    trackedBranchOf(a.targetRevision) === trackedBranchOf(b.targetRevision)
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

/** The value files of a source that may be `path`. A variable is taken to have any value. */
function valueFilesLike(path: string, owner: ArgoSource, app: ArgoApp) {
  return (owner.helm?.valueFiles ?? [])
    .map((entry) => resolveValueFile(entry, owner, app))
    .filter((file) => file.path === path || matchesGlob(file.path.replace(/\$\{\w+\}|\$\w+/g, '*'), path));
}

function matchesGlob(glob: string, path: string): boolean {
  return (
    /[*?[]/.test(glob) && unlessInvalid(() => matchesPattern(glob.replaceAll('**/', '*'), path)) === true
  );
}

/** Whether Argo CD could read Helm values from this file, going by the spec alone. A plugin may read any file. */
export function mayReadValues(app: ArgoApp, { path, source }: NonNullable<Place['inGit']>): boolean {
  return app.sources.some(
    (owner) =>
      owner.type === 'Plugin' ||
      [resolveValueFile('values.yaml', owner, app), ...valueFilesLike(path, owner, app)].some(
        (file, index) =>
          isSameCheckout(file.source, source) &&
          (index > 0 || (file.path === path && owner.type !== 'Directory')),
      ),
  );
}

/** The types of source that a write-back target can serve. Undefined for the default one, which serves all. */
export function sourceTypesOf(config: WriteBackGitConfig): SourceType[] | undefined {
  const { layout } = parseWriteBackTarget(config.writeBackTarget);
  return layout && [layout === 'values' ? 'Helm' : 'Kustomize', 'Plugin'];
}

/** The file that holds the images of `source`. */
export function locateInGit(
  source: ArgoSource,
  type: SourceType,
  { app, config, argoNamespace }: { app: ArgoApp; config: WriteBackGitConfig; argoNamespace: string },
): GitPlace {
  const { layout = type, path: named } = parseWriteBackTarget(config.writeBackTarget);
  if (source.chart && layout !== 'values') {
    throw invalidSetting(
      'a chart from a Helm repository reads no overrides from Git',
      'Use the write-back method argocd, or set the write-back target to helmvalues:/<file> for a value file from a Git source',
    );
  }
  const [, own] = overrideFileNamesOf(app, argoNamespace);
  const file =
    layout === 'values' && named
      ? valueFileFor(named, source, app, config)
      : { path: resolveRepoPath(source.path, named ?? own), source };
  const { url, source: inRepository } = writeRepositoryOf(file.source, app, config);
  const tracked = (inRepository ?? file.source)?.targetRevision;
  return {
    layout,
    source,
    url,
    branch: trackedBranchOf(parseBranchSetting(config).base ?? tracked),
    path: file.path,
    inGit: { path: file.path, source: inRepository },
    document: layout === 'kustomization' ? posix.join(file.path, 'kustomization.yaml') : file.path,
  };
}

/** Prefers the repository from which the source reads such a file, which for `$ref/…` isn't the chart's. */
function valueFileFor(named: string, owner: ArgoSource, app: ArgoApp, { repository }: WriteBackGitConfig) {
  if (named.startsWith('$')) {
    const { source, path } = resolveValueFile(named, owner, app);
    if (source && source !== owner) return { source, path: confinePath(path) };
  }
  const path = resolveRepoPath(owner.path, named);
  const isWritable = (source: ArgoSource | undefined) =>
    source && !source.chart && (!repository || isSameRepository(source.repoURL, repository));
  const read = valueFilesLike(path, owner, app).findLast(({ source }) => isWritable(source));
  const refs = (owner.helm?.valueFiles ?? []).map((entry) => resolveValueFile(entry, owner, app).source);
  const fallbacks = [owner, ...refs, ...app.sources.filter(({ ref }) => ref)].filter(
    (one) => one && !one.chart,
  );
  return { path, source: read?.source ?? fallbacks.find(isWritable) ?? fallbacks[0] };
}

/** Without a layout, the source's type decides it, and the target is an `.argocd-source` overrides file. */
export function parseWriteBackTarget(text = ''): { layout?: 'kustomization' | 'values'; path?: string } {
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

/** One repository can have several addresses, such as for SSH and for HTTPS, and only its name is in all of them. */
function isSameRepository(a: string, b: string): boolean {
  const nameOf = (url: string) => normalizeRepoUrl(url).split(/[/:]/).at(-1);
  return nameOf(a) === nameOf(b);
}

/** The repository to write to, and the source that reads it, if one does. */
function writeRepositoryOf(
  preferred: ArgoSource | undefined,
  app: ArgoApp,
  { repository }: WriteBackGitConfig,
): { url: string; source: ArgoSource | undefined } {
  if (repository) {
    const exact = sourcesInRepository(app, repository);
    const isPreferred =
      preferred &&
      (exact.length > 0 ? exact.includes(preferred) : isSameRepository(preferred.repoURL, repository));
    return { url: repository, source: isPreferred ? preferred : exact[0] };
  }
  if (preferred) return { url: preferred.repoURL, source: preferred };
  throw invalidSetting(
    'the Application has no source in Git',
    'Use the write-back method argocd, or add a source with a ref for the repository that holds its values',
  );
}
