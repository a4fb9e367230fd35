import { posix } from 'node:path';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import { overrideFileNamesOf } from '../render/argocd/resolve-source.ts';
import { KUSTOMIZATION_FILE_NAMES } from '../render/kustomize/kustomization-file.ts';
import { type ArgoApp, runningImagesNamed } from './application.ts';
import { trackedBranchOf } from './git-destination.ts';

export interface PushedFile {
  url: string;
  /** Undefined for the repository's default. */
  branch: string | undefined;
  path: string;
  /** The name of the image that changed in it. */
  image: string;
}

/** Whether a push could change what an Application deploys. It reads no file, so in doubt it says yes. */
export function mayReadFile(app: ArgoApp, file: PushedFile, argoNamespace: string): boolean {
  const [folder, name] = [posix.resolve('/', file.path, '..'), posix.basename(file.path)];
  return app.sources.some((source) => {
    const branch = trackedBranchOf(source.targetRevision);
    if (source.chart || normalizeRepoUrl(source.repoURL) !== normalizeRepoUrl(file.url)) return false;
    if (branch && file.branch && branch !== file.branch) return false;
    const root = posix.resolve('/', source.path ?? '');
    if (name.startsWith('.argocd-source'))
      return folder === root && overrideFileNamesOf(app, argoNamespace).includes(name);
    // It may be a base of the source's own kustomization.
    if (KUSTOMIZATION_FILE_NAMES.includes(name))
      return (
        folder === root || (source.type === 'Kustomize' && runningImagesNamed(app, file.image).length > 0)
      );
    const isInside = source.path !== undefined && `${folder}/`.startsWith(posix.join(root, '/'));
    if (isInside && (source.type !== 'Helm' || name === 'values.yaml')) return true;
    const prefix = `$${source.ref}/`;
    const borrowed = app.sources
      .flatMap(({ helm }) => helm?.valueFiles ?? [])
      .flatMap((entry) => (entry.startsWith(prefix) ? `/${entry.slice(prefix.length)}` : []));
    return [...(source.helm?.valueFiles ?? []), ...borrowed].some((entry) => {
      // What follows a glob or a variable can be anything.
      const [fixed = '', open] = posix.resolve(root, entry).split(/[*?[$]/);
      return open === undefined ? fixed === `/${file.path}` : `/${file.path}`.startsWith(fixed);
    });
  });
}
