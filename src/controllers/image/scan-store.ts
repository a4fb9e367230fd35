import type { ImageRepository } from '../../api/image-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import { exclusionsOf, type TagScan } from '../../engine/images/select/scan-tags.ts';

type ScannedRepository = { uid: string | undefined; spec: ImageRepository['spec'] };

/** Each ImageRepository's last complete scan. A status has room for only a sample of the tags. */
export class ScanStore {
  readonly #byUid = new Map<string | undefined, { specKey: string; scan: TagScan }>();

  /** Undefined after a restart, and while the scan is of an earlier image or exclusion list. */
  get({ uid, spec }: ScannedRepository): TagScan | undefined {
    const entry = this.#byUid.get(uid);
    return entry?.specKey === specKeyOf(spec) ? entry.scan : undefined;
  }

  set({ uid, spec }: ScannedRepository, scan: TagScan): void {
    this.#byUid.set(uid, { specKey: specKeyOf(spec), scan });
  }

  delete(uid: string | undefined): void {
    this.#byUid.delete(uid);
  }
}

function specKeyOf(spec: ImageRepository['spec']): string {
  return canonicalJson([spec.image, exclusionsOf(spec)]);
}
