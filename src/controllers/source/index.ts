import type { LoopDefinition } from '../../runtime/loop.ts';
import { artifactGenerators } from './artifact-generator.ts';
import { buckets } from './bucket.ts';
import { gitRepositories } from './git-repository.ts';
import { helmCharts } from './helm-chart.ts';
import { helmRepositories } from './helm-repository.ts';
import { ociRepositories } from './oci-repository.ts';
import type { SourceServices } from './source.ts';

export function loops(services: SourceServices): LoopDefinition[] {
  return [gitRepositories, ociRepositories, artifactGenerators, buckets, helmRepositories, helmCharts].map(
    (loop) => loop(services),
  );
}
