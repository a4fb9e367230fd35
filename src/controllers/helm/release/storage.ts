import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectMeta, refOf } from '../../../base/objects.ts';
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
  readonly #selector: string;

  constructor(kube: KubeClient, { name, storageNamespace }: ReleasePlace) {
    this.#kube = kube;
    this.#namespace = storageNamespace;
    this.#selector = `owner=helm,name=${name}`;
  }

  /** Newest first. */
  list(): Promise<RecordEntry[]> {
    return listRecords(this.#kube, this.#namespace, this.#selector);
  }

  read(entry: RecordEntry): Promise<StoredRelease> {
    return readRecord(this.#kube, entry);
  }

  setStatus(entry: RecordEntry, status: string, description: string): Promise<void> {
    return this.#rewrite(entry, status, (data) => withRecordStatus(data, status, description));
  }

  dropHookEvent(entry: RecordEntry, event: string): Promise<void> {
    return this.#rewrite(entry, entry.status, (data) => withoutHookEvent(data, event));
  }

  async handOverTo(uid: string): Promise<void> {
    const [latest] = await this.list();
    if (!latest) return;
    const patch = { metadata: { annotations: { [SUCCESSOR_ANNOTATION]: uid } } };
    await this.#kube.patch(refOf({ ...SECRET, metadata: latest.metadata }), 'merge', patch, {
      fieldManager: HELM_CONTROLLER,
    });
  }

  async successorUid(): Promise<string | undefined> {
    const [latest] = await this.list();
    return latest?.metadata.annotations?.[SUCCESSOR_ANNOTATION];
  }

  /** Fails if the record changed since it was listed, as it would if a Helm process were still running. */
  async #rewrite(entry: RecordEntry, status: string, edit: (data: string) => Promise<string>): Promise<void> {
    const secret = await secretOf(this.#kube, entry);
    const patch = {
      metadata: { resourceVersion: entry.metadata.resourceVersion, labels: { status } },
      data: { release: await edit(dataOf(secret)) },
    };
    await this.#kube.patch(refOf(secret), 'merge', patch, { fieldManager: HELM_CONTROLLER });
  }

  /** Copies every record before it deletes any, so that it can be repeated after a crash. */
  async moveTo(namespace: string): Promise<void> {
    const entries = await this.list();
    if (entries.length === 0) return;
    const copied = await listRecords(this.#kube, namespace, this.#selector);
    const missing = entries.filter((entry) => !copied.some(({ version }) => version === entry.version));
    for (const there of copied) {
      const own = entries.find(({ version }) => version === there.version);
      // An interrupted move deletes originals only after all were copied.
      const isCopy = own ? await this.#areEqual(own, there) : missing.length === 0;
      if (!isCopy) throw recordConflict(there);
    }
    for (const entry of missing) {
      const { data, type, metadata } = await secretOf(this.#kube, entry);
      const copy = {
        ...SECRET,
        type,
        data,
        metadata: { name: metadata.name, labels: metadata.labels, namespace },
      };
      await withObjectErrors(
        refOf(copy),
        () => this.#kube.create(copy, { fieldManager: HELM_CONTROLLER }),
        copy,
      );
    }
    await this.purge();
  }

  async #areEqual(one: RecordEntry, other: RecordEntry): Promise<boolean> {
    return dataOf(await secretOf(this.#kube, one)) === dataOf(await secretOf(this.#kube, other));
  }

  async purge(): Promise<void> {
    for (const { metadata } of (await this.list()).reverse())
      await this.#kube.delete(refOf({ ...SECRET, metadata }));
  }
}

function recordConflict({ metadata }: RecordEntry): Failure {
  const record = formatRef(refOf({ ...SECRET, metadata }));
  return new Failure('ReleaseConflict', `${record} is a record of another release with the same name`, {
    fix: "Delete that release's records, or choose another spec.storageNamespace",
  });
}

export async function listRecords(
  kube: KubeClient,
  namespace: string,
  labelSelector: string,
): Promise<RecordEntry[]> {
  const secrets = await withObjectErrors({ ...SECRET, namespace, name: 'sh.helm.release.v1.*' }, () =>
    kube.list(SECRET, { namespace, labelSelector, metadataOnly: true }),
  );
  return secrets
    .map(({ metadata }) => ({
      version: Number(metadata.labels?.version),
      status: metadata.labels?.status ?? '',
      metadata,
    }))
    .filter(({ version }) => Number.isInteger(version))
    .sort((a, b) => b.version - a.version);
}

export async function readRecord(kube: KubeClient, entry: RecordEntry): Promise<StoredRelease> {
  const secret = await secretOf(kube, entry);
  return decodeRecord(dataOf(secret)).catch((error: unknown) => {
    if (error instanceof Failure) throw error.wrap(formatRef(refOf(secret)), 'StateError');
    // A parser's message would quote the record, which holds the values.
    throw new Failure('StateError', `${formatRef(refOf(secret))} is not a record that Helm wrote`, {
      fix: 'Restore it from a backup, or delete it',
    });
  });
}

async function secretOf(kube: KubeClient, { metadata }: RecordEntry): Promise<KubeObject> {
  const ref = refOf({ ...SECRET, metadata });
  const secret = await kube.get(ref);
  if (secret) return secret;
  throw new Failure('StateError', `${formatRef(ref)} was deleted while it was read`, {
    fix: 'Check that nothing else works on this release',
  });
}

function dataOf(secret: KubeObject): string {
  return String(valueAt(secret, 'data', 'release') ?? '');
}
