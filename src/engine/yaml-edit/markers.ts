import { describeError, Failure, unlessThrows } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { decodeFileText } from './encoding.ts';
import { isBlockScalar, scalarValue, whyNotReplaceable } from './replace.ts';
import {
  type Comment,
  identityOf,
  type Leaf,
  lineStart,
  type ObjectIdentity,
  readYamlFile,
  type YamlFile,
  type YamlPath,
} from './yaml-file.ts';

const KEYWORD = '$imagepolicy';
const EXAMPLE = '# {"$imagepolicy": "namespace:policy:tag"}';
const MARKER_START = /^#+\s*(?:\{\s*)?["']?\$imagepolicy["']?\s*:/;
/** Limits the broken markers reported for an unparsable file, which may be huge. */
const MAX_REPORTED = 10_000;
const MAX_MARKER_LENGTH = 4096;
const fields = ['tag', 'name', 'digest'] as const;

/** What a marker asks for: a policy's whole `image`, or one part of it. */
export interface Setter {
  /** As written: `namespace:policy[:field]`. */
  text: string;
  namespace: string;
  name: string;
  field: 'image' | (typeof fields)[number];
}

export interface Marker {
  setter: Setter;
  line: number;
  /** The marked value's current text. */
  value: string;
  object: ObjectIdentity;
  document: number;
  path: YamlPath;
  /** Its position in `YamlFile.leaves`. */
  leaf: number;
}

/** A comment that is meant as a marker but can't work. */
export interface BrokenMarker {
  line: number;
  /** Absent if the comment itself can't be read. */
  setter?: Setter;
  /** The cause and the fix. */
  message: string;
}

/** Plain data with no reference to the file's text, so it is cheap to cache. */
export interface MarkerScan {
  markers: Marker[];
  broken: BrokenMarker[];
}

export async function scanMarkers(bytes: Buffer): Promise<MarkerScan> {
  const text = decodeFileText(bytes);
  if (!text.includes(KEYWORD)) return { markers: [], broken: [] };
  try {
    // A slice of a string keeps the whole string alive; a clone doesn't.
    return structuredClone(markersIn(await readYamlFile(bytes)));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return structuredClone({ markers: [], broken: markersByLine(text, describeError(error)) });
  }
}

function markersIn(file: YamlFile): MarkerScan {
  const scan: MarkerScan = { markers: [], broken: [] };
  const objects = file.documents.map((_, document) => identityOf(file, document));
  for (const comment of file.comments) {
    if (!comment.text.includes(KEYWORD)) continue;
    const onOwnLine = file.text.slice(lineStart(file.text, comment.offset), comment.offset).trim() === '';
    if (!isMeantAsMarker(comment.text, onOwnLine)) continue;
    const found = resolve(file, objects, comment, onOwnLine);
    const last = scan.markers.at(-1);
    if ('message' in found) scan.broken.push(found);
    else if (last?.leaf !== found.leaf) scan.markers.push(found);
    else {
      // The marker beside a value beats the one above it, as in Flux.
      scan.markers.splice(-1, 1, found);
      scan.broken.push({
        line: last.line,
        setter: last.setter,
        message: 'the value has two markers. Remove one',
      });
    }
  }
  return scan;
}

/** Commented-out lines, commented-out markers and prose about markers are ignored. */
function isMeantAsMarker(comment: string, onOwnLine: boolean): boolean {
  if (MARKER_START.test(comment)) return true;
  return !onOwnLine && comment.includes(`"${KEYWORD}"`) && !/^#\s+#/.test(comment);
}

function resolve(
  file: YamlFile,
  objects: readonly ObjectIdentity[],
  comment: Comment,
  onOwnLine: boolean,
): Marker | BrokenMarker {
  const line = file.lineAt(comment.offset);
  const setter = parseSetter(comment.text);
  if (!setter) {
    const message = `the marker is malformed. Write it as ${EXAMPLE} and nothing else, ending in :tag, :name, :digest or the policy`;
    return { line, message };
  }
  const index = markedLeaf(file, comment, onOwnLine);
  const leaf = file.leaves[index];
  if (!leaf) return { line, setter, message: 'the marker follows no value. Put it right after the value' };
  const obstacle = whyNotReplaceable(leaf.node);
  if (obstacle) return { line, setter, message: `the marked value ${obstacle}. Mark a string instead` };
  const { document, path, node } = leaf;
  const object = objects[document] ?? identityOf(file, document);
  return { setter, line, value: scalarValue(node) ?? '', object, document, path, leaf: index };
}

function parseSetter(comment: string): Setter | undefined {
  const json = comment.replace(/^#+/, '');
  const parsed: unknown = json.length <= MAX_MARKER_LENGTH && unlessThrows(() => JSON.parse(json));
  const text = valueAt(parsed, KEYWORD);
  if (typeof text !== 'string') return undefined;
  const [namespace, name, suffix, ...rest] = text.split(':');
  const field = suffix === undefined ? 'image' : fields.find((known) => known === suffix);
  if (!namespace || !name || !field || rest.length > 0 || /[^!-~]/.test(text)) return undefined;
  return { text, namespace, name, field };
}

/** The index of the leaf just before the comment on its line, or else of the one just below it; or -1. */
function markedLeaf({ text, leaves }: YamlFile, comment: Comment, onOwnLine: boolean): number {
  const next = firstAfter(leaves, comment.offset);
  const before = leaves[next - 1]?.node;
  if (before && !onOwnLine) {
    const end = before.range[1];
    const beside = end <= comment.offset && /^[ \t]*(?:,[ \t]*)?$/.test(text.slice(end, comment.offset));
    if (isBlockScalar(before) ? comment.offset < end : beside) return next - 1;
  }
  const after = leaves[next]?.node;
  if (!after || after.range[0] === after.range[1]) return -1;
  const gap = text.slice(comment.offset + comment.text.length, after.range[0]);
  return (onOwnLine ? /^\s*(?:-\s+)?$/ : /^\s*$/).test(gap) ? next : -1;
}

function firstAfter(leaves: readonly Leaf[], offset: number): number {
  let [low, high] = [0, leaves.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((leaves[middle]?.node.range[0] ?? 0) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Finds markers line by line, for a file that can't be parsed. */
function markersByLine(text: string, message: string): BrokenMarker[] {
  const broken: BrokenMarker[] = [];
  for (let start = 0, number = 1; start < text.length && broken.length < MAX_REPORTED; number++) {
    let end = start;
    while (end < text.length && text[end] !== '\n' && text[end] !== '\r') end++;
    const comment = end > start + KEYWORD.length && markerOn(text.slice(start, end));
    if (comment) broken.push({ line: number, setter: parseSetter(comment), message });
    start = end + (text.startsWith('\r\n', end) ? 2 : 1);
  }
  return broken;
}

function markerOn(line: string): string | undefined {
  const keyword = line.indexOf(KEYWORD);
  const hash = keyword < 0 ? -1 : line.lastIndexOf('#', keyword);
  if (hash < 0 || line.trimStart().startsWith('#')) return undefined;
  return MARKER_START.test(line.slice(hash)) ? line.slice(hash) : undefined;
}
