import {
  Composer,
  CST,
  type Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Range,
  Scalar,
  visit,
} from 'yaml';
import { createYielder } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { MAX_PARSE_COST, yamlParseCost } from '../../dialects/yaml-size.ts';
import { type Encoding, encodingOf } from './encoding.ts';
import { repairYaml } from './repair-yaml.ts';

/** The weight of one node. This parser uses far more memory per node than the one that builds use. */
const NODE_SIZE = 64;
const MAX_DEPTH = 200;

/** Keys and list positions, from the top of a document. */
export type YamlPath = ReadonlyArray<string | number>;

/** A key, a position in a list, or the list entry whose field `key` holds `value`. */
export type PathStep = string | number | { key: string; value: string };

/** How much of a path exists in a document. */
export interface PathMatch {
  /** The deepest existing node on the path. */
  node: ParsedNode;
  /** The path to that node. */
  found: YamlPath;
  missing: readonly PathStep[];
}

/** A value with nothing inside it: a scalar, an alias or an empty collection. */
export interface Leaf {
  /** Counted from 0. */
  document: number;
  path: YamlPath;
  node: ParsedNode;
  inFlow: boolean;
}

export interface Comment {
  offset: number;
  text: string;
}

/** A file parsed for editing. Every scalar is kept as a string, so `1.10` is not `1.1`. */
export interface YamlFile {
  text: string;
  encoding: Encoding;
  documents: readonly Document.Parsed[];
  /** In the order of the text, as are `comments`. */
  leaves: readonly Leaf[];
  comments: readonly Comment[];
  /** Counted from 1. */
  lineAt(offset: number): number;
}

export function readYamlFile(bytes: Buffer): Promise<YamlFile> {
  const encoding = encodingOf(bytes);
  return parseForEditing(encoding.decode(bytes), encoding);
}

export function bytesOf(file: YamlFile): Buffer {
  return file.encoding.encode(file.text);
}

export async function parseForEditing(text: string, encoding: Encoding): Promise<YamlFile> {
  if (yamlParseCost(text, NODE_SIZE) > MAX_PARSE_COST)
    throw invalidYaml(
      `is larger than ${MAX_PARSE_COST / 2 ** 20} MiB, or ${MAX_PARSE_COST / NODE_SIZE} lines and values`,
      'Split the file',
    );
  // A lone CR ends a line for Kubernetes but not for this parser. The swap moves no offset.
  const source = text.replace(/\r(?!\n)/g, '\n');
  const strict = await compose(source);
  const { documents, comments, lines, error } = (strict.error && (await composeRepaired(source))) ?? strict;
  const lineAt = (offset: number) => lines.linePos(offset).line;
  if (error) {
    // The parser's own message may quote the file, and the file may hold secrets.
    const what = error.code.toLowerCase().replaceAll('_', ' ');
    throw invalidYaml(
      `is not valid YAML (line ${lineAt(error.pos[0])}: ${what})`,
      'Correct it; in a chart, keep the value in values.yaml and not in a template',
    );
  }
  const leaves = documents.flatMap(({ contents }, document) =>
    contents ? [...leavesOf({ document, path: [], node: contents, inFlow: false })] : [],
  );
  return { text, encoding, documents, leaves, comments, lineAt };
}

/** Feeds the parser a token at a time, to see every comment and to share the event loop. */
async function compose(text: string) {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, strict: false });
  const documents: Document.Parsed[] = [];
  const comments: Comment[] = [];
  const take = (tokens: Iterable<CST.Token>) => {
    for (const token of tokens) documents.push(...composer.next(token));
  };
  const pace = createYielder();
  let previous = '';
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme.startsWith('#') && previous !== CST.SCALAR) {
      comments.push({ offset: parser.offset, text: lexeme.trimEnd() });
    }
    take(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) throw invalidYaml(`nests over ${MAX_DEPTH} levels`, 'Flatten it');
    previous = lexeme;
    const turn = pace();
    if (turn) await turn;
  }
  take(parser.end());
  documents.push(...composer.end(true, text.length));
  for (const document of documents) document.contents ??= emptyScalarAt(text.length);
  const [error] = documents.flatMap((document) => document.errors);
  return { documents, comments, lines, error };
}

/** Parses YAML that only Kubernetes accepts, by repairing it and mapping the positions back to `text`. */
async function composeRepaired(text: string) {
  const standard = repairYaml(text);
  const parsed = standard && (await compose(standard.text));
  if (!parsed || parsed.error) return undefined;
  const { originalOffset: originOf } = standard;
  for (const document of parsed.documents) {
    visit(document, {
      Node(_key, node) {
        const [start, valueEnd, end] = node.range ?? [0, 0, 0];
        node.range = [originOf(start), originOf(valueEnd), originOf(end)];
      },
    });
  }
  for (const comment of parsed.comments) comment.offset = originOf(comment.offset);
  parsed.lines.lineStarts = parsed.lines.lineStarts.map(originOf);
  return parsed;
}

/** An empty scalar as the contents of a comment-only file, so that it can be set like any empty value. */
function emptyScalarAt(offset: number): Scalar.Parsed {
  const range: Range = [offset, offset, offset];
  return Object.assign(new Scalar(''), { type: Scalar.PLAIN, source: '', range, srcToken: undefined });
}

function invalidYaml(why: string, fix: string): Failure {
  return new Failure('InvalidYaml', `the file ${why}`, { fix });
}

function* leavesOf(leaf: Leaf): Generator<Leaf> {
  const { node, path } = leaf;
  const children = childrenOf(node);
  if (children.length === 0) yield leaf;
  const inFlow = isFlow(node);
  for (const [step, child] of children)
    yield* leavesOf({ ...leaf, path: [...path, step], node: child, inFlow });
}

export function isFlow(node: ParsedNode | undefined): boolean {
  return isCollection(node) && node.flow === true;
}

/** The values of a collection, each with its key or position. */
export function childrenOf(node: ParsedNode): Array<[string | number, ParsedNode]> {
  if (isSeq(node)) return [...(node.items as ParsedNode[]).entries()];
  if (!isMap(node)) return [];
  return node.items.flatMap(({ key, value }) => (value ? [[scalarText(key) ?? '?', value]] : []));
}

/** For a duplicate key the last one wins, as in Kubernetes. */
export function nodeAt(node: ParsedNode | null | undefined, path: YamlPath): ParsedNode | undefined {
  let current = node ?? undefined;
  for (const step of path) current = current && childrenOf(current).findLast(([key]) => key === step)?.[1];
  return current;
}

/** A scalar's text. Undefined for any other node. */
export function scalarText(node: unknown): string | undefined {
  return isScalar(node) ? (node.source ?? '') : undefined;
}

/** The Kubernetes object that a document holds. A field that it lacks is ''. */
export interface ObjectIdentity {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
}

export function identityOf(file: YamlFile, document: number): ObjectIdentity {
  const field = (...path: string[]) => scalarText(nodeAt(file.documents[document]?.contents, path)) ?? '';
  return {
    apiVersion: field('apiVersion'),
    kind: field('kind'),
    namespace: field('metadata', 'namespace'),
    name: field('metadata', 'name'),
  };
}

/** Where the line that holds `offset` starts. */
export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start -= 1;
  return start;
}
