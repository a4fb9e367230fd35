/** Splits a large index into small parts, because parsing it whole would block the event loop for seconds. */
import { createYielder } from '../../../../base/concurrency.ts';
import { endOfString } from '../../../../base/json-size.ts';

/** Some of one chart's versions, as a YAML or JSON list. */
export interface IndexPart {
  chart: string;
  text: string;
}

const PART_LENGTH = 32 * 1024;
const NEWLINE = 0x0a;
const CHART_KEY = /^ +(["']?)([^\s"'#]+)\1:\s*(?:\[\]|null)?\s*$/;
const WANTED_FIELD = /^["']?(?:version|urls|digest|created)["']?:/;

/** The index is laid out in a way that can only be read whole. */
export class UnusualLayout extends Error {}

/** For block YAML, as every tool writes it. Of each version it keeps only the fields that we use. */
export async function* yamlParts(index: Buffer): AsyncGenerator<IndexPart> {
  const pace = createYielder();
  const splitter = new YamlIndexSplitter();
  let inEntries = false;
  let found = false;
  for (let start = 0, lines = 0; start < index.length; lines++) {
    const newline = index.indexOf(NEWLINE, start);
    const end = newline < 0 ? index.length : newline;
    const line = index.toString('utf8', start, end);
    start = end + 1;
    if (lines % 256 === 0) await pace();
    if (/^[^\s#]/.test(line)) {
      inEntries = /^\uFEFF?entries:\s*$/.test(line);
      found ||= inEntries;
    } else if (inEntries) {
      const part = splitter.add(line);
      if (part) yield part;
    }
  }
  if (!found) throw new UnusualLayout();
  const last = splitter.flush();
  if (last) yield last;
}

class YamlIndexSplitter {
  #chart = '';
  #text = '';
  #chartIndent = -1;
  #itemIndent = -1;
  #keeping = false;

  /** Returns a part when this line completes one. */
  add(line: string): IndexPart | undefined {
    const indent = line.search(/\S/);
    if (indent < 0 || line[indent] === '#') return undefined;
    if (this.#chartIndent < 0) this.#chartIndent = indent;
    const isItem = line.startsWith('- ', indent);
    if (indent <= this.#chartIndent && !isItem) return this.#startChart(line);
    if (this.#itemIndent < 0) this.#itemIndent = indent;
    if (indent === this.#itemIndent) return this.#startItem(line, indent);
    if (indent < this.#itemIndent + 2) throw new UnusualLayout();
    if (indent === this.#itemIndent + 2 && !isItem) this.#keeping = WANTED_FIELD.test(line.slice(indent));
    if (this.#keeping) this.#text += `${line.slice(this.#itemIndent)}\n`;
    return undefined;
  }

  flush(): IndexPart | undefined {
    const text = this.#text;
    this.#text = '';
    return text ? { chart: this.#chart, text } : undefined;
  }

  #startChart(line: string): IndexPart | undefined {
    const [, , chart] = CHART_KEY.exec(line) ?? [];
    if (!chart) throw new UnusualLayout();
    const part = this.flush();
    this.#chart = chart;
    this.#itemIndent = -1;
    return part;
  }

  #startItem(line: string, indent: number): IndexPart | undefined {
    if (!/^- ["']?\w/.test(line.slice(indent))) throw new UnusualLayout();
    const part = this.#text.length > PART_LENGTH ? this.flush() : undefined;
    const field = line.slice(indent + 2);
    this.#keeping = WANTED_FIELD.test(field);
    this.#text += this.#keeping ? `- ${field}\n` : '-\n';
    return part;
  }
}

const [QUOTE, OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = Buffer.from('"{}[]');
/** The document, its entries, one chart's list, and then a version. */
const VERSION_DEPTH = 4;

export async function* jsonParts(index: Buffer): AsyncGenerator<IndexPart> {
  const pace = createYielder();
  /** The last string at each depth, which is the key of whatever opens next. */
  const keys: string[] = [];
  let [depth, versionStart, found] = [0, 0, false];
  for (let at = 0, steps = 0; at < index.length; at++, steps++) {
    if (steps % 65_536 === 0) await pace();
    const byte = index[at];
    if (byte === QUOTE) {
      const end = endOfString(index, at);
      if (depth < VERSION_DEPTH - 1) keys[depth] = index.toString('utf8', at + 1, end);
      at = end;
    } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
      found ||= keys[1] === 'entries';
      if (++depth === VERSION_DEPTH) versionStart = at;
    } else if (
      (byte === CLOSE_MAP || byte === CLOSE_LIST) &&
      depth-- === VERSION_DEPTH &&
      keys[1] === 'entries'
    ) {
      await pace();
      yield { chart: keys[2] ?? '', text: `[${index.toString('utf8', versionStart, at + 1)}]` };
    }
  }
  if (depth !== 0 || !found) throw new UnusualLayout();
}
