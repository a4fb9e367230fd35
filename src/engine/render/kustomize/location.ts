import type { RepositoryAddress } from './remote-address.ts';
import type { RecordingTree } from './source-reads.ts';

/** A file or folder in the build's own source, or in a remote repository. */
export interface TreeLocation {
  tree: RecordingTree;
  path: string;
  repository?: RepositoryAddress | undefined;
}

/** How messages name a location, or the URL of a remote file. */
export function describeLocation(location: TreeLocation | string): string {
  if (typeof location === 'string') return location;
  const { path, repository } = location;
  if (!repository) return path || '.';
  return `${repository.url}//${path}${repository.ref ? `?ref=${repository.ref}` : ''}`;
}
