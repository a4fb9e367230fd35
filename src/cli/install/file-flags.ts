/** The flags of `install` that put a file into the Pod, and how their values are written. */
import { readFileSync } from 'node:fs';
import { sha256 } from '../../base/digest.ts';
import { messageOf, usageError, withSubject } from '../../base/failure.ts';
import { isDnsSubdomain } from '../../base/objects.ts';
import { decodeText } from '../../dialects/yaml.ts';

/** Each default key is the one that Argo CD Image Updater uses. `runFlag` gets the file's path. */
export const fileFlags = {
  'registries-conf': { runFlag: 'registries-conf-path', key: 'registries.conf' },
  'commit-template': { runFlag: 'git-commit-message-path', key: 'git.commit-message-template' },
  'git-signing-secret': { runFlag: 'git-commit-signing-key', key: 'sshPrivateKey' },
} as const;
export type FileFlag = keyof typeof fileFlags;
export const FILE_FLAGS = Object.keys(fileFlags) as FileFlag[];

export function isFileFlag(name: string): name is FileFlag {
  return Object.hasOwn(fileFlags, name);
}

/** Kubernetes allows 256 KiB for all annotations, and `kubectl apply` adds a copy of them. */
const MAX_TEXT_BYTES = 48 * 1024;
const TEXT = 'text:';
const CONFIG_MAP = 'configmap:';

export interface KeyRef {
  name: string;
  key: string;
}
export type FileSource = { text: string } | { configMap: KeyRef } | { secret: KeyRef };

/** A setting holds the text of a local file, so that a later `install` needs no copy of it. */
export function fileSetting(flag: FileFlag, given: string): string {
  if (given.trim() === '') return given;
  if (flag === 'git-signing-secret' || given.startsWith(CONFIG_MAP))
    return settingFor(fileSourceOf(flag, given));
  let content: Buffer;
  try {
    content = readFileSync(given);
  } catch (error) {
    throw usageError(`--${flag}: ${messageOf(error)}`, `Name a file, or a ConfigMap as ${CONFIG_MAP}NAME`);
  }
  return settingFor({ text: withSubject(`--${flag}`, 'InvalidUsage', () => decodeText(content)) });
}

export function settingFor(source: FileSource): string {
  if ('text' in source) return TEXT + source.text;
  return 'secret' in source ? formatKeyRef(source.secret) : CONFIG_MAP + formatKeyRef(source.configMap);
}

export function fileSourceOf(flag: FileFlag, setting: string): FileSource {
  const { key } = fileFlags[flag];
  if (flag === 'git-signing-secret') return { secret: parseKeyRef(flag, setting, key) };
  if (!setting.startsWith(TEXT))
    return { configMap: parseKeyRef(flag, setting.slice(CONFIG_MAP.length), key) };
  const text = setting.slice(TEXT.length);
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return { text };
  throw usageError(
    `--${flag} is larger than ${MAX_TEXT_BYTES / 1024} KiB`,
    `Put it in a ConfigMap in the controller's namespace, and give --${flag}=${CONFIG_MAP}NAME`,
  );
}

/** For a report, which shows a changed text by its digest. */
export function describeFileSetting(setting: string): string {
  return setting.startsWith(TEXT) ? `(text ${sha256(setting.slice(TEXT.length)).slice(0, 8)})` : setting;
}

export function parseKeyRef(flag: string, text: string, defaultKey = ''): KeyRef {
  const [name = '', key = defaultKey, ...more] = text.split('#');
  if (isDnsSubdomain(name) && /^[\w.-]+$/.test(key) && more.length === 0) return { name, key };
  // It isn't quoted, since it may be the secret itself.
  throw usageError(
    `--${flag} doesn't name an object and a key`,
    `Write ${defaultKey ? 'NAME or ' : ''}NAME#KEY, for an object in the controller's namespace`,
  );
}

export function formatKeyRef({ name, key }: KeyRef): string {
  return `${name}#${key}`;
}
