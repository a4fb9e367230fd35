import { isRecord, parseJson, stringifyJson, valueAt } from '../../../base/json.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { yamlAst } from '../../../dialects/yaml-ast.ts';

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

export interface EncryptedFile {
  metadata: unknown;
  /** The same file with other metadata. */
  withMetadata(metadata: Record<string, unknown>): string;
}

function parseJsonFile(text: string): EncryptedFile {
  const document = parseJson(text);
  return {
    metadata: valueAt(document, 'sops'),
    withMetadata: (sops) => stringifyJson({ ...Object(document), sops }),
  };
}

/** Edits the text rather than its data, because a decrypted file keeps its comments. */
function parseYamlFile(text: string): EncryptedFile {
  const withMetadata = (metadata: unknown) => {
    const { isMap, parseAllDocuments } = yamlAst();
    const documents = parseAllDocuments(text, { intAsBigInt: true }).filter(({ contents }) =>
      isMap(contents),
    );
    for (const document of documents) {
      document.directives.docStart = true;
      document.set('sops', metadata);
    }
    // Unquoted, the metadata's times would not reach sops as strings.
    const style = { lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' } as const;
    return documents.map((document) => document.toString(style)).join('');
  };
  return { metadata: valueAt(parseYamlDocuments(text)[0], 'sops'), withMetadata };
}

type FlatEntry = readonly [key: string, value: string];

/** dotenv and INI files flatten the metadata into keys such as `age__list_0__map_enc`. */
function flatten(value: unknown, key = ''): FlatEntry[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => flatten(item, `${key}__list_${index}`));
  if (!isRecord(value)) return [[key, String(value)]];
  return Object.entries(value).flatMap(([name, item]) => flatten(item, key ? `${key}__map_${name}` : name));
}

/** sops's deepest is `key_groups[].kms[].context.NAME`. Each level reads the rest of every key again. */
const MAX_METADATA_DEPTH = 6;

function unflatten(entries: readonly FlatEntry[], depth = 0): unknown {
  const [first] = entries;
  if (first?.[0] === '') return first[1];
  if (depth === MAX_METADATA_DEPTH) return undefined;
  const children = new Map<string, FlatEntry[]>();
  for (const [key, value] of entries) {
    const [, name = '', rest = ''] = /^(?:__map_|__list_)?(.*?)(__(?:map|list)_.*|)$/s.exec(key) ?? [];
    if (!children.has(name)) children.set(name, []);
    children.get(name)?.push([rest, value]);
  }
  const values = [...children].map(([name, below]) => [name, unflatten(below, depth + 1)] as const);
  if (!first?.[0].startsWith('__list_')) return Object.fromEntries(values);
  return values.sort(([a], [b]) => Number(a) - Number(b)).map(([, item]) => item);
}

function parseDotenvFile(text: string): EncryptedFile {
  const lines = text.split(/\r?\n/);
  const entries = lines.flatMap((line): FlatEntry[] => {
    const [, key, value = ''] = /^sops_([^=]+)=(.*)$/s.exec(line) ?? [];
    return key ? [[key, value.replaceAll('\\n', '\n')]] : [];
  });
  const toLine = ([key, value]: FlatEntry) => `sops_${key}=${value.replaceAll('\n', '\\n')}`;
  return {
    metadata: unflatten(entries),
    withMetadata: (metadata) =>
      [...lines.filter((line) => !line.startsWith('sops_')), ...flatten(metadata).map(toLine), ''].join('\n'),
  };
}

/** A value is in triple quotes if it has several lines, and in backticks if it holds `#` or `;`. */
const INI_ENTRY = /^(?:`([^`\n]+)`|([^\s=]+)) *= *(?:"""([^"]*)"""|`(.*)`|(.*))/gm;

/** sops writes its own section last. */
function parseIniFile(text: string): EncryptedFile {
  const [data = '', section = ''] = text.split('[sops]');
  const entries = [...section.replaceAll('\r\n', '\n').matchAll(INI_ENTRY)].map(
    ([, quotedKey, key, lines, quoted, bare]): FlatEntry => [
      quotedKey ?? key ?? '',
      lines ?? quoted ?? bare?.trim() ?? '',
    ],
  );
  const toLine = ([key, value]: FlatEntry) => `${key} = """${value}"""`;
  return {
    metadata: unflatten(entries),
    withMetadata: (metadata) => [`${data}[sops]`, ...flatten(metadata).map(toLine), ''].join('\n'),
  };
}

interface SopsFormatRules {
  /** Text that every encrypted file of this format holds. */
  marker: RegExp;
  parse(text: string): EncryptedFile;
}

export const sopsFormats = {
  json: { marker: /"mac": ?"ENC\[/, parse: parseJsonFile },
  binary: { marker: /"mac": ?"ENC\[/, parse: parseJsonFile },
  dotenv: { marker: /^sops_mac=ENC\[/m, parse: parseDotenvFile },
  yaml: { marker: /\bmac: ['"]?ENC\[/, parse: parseYamlFile },
  ini: { marker: /^mac *= *ENC\[/m, parse: parseIniFile },
} satisfies Record<SopsFormat, SopsFormatRules>;

/** The format of encrypted text, if it is encrypted. */
export function encryptedFormatOf(text: string): SopsFormat | undefined {
  return (['json', 'dotenv', 'yaml', 'ini'] as const).find((format) => sopsFormats[format].marker.test(text));
}
