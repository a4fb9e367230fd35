import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectMeta, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { HELM_CONTROLLER } from '../../../engine/apply/conventions.ts';
import { withObjectErrors } from '../../../engine/apply/ssa/errors.ts';
import type { ReleasePlace } from '../../../engine/render/helm/release-place.ts';
import { decodeRecord, type StoredRelease, withoutHookEvent, withRecordStatus } from './record.ts';

const SECRET = { apiVersion: 'v1', kind: 'Secret' };
/** The UID of the HelmRelease that a release was handed over to. Helm's next write removes it. */
const SUCCESSOR_ANNOTATION = 'fairlead.dev/heir';

/** A revision, as described by its Secret's labels. */
export interface RecordEntry {
  version: number;
  status: string;
  metadata: ObjectMeta;
}

/** Helm's records of one release, read without starting Helm. */
export class ReleaseStorage {
  readonly #kube: KubeClient;
  readonly #namespace: string;
  readonly #labelSelector: string;

  constructor(kube: KubeClient, namespace: string, labelSelector: string) {
    this.#kube = kube;
    this.#namespace = namespace;
    this.#labelSelector = labelSelector;
  }

  static at({ name, storageNamespace }: ReleasePlace, kube: KubeClient): ReleaseStorage {
    return new ReleaseStorage(kube, storageNamespace, `owner=helm,name=${name}`);
  }

  /** Newest first. */
  async list(): Promise<RecordEntry[]> {
    const namespace = this.#namespace;
    const secrets = await withObjectErrors({ ...SECRET, namespace, name: 'sh.helm.release.v1.*' }, () =>
      this.#kube.list(SECRET, { namespace, labelSelector: this.#labelSelector, metadataOnly: true }),
    ).catch((error: unknown) => {
      throw error instanceof Failure && error.reason === 'ReconciliationFailed'
        ? error.with({ reason: 'StateError' })
        : error;
    });
    return secrets
      .map(({ metadata }) => ({
        version: Number(metadata.labels?.version),
        status: metadata.labels?.status ?? '',
        metadata,
      }))
      .filter(({ version }) => Number.isInteger(version))
      .sort((a, b) => b.version - a.version);
  }

  async read(entry: RecordEntry): Promise<StoredRelease> {
    return decodeRecord(await this.#dataOf(entry)).catch((error: unknown) => {
      const secret = formatRef(secretRef(entry));
      if (error instanceof Failure) throw error.wrap(secret, 'StateError');
      // A parser's message would quote the record, which holds the values.
      throw new Failure('StateError', `${secret} is not a record that Helm wrote`, {
        fix: 'Restore it from a backup, or delete it',
      });
    });
  }

  async setStatus(entry: RecordEntry, status: string, description: string): Promise<void> {
    await this.#rewrite(
      entry,
      status,
      await withRecordStatus(await this.#dataOf(entry), status, description),
    );
  }

  async dropHookEvent(entry: RecordEntry, event: string): Promise<void> {
    await this.#rewrite(entry, entry.status, await withoutHookEvent(await this.#dataOf(entry), event));
  }

  async handOverTo(uid: string): Promise<void> {
    const [latest] = await this.list();
    if (!latest) return;
    const patch = { metadata: { annotations: { [SUCCESSOR_ANNOTATION]: uid } } };
    await this.#kube.patch(secretRef(latest), 'merge', patch, { fieldManager: HELM_CONTROLLER });
  }

  async successorUid(): Promise<string | undefined> {
    const [latest] = await this.list();
    return latest?.metadata.annotations?.[SUCCESSOR_ANNOTATION];
  }

  /** Fails if the record changed since it was listed, as it would if a Helm process were still running. */
  async #rewrite(entry: RecordEntry, status: string, release: string): Promise<void> {
    const metadata = { resourceVersion: entry.metadata.resourceVersion, labels: { status } };
    const patch = { metadata, data: { release } };
    await this.#kube.patch(secretRef(entry), 'merge', patch, { fieldManager: HELM_CONTROLLER });
  }

  /** Copies every record before it deletes any, so that it can be repeated after a crash. */
  async moveTo(namespace: string): Promise<void> {
    const entries = await this.list();
    if (entries.length === 0) return;
    const copied = await new ReleaseStorage(this.#kube, namespace, this.#labelSelector).list();
    const missing = entries.filter((entry) => !copied.some(({ version }) => version === entry.version));
    for (const there of copied) {
      const own = entries.find(({ version }) => version === there.version);
      // An interrupted move deletes originals only after all were copied.
      const isCopy = own ? (await this.#dataOf(own)) === (await this.#dataOf(there)) : missing.length === 0;
      if (!isCopy) throw recordConflict(there);
    }
    for (const entry of missing) {
      const { data, type, metadata } = await this.#secretOf(entry);
      const { name, labels } = metadata;
      const copy = { ...SECRET, type, data, metadata: { name, labels, namespace } };
      const create = () => this.#kube.create(copy, { fieldManager: HELM_CONTROLLER });
      await withObjectErrors(refOf(copy), create, copy);
    }
    await this.purge();
  }

  async purge(): Promise<void> {
    for (const entry of (await this.list()).reverse()) await this.#kube.delete(secretRef(entry));
  }

  async #secretOf(entry: RecordEntry): Promise<KubeObject> {
    const secret = await this.#kube.get(secretRef(entry));
    if (secret) return secret;
    throw new Failure('StateError', `${formatRef(secretRef(entry))} was deleted while it was read`, {
      fix: 'Check that nothing else works on this release',
    });
  }

  async #dataOf(entry: RecordEntry): Promise<string> {
    return String(valueAt(await this.#secretOf(entry), 'data', 'release') ?? '');
  }
}

function secretRef({ metadata }: RecordEntry): ObjectRef {
  return refOf({ ...SECRET, metadata });
}

function recordConflict(entry: RecordEntry): Failure {
  const record = formatRef(secretRef(entry));
  return new Failure('ReleaseConflict', `${record} is a record of another release with the same name`, {
    fix: "Delete that release's records, or choose another spec.storageNamespace",
  });
}
