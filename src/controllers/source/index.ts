import { Bucket } from '../../api/bucket.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { artifactGenerators } from './artifact-generator.ts';
import { gitRepositories } from './git-repository.ts';
import { helmCharts } from './helm-chart.ts';
import { helmRepositories } from './helm-repository.ts';
import { ociRepositories } from './oci-repository.ts';
import { defineSource, type SourceServices } from './source.ts';
import { refuseBucket } from './validate.ts';

/** Buckets are watched only to report on each that the kind is unsupported. */
const buckets = ({ store }: SourceServices) => defineSource(Bucket, store, refuseBucket);

export function loops(services: SourceServices): LoopDefinition[] {
  return [gitRepositories, ociRepositories, artifactGenerators, buckets, helmRepositories, helmCharts].map(
    (loop) => loop(services),
  );
}
