import { Bucket } from '../../api/bucket.ts';
import { defineSource, type SourceServices } from './source.ts';
import { refuseBucket } from './validate.ts';

/** Buckets are watched only to report on each that the kind is unsupported. */
export function buckets({ store }: SourceServices) {
  return defineSource(Bucket, store, refuseBucket);
}
