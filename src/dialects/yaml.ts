import {
  constructFromEvents,
  DEFAULT_SCALAR_STYLE_RULES,
  dump,
  EVENT_ID,
  SCALAR_STYLE,
  type ScalarStyleRule,
  type Schema,
  YAMLException,
} from 'js-yaml';
import { createYielder } from '../base/concurrency.ts';
import { Failure } from '../base/failure.ts';
import { isRecord, parseJson, stringifyJson } from '../base/json.ts';
import { countLineBreaks } from '../base/text.ts';
import { MAX_DEPTH, readYamlEvents, type YamlEvents } from './yaml-events.ts';
import { kubernetesSchema, portableSchema } from './yaml-schema.ts';
import { MAX_MERGED_KEYS, MAX_PARSE_COST, NODE_SIZE, yamlParseCost } from './yaml-size.ts';

/** What aliases may add to a text, with each value counted as its length plus `NODE_SIZE`. */
const MAX_ALIAS_GROWTH = 8 * 2 ** 20;
const MAX_BATCH_PARSE_COST = 128 * 2 ** 20;
/** A long file is split at the first document start after this many characters. */
const PART_LENGTH = 256 * 1024;
/** Not after a directive, which belongs to the document that follows. */
const DOCUMENT_START = /\n---(?=\s)(?<!\n%.*\r?\n---)/g;

/** Gives the error's line, counted from 1, but never the text, which may be a secret. */
export class YamlFailure extends Failure {
  readonly problem: string;
  readonly line: number | undefined;

  constructor(problem: string, fileName?: string, line?: number, fix = 'Correct the YAML') {
    const beforeLine = fileName ? `${fileName}:` : 'line ';
    const where = line === undefined ? fileName : beforeLine + line;
    super('InvalidYaml', `${where ? `${where}: ` : ''}invalid YAML: ${problem}`, { fix });
    this.problem = problem;
    this.line = line;
  }
}

/** The text may be valid, but exceeds a limit. */
export class YamlTooLarge extends YamlFailure {}

/** A file's text without its byte order mark, whether it was saved as UTF-8 or UTF-16. */
export function decodeText(bytes: Uint8Array, fileName?: string): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new YamlFailure('the text is neither UTF-8 nor UTF-16', fileName, undefined, 'Save it as UTF-8');
  }
}

/** Each document as Kubernetes reads it, leaving out the empty ones. No two values share an object. */
export function parseYamlDocuments(input: string | Uint8Array, fileName?: string): unknown[] {
  return new YamlBatchParser().documents(textOf(input, fileName), fileName);
}

/** The only document, or null if there is none. */
export function parseYaml(input: string | Uint8Array, fileName?: string): unknown {
  return new YamlBatchParser().document(textOf(input, fileName), fileName);
}

/** Like `parseYamlDocuments`, but yields to the event loop between parts. For large manifest bundles. */
export async function* readYamlDocuments(input: string | Uint8Array): AsyncGenerator<unknown> {
  const text = textOf(input);
  const parser = new YamlBatchParser();
  const yieldIfDue = createYielder();
  for (let start = 0, line = 1; start < text.length; ) {
    DOCUMENT_START.lastIndex = start + PART_LENGTH;
    const part = text.slice(start, (DOCUMENT_START.exec(text)?.index ?? text.length) + 1);
    yield* parser.documents(part, undefined, line);
    start += part.length;
    line += countLineBreaks(part);
    await yieldIfDue();
  }
}

function textOf(input: string | Uint8Array, fileName?: string): string {
  return typeof input === 'string' ? input : decodeText(input, fileName);
}

interface YamlDialect {
  schema: Schema;
  readEvents(text: string): YamlEvents;
}

/** Parses related texts under shared limits on their total size and on alias expansion. */
export class YamlBatchParser {
  #totalCost = 0;
  #aliasBudget = MAX_ALIAS_GROWTH;
  readonly #dialect: YamlDialect;

  constructor(dialect: YamlDialect = { schema: kubernetesSchema, readEvents: readYamlEvents }) {
    this.#dialect = dialect;
  }

  documents(text: string, fileName?: string, firstLine = 1): unknown[] {
    this.#checkCost(text, fileName);
    if (!/[\u0085\u2028\u2029]/.test(text)) return this.#read(text, fileName, firstLine);
    // Go treats these three as line breaks, and indents after them. The last two stay in the value.
    const mark = crypto.randomUUID();
    const broken = text.replaceAll('\u0085', '\n').replace(/[\u2028\u2029](?=[^\S\n])/g, `$&${mark}\n`);
    const added = new RegExp(String.raw`${mark}(?:\\n| )?`, 'g');
    const documents = this.#read(broken, fileName, firstLine);
    return documents.map((document) => parseJson(stringifyJson(document).replace(added, '')));
  }

  #read(text: string, fileName: string | undefined, firstLine: number): unknown[] {
    try {
      const { source, events } = this.#dialect.readEvents(text);
      const documents = constructFromEvents(events, {
        source,
        schema: this.#dialect.schema,
        json: true,
        maxTotalMergeKeys: MAX_MERGED_KEYS,
      }).filter((document) => document !== null && document !== undefined);
      if (!events.some((event) => event.type === EVENT_ID.ALIAS)) return documents;
      return this.#expandAliases(documents, source.length + events.length * NODE_SIZE, fileName);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const line = error.mark && error.mark.line + firstLine;
      throw new YamlFailure(withoutContent(error.reason), fileName, line, likelyFix(text));
    }
  }

  document(text: string, fileName?: string): unknown {
    const [document = null, ...others] = this.documents(text, fileName);
    if (others.length === 0) return document;
    throw new YamlFailure('there is more than one document', fileName, undefined, 'Keep only one');
  }

  #checkCost(text: string, fileName: string | undefined): void {
    const cost = yamlParseCost(text);
    this.#totalCost += cost;
    if (cost <= MAX_PARSE_COST && this.#totalCost <= MAX_BATCH_PARSE_COST) return;
    const [what, limit] =
      cost > MAX_PARSE_COST ? ['it holds', MAX_PARSE_COST] : ['all documents hold', MAX_BATCH_PARSE_COST];
    const problem = `${what} more than ${limit / 2 ** 20} MiB, or ${limit / NODE_SIZE} lines and values`;
    throw new YamlTooLarge(problem, fileName, undefined, 'Split it into smaller parts');
  }

  /** Copies aliased values, so that changing one doesn't change the others, and rejects alias bombs. */
  #expandAliases(documents: unknown[], writtenSize: number, fileName: string | undefined): unknown[] {
    let remaining = writtenSize + this.#aliasBudget;
    const refuse = (problem: string) => new YamlTooLarge(problem, fileName, undefined, 'Use fewer aliases');
    const copy = (value: unknown, depth: number): unknown => {
      remaining -= NODE_SIZE + (typeof value === 'string' ? value.length : 0);
      if (remaining < 0) throw refuse(`aliases expand to more than ${MAX_ALIAS_GROWTH / 2 ** 20} MiB`);
      if (depth > MAX_DEPTH) throw refuse(`aliases nest deeper than ${MAX_DEPTH} levels`);
      if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
      if (!isRecord(value)) return value;
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [copy(key, depth), copy(item, depth + 1)]),
      );
    };
    const expanded = documents.map((document) => copy(document, 0));
    this.#aliasBudget = Math.min(this.#aliasBudget, remaining);
    return expanded;
  }
}

/** One document, which reads back the same in YAML 1.1, YAML 1.2 and Kubernetes. */
export function stringifyYaml(value: unknown, { sortKeys = false, quoteLines = false } = {}): string {
  const defaultRules = Object.values(DEFAULT_SCALAR_STYLE_RULES);
  const scalarStyleRules = quoteLines ? [quoteLineBreaks, ...defaultRules] : defaultRules;
  return dump(value, {
    schema: portableSchema,
    noRefs: true,
    lineWidth: -1,
    seqNoIndent: true,
    sortKeys,
    scalarStyleRules,
  });
}

const quoteLineBreaks: ScalarStyleRule = (layout) => {
  if (/[\n\u0085\u2028\u2029]/.test(layout.node.value)) layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
};

/** Text that was pasted from a web page fails with errors that don't point at the cause. */
function likelyFix(text: string): string | undefined {
  if (/^\uFEFF?```/m.test(text)) return 'Remove the Markdown fence';
  const hasOddSpace = /(?:^[ -]*|:)\u00A0/m.test(text);
  return hasOddSpace ? 'Replace each non-breaking space (U+00A0) with a plain one' : undefined;
}

/** js-yaml quotes the names of aliases and tags, and a password that starts with `*` or `!` is read as one. */
function withoutContent(reason: string): string {
  if (reason.includes('maxDepth')) return `it nests deeper than ${MAX_DEPTH} levels`;
  if (reason.includes('maxTotalMergeKeys')) return `it merges more than ${MAX_MERGED_KEYS} keys with <<`;
  if (reason.includes('merge sequence size')) return 'one << merges more than 100 maps';
  if (reason.startsWith('unidentified alias')) return 'a value starts with * but names no anchor';
  if (reason.startsWith('cannot resolve')) return 'a value does not fit its tag';
  return reason.replace(/ ?(?:"|!<|: ).*/s, '');
}
