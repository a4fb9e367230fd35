import type { ChartServer } from '../../../../lab/charts.ts';
import type { Repository } from '../../../../lab/repository.ts';
import { seeded } from '../../../support/seeded.ts';
import type { GeneratedApplication } from './generator.ts';

/** `SEED` picks other Applications, and `TIMES` multiplies their number. */
export function seedsFor(count: number): number[] {
  const { seed, numRuns } = seeded(count);
  return Array.from({ length: numRuns }, (_, index) => seed * 10_000 + index);
}

/** Pushes the files of all Applications, in one commit for each repository. */
export async function publish(
  applications: readonly GeneratedApplication[],
  repositories: readonly Repository[],
  charts: ChartServer,
): Promise<void> {
  const filesAt = (url: string) => applications.map(({ state }) => state.files[url] ?? {});
  for (const repository of repositories)
    await repository.commit(Object.assign({ 'README.md': '' }, ...filesAt(repository.url)));
  const packaged = filesAt(charts.url).flatMap((files) => {
    const [name] = Object.keys(files)[0]?.split('/') ?? [];
    const inside = Object.entries(files).map(([path, text]) => [path.slice(`${name}/`.length), text]);
    return name ? { name, version: '1.0.0', files: Object.fromEntries(inside) } : [];
  });
  await charts.publish(...packaged);
}

export function specOf({ state: { sources } }: GeneratedApplication, namespace: string): object {
  return {
    project: 'default',
    destination: { name: 'in-cluster', namespace },
    ...(sources.length > 1 ? { sources } : { source: sources[0] }),
  };
}
