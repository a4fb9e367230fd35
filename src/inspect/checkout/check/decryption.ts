/** Reads which keys each encrypted file was made for, and compares that with what its Kustomization can have. */

import { groupBy } from '../../../base/collections.ts';
import { Failure, unlessThrows } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { formatRef, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { staysEncrypted } from '../../../engine/apply/conventions.ts';
import { encryptedFormatOf, sopsFormats } from '../../../engine/render/kustomize/sops-formats.ts';
import {
  hasLocalKey,
  type KeyGroup,
  keysIn,
  type SopsKeys,
} from '../../../engine/render/kustomize/sops-metadata.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { LocalBuild } from '../walk/cluster.ts';
import type { FindingCollector } from './findings.ts';
import type { Cloud, IdentityUser } from './identities.ts';

const CLOUDS: Partial<Record<string, Cloud>> = { kms: 'aws', azure_kv: 'azure', gcp_kms: 'gcp' };

export interface DecryptionFacts {
  /** The Secret of `decryption.secretRef` may hold any key or credential. */
  hasSecret: boolean;
  hasSharedAgeKeys: boolean;
}

/** `keys` if the controller may have enough of them, a cloud if it takes an identity there, or else what it lacks. */
export type DecryptionNeed = 'keys' | Cloud | 'ageKey' | 'pgpKey' | 'otherKey';

export function decryptionNeed({ groups, threshold }: SopsKeys, facts: DecryptionFacts): DecryptionNeed {
  const isOpen = (group: KeyGroup) =>
    (facts.hasSecret && (hasLocalKey(group) || cloudOf(group) !== undefined)) ||
    (facts.hasSharedAgeKeys && group.age.length > 0) ||
    group.remote.some(({ service }) => service === 'hc_vault');
  const closed = groups.filter((group) => !isOpen(group));
  const lacking = threshold - (groups.length - closed.length);
  if (lacking <= 0) return 'keys';
  const clouds = closed.flatMap((group) => cloudOf(group) ?? []);
  if (clouds[0] && clouds.length >= lacking) return clouds[0];
  const local = closed.filter((group) => !cloudOf(group));
  if (local.some(({ age }) => age.length > 0)) return 'ageKey';
  return local.some(hasLocalKey) ? 'pgpKey' : 'otherKey';
}

function cloudOf({ remote }: KeyGroup): Cloud | undefined {
  return remote.map(({ service }) => CLOUDS[service]).find(Boolean);
}

const SET_SECRET = 'Set spec.decryption.secretRef';
const LACKS = {
  ageKey: ['an age key', `${SET_SECRET}, or give Fairlead and this command --sops-age-secret`],
  pgpKey: ['a PGP key', SET_SECRET],
  otherKey: [
    'a kind of key that Fairlead lacks',
    'Add an age, PGP, Vault, AWS, Azure or Google key with "sops updatekeys"',
  ],
} as const;

/** Returns the Kustomizations that need a cloud identity to decrypt. */
export async function checkDecryption(
  index: CheckoutIndex,
  findings: FindingCollector,
): Promise<IdentityUser[]> {
  const users: IdentityUser[] = [];
  const at = ['spec', 'decryption'];
  for (const build of index.cluster.builds) {
    const { owner } = build;
    const decryption = owner?.resource.spec.decryption;
    if (!owner || !decryption) continue;
    const hasSecret = decryption.secretRef !== undefined;
    const facts = { hasSecret, hasSharedAgeKeys: !hasSecret && Boolean(index.flags.sopsAgeSecret) };
    const { serviceAccountName } = decryption;
    if (serviceAccountName) users.push({ declared: owner, at, use: 'decryption', serviceAccountName });
    for (const [need, files] of groupBy(await encryptedIn(build), ({ keys }) =>
      decryptionNeed(keys, facts),
    )) {
      if (need === 'ageKey' || need === 'pgpKey' || need === 'otherKey') {
        const [key, fix] = LACKS[need];
        const message = `nothing gives it ${key}, which it needs for ${shortList([...new Set(files.map(({ name }) => name))], 3)}`;
        const severity = need === 'ageKey' && !index.knowsFlags ? 'note' : 'error';
        findings.addAtField(owner, at, severity, { reason: 'BuildFailed', message, fix });
      } else if (need !== 'keys' && !serviceAccountName)
        users.push({ declared: owner, at, use: 'decryption', cloud: need });
    }
  }
  return users;
}

/** The files that are decrypted before the build, and the objects and values that are decrypted after it. */
async function encryptedIn({
  outcome,
  source,
  missing,
}: LocalBuild): Promise<{ name: string; keys: SopsKeys }[]> {
  const found: { name: string; metadata: unknown }[] = [];
  for (const file of missing.encrypted.filter((path) => source.tree.entry(path)?.type === 'file'))
    found.push({
      name: source.checkoutPath(file) ?? file,
      metadata: metadataIn(await source.tree.read(file)),
    });
  const objects =
    outcome instanceof Failure ? [] : outcome.objects.filter((object) => !staysEncrypted(object));
  for (const object of objects) {
    const name = formatRef(refOf(object));
    if (valueAt(object, 'sops', 'mac')) found.push({ name, metadata: object.sops });
    else if (object.kind === 'Secret' && isRecord(object.data))
      for (const value of Object.values(object.data))
        found.push({ name, metadata: metadataIn(Buffer.from(String(value), 'base64')) });
  }
  return found.flatMap(({ name, metadata }) => (metadata ? { name, keys: keysIn(metadata) } : []));
}

function metadataIn(content: Buffer): unknown {
  const text = content.toString();
  const format = encryptedFormatOf(text);
  return format && unlessThrows(() => sopsFormats[format].parse(text).metadata);
}
