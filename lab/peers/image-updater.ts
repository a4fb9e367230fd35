import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../../src/base/failure.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { parseManifests } from '../manifests.ts';

/** The objects in each `image-updater/<prefix>-<version>.yaml` of the peers' folder, by version. */
export function imageUpdaterReleases(prefix: 'crd' | 'install'): Array<[string, KubeObject[]]> {
  const folder = resolve(process.env.FAIRLEAD_PEERS ?? '', 'image-updater');
  const files = (existsSync(folder) ? readdirSync(folder) : []).filter((name) =>
    name.startsWith(`${prefix}-`),
  );
  if (files.length === 0)
    throw new Failure('NotFound', `${folder} has no ${prefix}-VERSION.yaml`, { fix: 'See CONTRIBUTING.md' });
  return files.map((name) => [
    name.slice(prefix.length + 1, -'.yaml'.length),
    parseManifests(readFileSync(resolve(folder, name), 'utf8')),
  ]);
}
