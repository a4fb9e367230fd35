import type { RecordingTree } from './inputs.ts';
import type { RepositoryAddress } from './remote-address.ts';

/** A file or folder in the build's own source, or in a remote repository. */
export interface Location {
  tree: RecordingTree;
  path: string;
  repository?: RepositoryAddress | undefined;
}

/** How messages name a location, or the URL of a remote file. */
export function nameOf(location: Location | string): string {
  if (typeof location === 'string') return location;
  const { path, repository } = location;
  if (!repository) return path || '.';
  return `${repository.url}//${path}${repository.ref ? `?ref=${repository.ref}` : ''}`;
}
