/** The references in a JSON schema. Each key counts wherever it is, since a pointer can make a schema of any map. */
import { Failure } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';

/** Where Helm says that a chart's schema is. */
export const OWN_URL = 'file:///values.schema.json';

/** Each relative reference repeats its base, so a long one would multiply a schema's size. */
const MAX_URL_LENGTH = 2048;

const REFERENCES = new Set(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
/** Helm has these built in. */
const DIALECT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/(?:2019-09|2020-12)\/)?schema(?:#|$)/;

/** Helm takes any URN for a schema that allows everything. */
function needsNoLoading(reference: string): boolean {
  return /^(?:#|urn:|$)/.test(reference) || DIALECT.test(reference);
}

export function refersOutside(schema: unknown): boolean {
  // The list grows as it is read.
  const nodes = [schema];
  for (const node of nodes) {
    if (!isRecord(node) && !Array.isArray(node)) continue;
    for (const [key, value] of Object.entries(node)) {
      if (typeof value !== 'string') nodes.push(value);
      else if (REFERENCES.has(key) && !needsNoLoading(value)) return true;
    }
  }
  return false;
}

/**
 * A copy in which `rename` has replaced the absolute URL of every document that Helm could load. IDs are replaced too,
 * so a reference to a document that the schema bundles still finds it.
 */
export function withDocumentsRenamed(schema: unknown, url: string, rename: (url: string) => string): unknown {
  const renamed = (reference: string, base: string) => {
    if (needsNoLoading(reference)) return reference;
    const document = documentAt(reference, base);
    return (document === OWN_URL ? document : rename(document)) + (/#.*/s.exec(reference)?.[0] ?? '');
  };
  const copy = (node: unknown, outerBase: string, outerDialect: string): unknown => {
    if (Array.isArray(node)) return node.map((item) => copy(item, outerBase, outerDialect));
    if (!isRecord(node)) return node;
    const dialect = typeof node.$schema === 'string' ? withinLimit(node.$schema) : outerDialect;
    const idKey = dialect.includes('/draft-04/') ? 'id' : '$id';
    // Up to draft 7, a reference hides the keys beside it.
    const id = '$ref' in node && dialect.includes('/draft-0') ? undefined : node[idKey];
    const base = typeof id === 'string' ? documentAt(id, outerBase) : outerBase;
    const entries = Object.entries(node).map(([key, value]) => {
      if (typeof value !== 'string') return [key, copy(value, base, dialect)];
      if (key === idKey) return [key, renamed(value, outerBase)];
      return [key, REFERENCES.has(key) ? renamed(value, base) : value];
    });
    return Object.fromEntries(entries);
  };
  return copy(schema, url, '');
}

function documentAt(reference: string, base: string): string {
  const address = reference.replace(/#.*/s, '');
  if (!address) return base;
  return withinLimit(URL.canParse(address, base) ? new URL(address, base).href : address);
}

function withinLimit(url: string): string {
  if (url.length <= MAX_URL_LENGTH) return url;
  const message = `a URL in the chart's schema is longer than ${MAX_URL_LENGTH} characters`;
  throw new Failure('LimitExceeded', message, { fix: 'Shorten it' });
}
