import { findKind } from '../api/kinds.ts';
import { TENANT_REPORT_NAME, TenantReport } from '../api/tenant-report.ts';
import { getOrInsert } from '../base/collections.ts';
import { isDnsLabel, refTo } from '../base/objects.ts';
import { TenantView } from '../engine/tenancy/tenant-view.ts';
import type { ObjectId } from '../runtime/access/decide.ts';
import { type ObjectLookup, UnreadableError, unlessUnreadable } from './local-reader.ts';

/** The TenantReports that one command has asked for. Each is read once. */
export class TenantViews {
  readonly #lookup: ObjectLookup;
  readonly #homes: readonly string[];
  readonly #views = new Map<string, Promise<TenantView | UnreadableError | undefined>>();

  /** `homes` are the namespaces whose reports may have what the user can't read. */
  constructor(lookup: ObjectLookup, ...homes: readonly string[]) {
    this.#lookup = lookup;
    this.#homes = homes;
  }

  /** Undefined if the namespace has no report. The error if the user may not read it. */
  async of(namespace: string): Promise<TenantView | UnreadableError | undefined> {
    if (!isDnsLabel(namespace)) return undefined;
    return getOrInsert(this.#views, namespace, () =>
      this.#lookup(refTo(TenantReport, { name: TENANT_REPORT_NAME, namespace })).then(
        TenantView.of,
        (error: unknown) => (error instanceof UnreadableError ? error : Promise.reject(error)),
      ),
    );
  }

  /** The namespaces whose reports have been read so far. */
  async namespaces(): Promise<string[]> {
    const views = await Promise.all(this.#views.values());
    return views.flatMap((view) => (view instanceof TenantView ? view.namespace : []));
  }

  /** Whether the user's own rights reach an object that a spec refers to. */
  mayRead(id: ObjectId): Promise<boolean> {
    return this.#lookup(refTo(findKind(id.kind) ?? { apiVersion: 'v1', kind: id.kind }, id)).then(
      () => true,
      (error: unknown) => unlessUnreadable(error) ?? false,
    );
  }

  /** Reads the object itself if the user may, and otherwise the copy in a report. */
  readonly lookup: ObjectLookup = async (ref) => {
    try {
      return await this.#lookup(ref);
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      for (const namespace of new Set([...this.#homes, ...this.#views.keys()])) {
        const view = await this.of(namespace);
        const found = view instanceof TenantView ? view.find(ref) : undefined;
        if (found) return found === 'missing' ? undefined : found;
      }
      throw error;
    }
  };
}
