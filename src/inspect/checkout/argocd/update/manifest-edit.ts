/** For the write-back method `argocd`: edits the files that declare an Application, so that it gets the patch. */
import { Application, ApplicationSet } from '../../../../api/application.ts';
import { canonicalJson } from '../../../../base/digest.ts';
import { Failure, orFailure } from '../../../../base/failure.ts';
import { stringifyJson } from '../../../../base/json.ts';
import { inNamespace, type KubeObject } from '../../../../base/objects.ts';
import { shortList } from '../../../../base/text.ts';
import { parseApplication } from '../../../../engine/argocd/application.ts';
import { changeFor, describeLocation } from '../../../../engine/argocd/image-location.ts';
import { formatVersion } from '../../../../engine/images/fields/image-field.ts';
import { type SourceFiles, withFiles } from '../../../../engine/render/argocd/source-files.ts';
import { jsonNodeAt, jsonReaderOf, withValue } from '../../../../engine/yaml-edit/json-path.ts';
import { type Assignment, getValue, setValue } from '../../../../engine/yaml-edit/set-value.ts';
import { bytesOf, readYamlFile, scalarText, type YamlFile } from '../../../../engine/yaml-edit/yaml-file.ts';
import type { Checkout } from '../../walk/checkout.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import { type ArgoObject, asStored, isOfType, isRelevant, type Origin } from '../argo-object.ts';
import { declarationsOf } from '../declarations.ts';
import { deployedImages } from '../deployed-images.ts';
import type { Placed } from '../place.ts';

/** Each try builds whatever reads the file. */
const MAX_TRIES = 50;

export interface SpecWrite {
  declared: ArgoObject;
  placed: Placed;
}

export interface ManifestContext {
  argo: ArgoCheckout;
  checkout: Checkout;
  /** The working tree with the edits so far. */
  files: SourceFiles;
  /** Applications that share a template may change together, if each gets its own write. */
  writes: readonly SpecWrite[];
}

interface Candidate {
  file: string;
  assignments: Assignment[];
}

/** Undefined if an earlier edit has given the Application this version too. */
export async function editManifest(write: SpecWrite, context: ManifestContext) {
  const { declared, placed } = write;
  const { files } = context;
  const current = (await objectsOf(declared.origin, files)).find((object) => isDeclaredAs(object, declared));
  const assignments = current ? assignmentsFor(placed, current) : [];
  if (current && assignments.length === 0) return undefined;
  let others: string[] = [];
  let tries = 0;
  for await (const { file, assignments: edits } of current ? candidatesFor(write, current, context) : []) {
    if (++tries > MAX_TRIES) break;
    const bytes = await orFailure(async () => {
      let yaml = await readYamlFile(await files.tree.read(file));
      for (const assignment of edits) yaml = await setValue(yaml, assignment);
      return bytesOf(yaml);
    });
    if (bytes instanceof Failure) continue;
    const outcome = await orFailure(() =>
      judge(write, file, withFiles(files, new Map([[file, bytes]])), context),
    );
    if (outcome instanceof Failure || !outcome.arrives) continue;
    if (outcome.strays.length === 0) return { file, bytes };
    others = outcome.strays;
  }
  const why =
    others.length > 0
      ? `each edit that sets it would also change ${shortList(others)}`
      : 'no value in the files that declare the Application sets it';
  throw new Failure('UpdateFailed', `${describeLocation(placed)} was not written, because ${why}`, {
    fix: 'Write its present version once where only this Application reads it, or use the write-back method git',
  });
}

async function objectsOf(origin: Origin, files: SourceFiles): Promise<KubeObject[]> {
  return (await origin.produce(files)).map((object) => (isRelevant(object) ? asStored(object) : object));
}

function isDeclaredAs(object: KubeObject, { id }: ArgoObject): boolean {
  const { name, namespace } = object.metadata ?? {};
  return (
    isRelevant(object) &&
    isOfType(object, Application) &&
    name === id.name &&
    (namespace || id.namespace) === id.namespace
  );
}

/** From the top of the Application. */
function assignmentsFor(placed: Placed, object: KubeObject): Assignment[] {
  const { at } = placed.source;
  const change = changeFor(placed, jsonReaderOf(jsonNodeAt(object, at)), parseApplication(object));
  return (change?.assignments ?? []).map((assignment) => ({
    ...assignment,
    path: [...at, ...assignment.path],
  }));
}

/** First the field itself, in each document that declares or patches it. Then each value that a template may put there. */
async function* candidatesFor(
  { declared, placed }: SpecWrite,
  current: KubeObject,
  { checkout, files }: ManifestContext,
) {
  const assignments = assignmentsFor(placed, current);
  const built = jsonReaderOf(current);
  const open = async (file: string) => {
    const yaml = await orFailure(async () => readYamlFile(await files.tree.read(file)));
    return yaml instanceof Failure ? undefined : yaml;
  };
  for (const { file, index, prefix } of await declarationsOf(declared, checkout)) {
    const yaml = await open(file);
    const document = yaml && documentNumberOf(yaml, index);
    if (!yaml || document === undefined) continue;
    const edits = assignments.map((one) => ({ ...one, document, path: [...prefix, ...one.path] }));
    // A variable in a template must stay one.
    const isLiteral = assignments.every(
      ({ path }) => getValue(yaml, [...prefix, ...path], document) === built(path),
    );
    if (isLiteral) yield { file, assignments: edits } satisfies Candidate;
  }

  const before = formatVersion(placed.field.read(jsonReaderOf(jsonNodeAt(current, placed.source.at))));
  const successors = new Map(assignments.map(({ path, value }) => [built(path), value]));
  successors.set(before, formatVersion(placed.version));
  for (const file of declared.origin.files) {
    const leaves = (await open(file))?.leaves ?? [];
    for (const { document, path, node } of leaves) {
      const value = scalarText(node) ? successors.get(scalarText(node)) : undefined;
      if (typeof value === 'string')
        yield { file, assignments: [{ document, path, value }] } satisfies Candidate;
    }
  }
}

/** The editor counts empty documents too. */
function documentNumberOf({ documents }: YamlFile, index: number): number | undefined {
  return documents.flatMap(({ contents }, number) => (scalarText(contents) === '' ? [] : number))[index];
}

/** Builds all that reads the file again. `strays` are the objects that change in another way than they should. */
async function judge(write: SpecWrite, file: string, edited: SourceFiles, context: ManifestContext) {
  const { argo, files, writes } = context;
  const outcome = { arrives: false, strays: [] as string[] };
  const origins = new Set<Origin>(
    argo.objects.map(({ origin }) => origin).filter((one) => one.files.includes(file)),
  );
  for (const origin of origins) {
    const [before, after] = [await objectsOf(origin, files), await objectsOf(origin, edited)];
    if (before.length !== after.length) return { arrives: false, strays: [] };
    for (const [index, old] of before.entries()) {
      const fresh = after[index];
      if (!fresh || old.kind === ApplicationSet.kind || canonicalJson(old) === canonicalJson(fresh)) continue;
      const own = writes.filter(({ declared }) => declared.origin === origin && isDeclaredAs(old, declared));
      const wanted = own.map(
        ({ placed }) => assignmentsFor(placed, old).reduce<unknown>(withValue, old) as KubeObject,
      );
      const match = wanted.findIndex((object) => withoutTypes(object) === withoutTypes(fresh));
      const object = wanted[match];
      if (object && (await deploySame(object, fresh, edited, argo))) outcome.arrives ||= own[match] === write;
      else outcome.strays.push(`${old.kind}/${old.metadata?.name}`);
    }
  }
  return outcome;
}

/** A template may not force a parameter to be a string. The render shows whether that matters. */
function withoutTypes(object: KubeObject): string {
  return canonicalJson(
    JSON.parse(stringifyJson(object), (key, value) => (key === 'forceString' ? undefined : value)),
  );
}

async function deploySame(
  a: KubeObject,
  b: KubeObject,
  files: SourceFiles,
  { sources, argoNamespace }: ArgoCheckout,
) {
  const imagesOf = async (object: KubeObject) => {
    const app = parseApplication(inNamespace(object, object.metadata.namespace || argoNamespace));
    return canonicalJson((await deployedImages(app, sources, files)).images);
  };
  return (await imagesOf(a)) === (await imagesOf(b));
}
