import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from '../../lab/command.ts';
import { toYaml } from '../../lab/manifests.ts';
import { withTempDir } from '../../src/base/temp-dir.ts';
import { LOOPBACK_ONLY_ENV } from '../../src/engine/render/kustomize/offline.ts';
import { manifest, ref } from './builders.ts';
import type { Cluster } from './cluster.ts';

export async function ageKey(): Promise<{ identity: string; recipient: string }> {
  const identity = await runCommand('age-keygen', []);
  return { identity, recipient: /age1\w+/.exec(identity)?.[0] ?? '' };
}

/** Encrypts with the real sops, which can reach only loopback. `rule` is a creation rule of .sops.yaml. */
export function sopsEncrypt(
  name: string,
  text: string,
  rule: object,
  env: Readonly<Record<string, string>> = {},
): Promise<string> {
  return withTempDir('test', async (cwd) => {
    await mkdir(join(cwd, 'home'));
    await writeFile(join(cwd, name), text);
    await writeFile(join(cwd, '.sops.yaml'), JSON.stringify({ creation_rules: [rule] }));
    const { HTTP_PROXY, HTTPS_PROXY } = LOOPBACK_ONLY_ENV;
    const closed = { HTTP_PROXY, HTTPS_PROXY, AWS_EC2_METADATA_DISABLED: 'true', HOME: join(cwd, 'home') };
    return runCommand('sops', ['encrypt', name], {
      cwd,
      env: { ...closed, SOPS_DISABLE_VERSION_CHECK: 'true', ...env },
    });
  });
}

/** A Secret with a password, whose name and namespace stay readable. */
export function encryptedSecret(
  { name, namespace, password }: { name: string; namespace: string; password: string },
  rule: object,
  env?: Readonly<Record<string, string>>,
): Promise<string> {
  const secret = manifest('v1', 'Secret', name, { stringData: { password } }, { namespace });
  return sopsEncrypt('secret.yaml', toYaml(secret), { encrypted_regex: '^stringData$', ...rule }, env);
}

export async function secretValues(cluster: Cluster, name: string, namespace?: string) {
  const { data } = await cluster.get(ref('Secret', name, namespace));
  return Object.fromEntries(Object.entries(Object(data)).map(([key, value]) => [key, atob(String(value))]));
}

/** The part of a Kustomization's spec that turns decryption on, with the keys of this Secret. */
export function decryptingWith(secretName?: string, serviceAccountName?: string) {
  return {
    decryption: { provider: 'sops', secretRef: secretName && { name: secretName }, serviceAccountName },
  };
}
