import type { ImageRepository } from '../../api/image-repository.ts';
import { canonicalJson } from '../../base/digest.ts';
import { exclusionsOf, type Scan } from '../../engine/images/select/scan.ts';

type Subject = { uid: string | undefined; spec: ImageRepository['spec'] };

/** Each ImageRepository's last complete scan. A status has room for only a sample of the tags. */
export class Scans {
  readonly #byUid = new Map<string | undefined, { question: string; scan: Scan }>();

  /** Undefined after a restart, and while the scan is of an earlier image or exclusion list. */
  of({ uid, spec }: Subject): Scan | undefined {
    const entry = this.#byUid.get(uid);
    return entry?.question === questionOf(spec) ? entry.scan : undefined;
  }

  keep({ uid, spec }: Subject, scan: Scan): void {
    this.#byUid.set(uid, { question: questionOf(spec), scan });
  }

  forget(uid: string | undefined): void {
    this.#byUid.delete(uid);
  }
}

function questionOf(spec: ImageRepository['spec']): string {
  return canonicalJson([spec.image, exclusionsOf(spec)]);
}
