/** Checks the mounted files and what they name now, since a fault in the Pod would show only as a crash loop. */
import { podSettingsOf } from '../../api/flux-flags/pod.ts';
import { sha256 } from '../../base/digest.ts';
import { Failure, failuresOf, withSubject } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { ecrRegionOf, isAzureRegistry, isGoogleRegistry } from '../../clients/cloud/hosts.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { validateTemplate } from '../../dialects/template/index.ts';
import { decodeText } from '../../dialects/yaml.ts';
import { parseRegistriesConf, type RegistryEndpoint } from '../../engine/argocd/registries-conf.ts';
import { dataOf } from '../../runtime/core-kinds.ts';
import { readsArgoConfig } from './argo-rbac.ts';
import type { ClusterReader } from './cluster.ts';
import type { FileFlag, KeyRef } from './file-flags.ts';
import type { Instance } from './instance.ts';
import type { FileDigests } from './mounted-files.ts';

const REASON = 'CredentialsUnavailable';

export interface FileChecks {
  digests: FileDigests;
  /** The Pod would not start with these. */
  faults: Failure[];
  /** What registries.conf names, and the Pod would lack. */
  lacking: Failure[];
}

/** For the files that the command line gives. It throws if one is invalid. */
export function checkTexts(instance: Instance, installed?: KubeObject): Failure[] {
  return [...instance.files].flatMap(([flag, source]) =>
    'text' in source ? checkContent(flag, Buffer.from(source.text), instance, installed) : [],
  );
}

/** `installed` is the instance's Deployment, into which someone may have patched a variable or a volume. */
export async function checkFiles(
  kube: ClusterReader,
  instance: Instance,
  installed: KubeObject | undefined,
): Promise<FileChecks> {
  const { namespace, files, secretEnv } = instance;
  const [digests, faults] = [new Map<FileFlag, string>(), [] as Failure[]];
  const lacking = checkTexts(instance, installed);
  const read = async (flag: string, kind: string, { name, key }: KeyRef) => {
    const reading = kube.get({ apiVersion: 'v1', kind, name, namespace });
    const found = await unlessForbidden(reading.then((object) => ({ object })));
    const content = found?.object && dataOf(found.object)[key];
    if (content || !found) return content;
    const problem = found.object ? `has no key ${key}` : "doesn't exist";
    const message = `the ${kind} ${namespace}/${name}, which --${flag} names, ${problem}`;
    faults.push(new Failure('FileNotFound', message, { fix: `Put it in ${namespace}, or correct the flag` }));
    return undefined;
  };

  for (const ref of Object.values(secretEnv)) await read('env-from-secret', 'Secret', ref);
  for (const [flag, source] of files) {
    if ('text' in source) continue;
    const isSecret = 'secret' in source;
    const content = await (isSecret
      ? read(flag, 'Secret', source.secret)
      : read(flag, 'ConfigMap', source.configMap));
    if (!content) continue;
    // A key is read again for each push, so a new one needs no restart.
    if (!isSecret) digests.set(flag, sha256(content));
    faults.push(...failuresOf(() => lacking.push(...checkContent(flag, content, instance, installed))));
  }
  return { digests, faults, lacking };
}

function checkContent(
  flag: FileFlag,
  content: Buffer,
  instance: Instance,
  installed?: KubeObject,
): Failure[] {
  return withSubject(`--${flag}`, 'InvalidUsage', () => {
    if (flag === 'registries-conf') return lackingFor(content, instance, installed);
    if (flag === 'commit-template') validateTemplate(decodeText(content).replaceAll('\r\n', '\n'));
    else if (!/-----BEGIN [A-Z ]*PRIVATE KEY/.test(content.toString()))
      throw new Failure('InvalidUsage', 'the Secret holds no private key there', {
        fix: 'Name the key with an OpenSSH or an armored OpenPGP private key, as NAME#KEY',
      });
    return [];
  });
}

/** The cloud whose identity signs in at a registry, if any does. */
export function cloudOf({ url: { host } }: RegistryEndpoint): string | undefined {
  if (ecrRegionOf(host) !== undefined) return 'aws';
  if (isAzureRegistry(host)) return 'azure';
  return isGoogleRegistry(host) ? 'gcp' : undefined;
}

function lackingFor(conf: Buffer, instance: Instance, installed: KubeObject | undefined): Failure[] {
  const patched = installed && podSettingsOf(installed, 'fairlead');
  const hasFile = (path: string) => patched?.mounts.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const variables = [
    ...Object.keys({ ...instance.env, ...instance.secretEnv }),
    ...(patched?.variables ?? []),
  ];
  const lacking: Failure[] = [];
  const lacks = (what: string, fix: string) =>
    lacking.push(new Failure(REASON, `registries.conf names ${what}`, { fix }));

  // The path is one in the Pod, and means nothing on this machine.
  const endpoints = parseRegistriesConf(conf, (path) => {
    if (!hasFile(path))
      lacks(
        `the file ${path}, which the Pod would lack`,
        'Put its text in ca_data, and give --registries-conf',
      );
    return undefined;
  });
  for (const endpoint of endpoints) {
    const source = endpoint.credentials;
    if (source?.type === 'env' && !variables.includes(source.name))
      lacks(
        `the variable ${source.name}, which the Pod would lack`,
        `Add --env-from-secret=${source.name}=SECRET#KEY`,
      );
    if (source?.type === 'ext' && !hasFile(source.name)) {
      const cloud = cloudOf(endpoint);
      const instead = cloud ? `"provider: ${cloud}" and "namespaces"` : 'a secret: or pullsecret: source';
      lacks(
        `the script ${source.name}, which the Pod would lack`,
        `Write ${instead} in its place, and give --registries-conf. Or install with --force, and patch the script into the Deployment`,
      );
    }
    if (source?.type === 'secret' && !mayReadSecretsIn(source.namespace, instance))
      lacks(
        `a Secret in ${source.namespace}, where the instance has no rights`,
        'Put the Secret in a watched namespace, or use env: with --env-from-secret',
      );
  }
  return lacking;
}

function mayReadSecretsIn(namespace: string, instance: Instance): boolean {
  const isArgos = namespace === instance.flags.argocdNamespace && readsArgoConfig(instance);
  return isArgos || (instance.confinedTo?.includes(namespace) ?? true);
}
