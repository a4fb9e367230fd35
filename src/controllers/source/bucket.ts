import { Bucket } from '../../api/bucket.ts';
import { unsupported } from '../../base/failure.ts';
import { defineSource, type SourceServices } from './source.ts';

export function refuseBucket(): never {
  throw unsupported(
    'the kind Bucket',
    'Publish the files to Git or an OCI registry; see docs/compatibility.md',
  );
}

/** Buckets are watched only to report on each that the kind is unsupported. */
export function buckets({ store }: SourceServices) {
  return defineSource(Bucket, store, refuseBucket);
}
