/** A file's data key is split among its key groups. Any one key of a group decrypts that group's share. */
import { isRecord, listAt, valueAt } from '../../../base/json.ts';

/** The keys that a service holds, by their fields in the metadata, in the order in which sops tries them. */
const KEY_SERVICES = ['kms', 'gcp_kms', 'hckms', 'azure_kv', 'hc_vault'] as const;
const LOCAL_KEY_FIELDS = ['recipient', 'fp', 'enc', 'created_at'];
const SETTINGS = [
  ...['shamir_threshold', 'lastmodified', 'mac', 'mac_only_encrypted', 'version'],
  ...['suffix', 'regex', 'comment_regex'].flatMap((rule) => [`encrypted_${rule}`, `unencrypted_${rule}`]),
];

export interface RemoteKey {
  service: (typeof KEY_SERVICES)[number];
  /** As the file's author wrote them, so unchecked. */
  fields: unknown;
}

export interface KeyGroup {
  age: readonly object[];
  pgp: readonly object[];
  remote: readonly RemoteKey[];
}

export interface SopsKeys {
  groups: readonly KeyGroup[];
  /** How many groups it takes to decrypt the file. */
  threshold: number;
}

export function keysIn(metadata: unknown): SopsKeys {
  const single = groupIn(metadata);
  const isSingle = hasLocalKey(single) || single.remote.length > 0;
  const groups = isSingle ? [single] : listAt(metadata, 'key_groups').map(groupIn);
  const threshold = Number(valueAt(metadata, 'shamir_threshold')) || groups.length;
  return { groups, threshold: groups.length > 1 ? threshold : 1 };
}

function groupIn(holder: unknown): KeyGroup {
  const local = (type: string) => listAt(holder, type).map((key) => pick(key, LOCAL_KEY_FIELDS));
  const remote = KEY_SERVICES.flatMap((service) =>
    listAt(holder, service).map((fields) => ({ service, fields })),
  );
  return { age: local('age'), pgp: local('pgp'), remote };
}

export function hasLocalKey({ age, pgp }: KeyGroup): boolean {
  return age.length + pgp.length > 0;
}

/** Metadata with only the age and PGP keys of `groups`. The rest names servers, which sops would call. */
export function localMetadata(metadata: unknown, groups: readonly KeyGroup[]): Record<string, unknown> {
  const keys = groups.filter(hasLocalKey).map(({ age, pgp }) => ({ age, pgp }));
  return { ...(keys.length > 1 ? { key_groups: keys } : keys[0]), ...pick(metadata, SETTINGS) };
}

function pick(holder: unknown, fields: readonly string[]): Record<string, unknown> {
  const entries = isRecord(holder) ? Object.entries(holder) : [];
  return Object.fromEntries(
    entries.filter(([field, value]) => fields.includes(field) && typeof value !== 'object'),
  );
}
