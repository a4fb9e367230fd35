/** A values file as Flux reads it. It does so with go-yaml 2, which has rules of its own for keys. */
import {
  CHOMPING_MODE,
  EVENT_ID,
  type Event,
  NOT_RESOLVED,
  SCALAR_STYLE,
  type ScalarEvent,
  type ScalarStyle,
  type Schema,
} from 'js-yaml';
import { isRecord } from '../base/json.ts';
import { countLineBreaks } from '../base/text.ts';
import { formatGoFloat, shortestFloat32 } from './numbers.ts';
import { decodeText, YamlBatchParser, YamlFailure } from './yaml.ts';
import { readYamlEvents, type YamlEvents } from './yaml-events.ts';
import { kubernetesSchema, mapping, NUMBER_STARTS, readFloat, scalarTag, sequence } from './yaml-schema.ts';
import { MAX_MERGED_KEYS } from './yaml-size.ts';

const LINE = /([^\n\r\u0085\u2028\u2029]*)(?:\r\n|.|$)/gs;
const CONTROL_CHARACTER = /[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/;

/** For files that are held together, and so share the limits on size and aliases. */
export function valuesParser(): YamlBatchParser {
  return new YamlBatchParser({ schema: valuesSchema(), readEvents });
}

/** The first document, or null if it is empty. The others need not be valid. */
export function parseFirstDocument(bytes: Uint8Array, fileName: string, parser = valuesParser()): unknown {
  const text = decodeText(bytes, fileName);
  const first = text.slice(0, firstDocumentEnd(text, fileName));
  const control = first.search(CONTROL_CHARACTER);
  if (control >= 0) {
    const line = countLineBreaks(first.slice(0, control)) + 1;
    throw new YamlFailure(
      'it has a control character',
      fileName,
      line,
      'Write it as an escape in double quotes',
    );
  }
  return asValue(parser.document(first, fileName));
}

function readEvents(text: string): YamlEvents {
  const read = readYamlEvents(text);
  return withExactEnd(/[\u2028\u2029]/.test(text) ? readYamlEvents(withQuotesFolded(read)) : read);
}

/** To Go, U+2028 and U+2029 end a line. Within quotes, the spaces around them go, and so does a newline before them. */
function withQuotesFolded({ source, events }: YamlEvents): string {
  const fold = (blanks: string) => {
    if (!/[\u2028\u2029]/.test(blanks)) return blanks;
    const breaks = blanks.replace(/\r\n?/g, '\n').replace(/[ \t]/g, '');
    // js-yaml drops the first newline of each run.
    return breaks.replace(/^\n/, '').replace(/\n+/g, '\n$& ');
  };
  let [folded, copied] = ['', 0];
  for (const event of events) {
    if (!hasStyle(event, SCALAR_STYLE.SINGLE_QUOTED, SCALAR_STYLE.DOUBLE_QUOTED)) continue;
    const quoted = source.slice(event.valueStart, event.valueEnd);
    folded += source.slice(copied, event.valueStart) + quoted.replace(/[ \t\r\n\u2028\u2029]+/g, fold);
    copied = event.valueEnd;
  }
  return folded + source.slice(copied);
}

function hasStyle(event: Event | undefined, ...styles: ScalarStyle[]): event is ScalarEvent {
  return event?.type === EVENT_ID.SCALAR && styles.includes(event.style);
}

/** A block scalar at the end of a text with no final newline has none either. js-yaml would add one. */
function withExactEnd({ source, events }: YamlEvents): YamlEvents {
  const last = events.findLast((event) => event.type === EVENT_ID.SCALAR);
  if (
    hasStyle(last, SCALAR_STYLE.LITERAL_BLOCK, SCALAR_STYLE.FOLDED_BLOCK) &&
    last.valueEnd === source.length
  ) {
    const lineStart = Math.max(source.lastIndexOf('\n') + 1, source.lastIndexOf('\r') + 1, last.valueStart);
    if (last.indent >= 0 && source.length - lineStart > last.indent) last.chomping = CHOMPING_MODE.STRIP;
    else last.valueEnd = lineStart;
  }
  return { source, events };
}

function firstDocumentEnd(text: string, fileName: string): number {
  let hasStarted = false;
  for (const { 1: line = '', index } of text.matchAll(LINE)) {
    if (hasStarted && /^(?:---|\.\.\.)(?:[ \t]|$)/.test(line)) return index;
    if (/^\.\.\.(?:[ \t]|$)/.test(line))
      throw new YamlFailure('a document ends before any has started', fileName);
    hasStarted ||= !/^(?:%|[ \t]*(?:#|$))/.test(line);
  }
  return text.length;
}

/** A scalar that means one thing as a key, and another as a value. */
class Ambiguous {
  readonly asKey: string | typeof MERGE;
  readonly asValue: string | number;

  constructor(asKey: Ambiguous['asKey'], asValue: Ambiguous['asValue']) {
    this.asKey = asKey;
    this.asValue = asValue;
  }
}

const MERGE = Symbol('<<');

const asValue = (value: unknown) => (value instanceof Ambiguous ? value.asValue : value);

function floatKey(value: number): string {
  const single = shortestFloat32(value);
  if (Number.isFinite(single)) return formatGoFloat(single);
  return Number.isNaN(single) ? '.nan' : String(single).replace('Infinity', '.inf');
}

const float = scalarTag(
  'float',
  (source) => {
    const value = readFloat(source);
    return value === NOT_RESOLVED ? value : new Ambiguous(floatKey(value), value);
  },
  NUMBER_STARTS,
);

/** Under another name than YAML's, or js-yaml would do the merge. */
const mergeKey = scalarTag(
  'go-merge',
  (source) => (source === '<<' ? new Ambiguous(MERGE, source) : NOT_RESOLVED),
  ['<'],
);

/** A new one for each text, since it counts the merged keys. */
function valuesSchema(): Schema {
  let mergedKeys = 0;
  // Against YAML's rules, a merge also replaces the keys that are written above it.
  const merge = (map: Record<string, unknown>, sources: unknown[]) => {
    for (const source of sources.reverse()) {
      if (!isRecord(source) || source instanceof Ambiguous)
        return 'the value of << is not a map or a list of maps';
      const entries = Object.entries(source);
      mergedKeys += entries.length + 1;
      if (mergedKeys > MAX_MERGED_KEYS) return `it merges more than ${MAX_MERGED_KEYS} keys with <<`;
      for (const [key, value] of entries) mapping.addPair(map, key, value);
    }
    return '';
  };
  const map: typeof mapping = {
    ...mapping,
    addPair(into, written, value) {
      const key = written instanceof Ambiguous ? written.asKey : written;
      if (key === MERGE) return merge(into, [value].flat());
      if (typeof key === 'bigint' && key >= 2n ** 63n) return 'a key is a number of more than 63 bits';
      return mapping.addPair(into, key, asValue(value));
    },
  };
  const list: typeof sequence = {
    ...sequence,
    addItem: (into, item, index) => sequence.addItem(into, asValue(item), index),
  };
  const anyTag = [map, list].map((tag) => ({ ...tag, tagName: '', matchByTagPrefix: true }));
  return kubernetesSchema.withTags(
    map,
    list,
    ...anyTag,
    float,
    scalarTag('merge', (source) => source),
    mergeKey,
  );
}
