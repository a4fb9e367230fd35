import type { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, namesIn } from '../../../base/file-tree.ts';
import { isDnsSubdomain } from '../../../base/objects.ts';
import { confinePath } from '../../../base/paths.ts';
import { compileRegex, quoteRegex } from '../../../dialects/regex.ts';
import { joinPath } from '../memory-tree.ts';

const MAX_OUTPUTS = 5000;
const CAPTURE = /\{([A-Za-z_]\w*)\}/g;
const LABEL_PART = /^[a-z\d](?:[\w.-]{0,61}[a-z\d])?$/i;

type GeneratorSpec = ArtifactGenerator['spec'];
type Captures = ReadonlyMap<string, string>;

/** The files of each source, by its alias. */
export type SourceTrees = ReadonlyMap<string, { tree: FileTree }>;

/** One ExternalArtifact to make. */
export type GeneratorOutput = GeneratorSpec['artifacts'][number] & { labels?: Record<string, string> };

function invalid(message: string, fix: string): Failure {
  return new Failure('BuildFailed', message, { fix, terminal: true });
}

/** Splits `@alias/path` or `@alias`, and finds that source. */
export function resolveSourceAlias<Source>(reference: string, sources: ReadonlyMap<string, Source>) {
  const [, alias = '', path = ''] = /^@([^/]*)\/?(.*)$/s.exec(reference) ?? [];
  const source = sources.get(alias);
  if (source) return { source, path };
  throw invalid(
    `${reference} names no alias of spec.sources`,
    `Use one of ${[...sources.keys()].join(', ')}`,
  );
}

export function requireDistinct(names: readonly string[], what: string): void {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined)
    throw invalid(`the ${what} "${repeated}" appears twice`, `Make each ${what} distinct`);
}

/** spec.artifacts, once for each folder that spec.pathPattern matches if there is one. */
export function outputsOf(spec: GeneratorSpec, sources: SourceTrees): GeneratorOutput[] {
  const outputs = spec.pathPattern ? expand(spec.artifacts, spec.pathPattern, sources) : spec.artifacts;
  const names = outputs.map(({ name }) => name);
  requireDistinct(names, 'artifact name');
  const misnamed = names.find((name) => !isDnsSubdomain(name));
  if (misnamed === undefined) return outputs;
  throw invalid(
    `${JSON.stringify(misnamed)} cannot name an ExternalArtifact`,
    'Use only a-z, 0-9, "-" and "."',
  );
}

function expand(templates: GeneratorSpec['artifacts'], pattern: string, sources: SourceTrees) {
  const { source, path } = resolveSourceAlias(pattern, sources);
  const variables = capturesIn(path);
  requireDistinct(variables, 'capture');
  const matches = matchingFolders(source.tree, confinePath(path));
  if (matches.length * templates.length > MAX_OUTPUTS) {
    throw invalid(
      `spec.pathPattern gives more than ${MAX_OUTPUTS} artifacts`,
      'Split it over several generators',
    );
  }
  return matches.flatMap((values) => {
    const captures = new Map(variables.map((name, index) => [name, values[index] ?? '']));
    return templates.map((template) => rendered(template, captures));
  });
}

function capturesIn(template: string): string[] {
  if (/[{}]/.test(template.replace(CAPTURE, ''))) {
    throw invalid(
      `${JSON.stringify(template)} has a malformed capture`,
      'Write a name in braces, such as {app}',
    );
  }
  return Array.from(template.matchAll(CAPTURE), ([, name = '']) => name);
}

/** The captured values of each matching folder. Only path segments with a capture need a listing. */
function matchingFolders(tree: FileTree, pattern: string): string[][] {
  let found = [{ path: '', values: [] as string[] }];
  for (const part of pattern.split('/')) {
    const literals = part.split(/\{\w+\}/);
    const regex = compileRegex(`^${literals.map(quoteRegex).join('(.+)')}$`);
    found = found.flatMap(({ path, values }) => {
      const names = literals.length === 1 ? [part] : namesIn(tree, path);
      return names.flatMap((name) => {
        const match = regex.find(name);
        if (!match) return [];
        const captured = literals.slice(1).map((_, index) => match.expand(`\${${index + 1}}`));
        return { path: joinPath(path, name), values: [...values, ...captured] };
      });
    });
  }
  return found.filter(({ path }) => tree.entry(path)?.type === 'directory').map(({ values }) => values);
}

/** Names and labels take the captured values in lower case; paths take them as they are. */
function rendered(template: GeneratorOutput, captures: Captures): GeneratorOutput {
  const lowered = new Map([...captures].map(([name, value]) => [name, value.toLowerCase()]));
  for (const [name, value] of lowered) {
    if (LABEL_PART.test(name) && LABEL_PART.test(value)) continue;
    throw invalid(
      `{${name}} captured ${JSON.stringify(value)}, which cannot be a label`,
      'Rename the folder or the capture, or narrow spec.pathPattern',
    );
  }
  return {
    ...template,
    name: fill(template.name, lowered),
    labels: Object.fromEntries(lowered),
    copy: template.copy.map((copy) => ({
      ...copy,
      from: fill(copy.from, captures),
      to: fill(copy.to, captures),
    })),
  };
}

function fill(template: string, captures: Captures): string {
  const unknown = capturesIn(template).find((name) => !captures.has(name));
  if (unknown) throw invalid(`{${unknown}} is not captured by spec.pathPattern`, 'Use the same name in both');
  return template.replace(CAPTURE, (_, name: string) => captures.get(name) ?? '');
}
