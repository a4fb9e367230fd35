import { isMap, parseAllDocuments } from 'yaml';
import { isRecord, parseJson, stringifyJson, valueAt } from '../../../base/json.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';

export type SopsFormat = 'yaml' | 'json' | 'dotenv' | 'ini' | 'binary';

const formatsByEnding: ReadonlyArray<readonly [RegExp, SopsFormat]> = [
  [/\.ya?ml$/, 'yaml'],
  [/\.(?:dockerconfig)?json$/, 'json'],
  [/\.env$/, 'dotenv'],
  [/\.ini$/, 'ini'],
];

export function sopsFormatOf(name: string, otherwise: SopsFormat = 'binary'): SopsFormat {
  return formatsByEnding.find(([ending]) => ending.test(name))?.[1] ?? otherwise;
}

/**
 * The metadata that decryption with age or PGP needs. The rest names cloud services and Vault servers,
 * which sops would call: a file's author must not get to choose where the controller connects.
 */
const LOCAL_METADATA = new Set([
  ...['age', 'recipient', 'pgp', 'fp', 'enc', 'created_at', 'key_groups', 'shamir_threshold'],
  ...['lastmodified', 'mac', 'mac_only_encrypted', 'version'],
  ...['suffix', 'regex', 'comment_regex'].flatMap((rule) => [`encrypted_${rule}`, `unencrypted_${rule}`]),
]);

function localOnly(metadata: unknown): unknown {
  if (Array.isArray(metadata)) return metadata.map(localOnly);
  if (!isRecord(metadata)) return metadata;
  const entries = Object.entries(metadata).filter(([key]) => LOCAL_METADATA.has(key));
  return Object.fromEntries(entries.map(([key, value]) => [key, localOnly(value)]));
}

/** dotenv and INI files flatten the metadata into keys such as `age__list_0__map_enc`. */
function isLocalKey(key: string): boolean {
  return key.split(/__list_\d+(?:__map_)?|__map_/).every((part) => LOCAL_METADATA.has(part));
}

function localJson(text: string): string {
  const document = parseJson(text);
  return stringifyJson(isRecord(document) ? { ...document, sops: localOnly(document.sops) } : {});
}

/** Edits the text rather than its data, because a decrypted file keeps its comments. */
function localYaml(text: string): string {
  const metadata = localOnly(valueAt(parseYamlDocuments(text)[0], 'sops'));
  const documents = parseAllDocuments(text, { intAsBigInt: true }).filter(({ contents }) => isMap(contents));
  for (const document of documents) {
    document.directives.docStart = true;
    document.set('sops', metadata);
  }
  // Unquoted, the metadata's times would not reach sops as strings.
  const style = { lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' } as const;
  return documents.map((document) => document.toString(style)).join('');
}

function localDotenv(text: string): string {
  const keep = (line: string) => !line.startsWith('sops_') || isLocalKey(line.slice(5).replace(/=.*/s, ''));
  return text.split(/\r?\n/).filter(keep).join('\n');
}

/** One line, or several that hold nothing but an armoured key. */
const INI_ENTRY = /^(\w+) *= *(?:"""[A-Za-z0-9+/=\s:.-]*"""|.*)/gm;

/** sops writes its own section last. */
function localIni(text: string): string {
  const [data = '', metadata = ''] = text.split('[sops]');
  const entries = [...metadata.matchAll(INI_ENTRY)].filter(([, key = '']) => isLocalKey(key));
  return [`${data}[sops]`, ...entries.map(([entry]) => entry), ''].join('\n');
}

interface SopsFormatRules {
  /** Text that every encrypted file of this format holds. */
  marker: RegExp;
  /** The same file, without the metadata of any key but age and PGP. */
  withLocalKeysOnly(text: string): string;
}

export const sopsFormats = {
  json: { marker: /"mac": ?"ENC\[/, withLocalKeysOnly: localJson },
  binary: { marker: /"mac": ?"ENC\[/, withLocalKeysOnly: localJson },
  dotenv: { marker: /^sops_mac=ENC\[/m, withLocalKeysOnly: localDotenv },
  yaml: { marker: /\bmac: ['"]?ENC\[/, withLocalKeysOnly: localYaml },
  ini: { marker: /^mac *= *ENC\[/m, withLocalKeysOnly: localIni },
} satisfies Record<SopsFormat, SopsFormatRules>;

/** The format of encrypted text, if it is encrypted. */
export function encryptedFormatOf(text: string): SopsFormat | undefined {
  return (['json', 'dotenv', 'yaml', 'ini'] as const).find((format) => sopsFormats[format].marker.test(text));
}
