import { readFile } from 'node:fs/promises';
import type { Kind } from '../../../api/define-kind.ts';
import { formatGates, parseGates } from '../../../api/flux-flags/gates.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization, sourceOf } from '../../../api/kustomization.ts';
import { asFailure, describeError, Failure, unlessInvalid, usageError } from '../../../base/failure.ts';
import { textAt } from '../../../base/json.ts';
import {
  formatRef,
  groupOf,
  inNamespace,
  type KubeObject,
  type ObjectRef,
  refOf,
  refTo,
} from '../../../base/objects.ts';
import { clampPath } from '../../../base/paths.ts';
import { shortList } from '../../../base/text.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { type ObjectLookup, unlessUnreadable } from '../../local-reader.ts';
import { ownerOf } from '../../references.ts';
import { type DeclaredCluster, sourceIdOf } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { SourceFiles } from '../walk/source-files.ts';
import { walkCheckout } from '../walk/walk.ts';
import { checkoutAsSource, onlineWalker } from './kustomization.ts';
import type { Workspace } from './workspace.ts';

/** A Kustomization or HelmRelease as it is to be built. */
export interface OwnerDefinition {
  object: KubeObject;
  /** Objects declared together with `object`. They override the cluster's objects of the same name. */
  siblings: readonly KubeObject[];
  /** Its source's files, where those are generated from the checkout. */
  files?: SourceFiles | undefined;
}

export interface OwnerQuery {
  kind: Kind;
  name: string;
  namespace: string;
  /** The user named no namespace, so any namespace matches. */
  anyNamespace: boolean;
  entryPoint?: string | undefined;
}

export async function definitionInFile(file: string, query: OwnerQuery): Promise<OwnerDefinition> {
  const siblings = await readFile(file)
    .then((bytes) => parseManifest(decodeText(bytes)))
    .catch((error: unknown) => Promise.reject(asFailure(error, 'InvalidUsage').wrap(`cannot read ${file}`)));
  const found = siblings.find((object) => matchesQuery(object, query));
  if (!found) throw notDeclaredFailure(query, file, 'Check the name, and -n');
  const object = inNamespace(found, query.namespace);
  return { object, siblings: siblings.map((other) => inNamespace(other, object.metadata.namespace)) };
}

/** The checkout's version of a live object, if its owner builds this checkout. Otherwise the live object. */
export async function definitionOfLive(live: KubeObject, workspace: Workspace): Promise<OwnerDefinition> {
  const { reader, notes } = workspace;
  const unchanged = { object: live, siblings: [] };
  const ownerId = ownerOf(live);
  if (ownerId?.kind !== Kustomization.kind) return unchanged;
  const owner = tryParse(
    Kustomization,
    await reader.lookup(refTo(Kustomization, ownerId)).catch(unlessUnreadable),
  );
  const own = tryParse(Kustomization, live);
  if (!owner || (own && sourceOf(own) !== sourceOf(owner))) return unchanged;
  try {
    if (!(await workspace.checkout()).tree.entry(clampPath(owner.spec.path ?? ''))) return unchanged;
    const files = await checkoutAsSource(owner, { ...workspace, notes: new Set() });
    const { outcome } = await onlineWalker(reader).build(owner, files, reader);
    if (outcome instanceof Failure) throw outcome;
    const { objects } = outcome;
    const object = objects.find((built) => matchesRef(built, refOf(live)));
    if (object) return { object, siblings: objects };
    notes.add(`${formatRef(ownerId)}, built from this checkout, doesn't declare ${formatRef(refOf(live))}`);
  } catch (error) {
    if (!(error instanceof Failure) || reader.signal.aborted) throw error;
    notes.add(
      `its owner ${formatRef(ownerId)} doesn't build from this checkout: ${describeError(error, reader.secrets)}`,
    );
  }
  return unchanged;
}

/** Finds an object that is not in a cluster by building the checkout's entry points, as `check` does. */
export async function definitionInCheckout(
  query: OwnerQuery,
  workspace: Workspace,
): Promise<OwnerDefinition> {
  const checkout = await workspace.checkout();
  const paths = query.entryPoint === undefined ? undefined : [query.entryPoint];
  const { gates, signal } = workspace.reader;
  // Only the gates that differ from the defaults, so that those which the checkout installs still count.
  const flags = { featureGates: parseGates(formatGates(gates)) };
  const walked = await walkCheckout(checkout, { paths, flags, signal });
  const all = walked.flatMap(({ cluster, sources }) =>
    cluster
      .ofType(query.kind)
      .flatMap(({ object }) => (matchesQuery(object, query) ? { cluster, sources, object } : [])),
  );
  const atPath = all.filter(
    ({ object }) => unlessInvalid(() => clampPath(textAt(object, 'spec', 'path'))) === workspace.path,
  );
  const [found, ...others] = atPath.length > 0 ? atPath : all;
  if (!found) {
    const where = `${workspace.kube ? 'the cluster or ' : ''}${checkout.root}`;
    throw notDeclaredFailure(query, where, 'Check the name and -n, or give its manifest with --file');
  }
  if (others.length > 0) {
    const places = [found, ...others].map(
      ({ cluster, object }) => `${formatRef(refOf(object))} from ${cluster.entryPoint.path || '.'}`,
    );
    throw usageError(`the checkout declares ${shortList(places)}`, 'Choose with --entry-point or -n');
  }
  const object = inNamespace(found.object, query.namespace);
  if (hasUnknownValue(object.spec))
    workspace.notes.add('its spec holds a variable or encrypted text that only the cluster can fill in');
  const own = tryParse(Kustomization, object);
  const source = own && sourceIdOf(own);
  const files = source?.kind === 'ExternalArtifact' ? await found.sources.filesOf(source) : undefined;
  const siblings = found.cluster.declared.map((declared) => inNamespace(declared.object, query.namespace));
  return { object, siblings, files };
}

/** Prefers what the walk has built, then the siblings, except for encrypted objects, which can't be read here. */
export function lookupDeclared(
  cluster: DeclaredCluster,
  { siblings }: OwnerDefinition,
  fallback: ObjectLookup,
): ObjectLookup {
  return async (ref) => {
    const built = cluster.find({ kind: ref.kind, group: groupOf(ref.apiVersion) }, ref)?.object;
    const isUsable = (object: KubeObject) => matchesRef(object, ref) && !('sops' in object);
    return built && isUsable(built) ? built : (siblings.find(isUsable) ?? fallback(ref));
  };
}

function matchesRef(object: KubeObject, ref: ObjectRef): boolean {
  return (
    formatRef(refOf(object)) === formatRef(ref) && groupOf(object.apiVersion) === groupOf(ref.apiVersion)
  );
}

function matchesQuery(object: KubeObject, { kind, name, namespace, anyNamespace }: OwnerQuery): boolean {
  const { metadata } = object;
  return (
    kindOf(object) === kind &&
    metadata.name === name &&
    (anyNamespace || (metadata.namespace || namespace) === namespace)
  );
}

function notDeclaredFailure(
  { kind, name, namespace, anyNamespace }: OwnerQuery,
  where: string,
  fix: string,
): Failure {
  const label = formatRef({ kind: kind.kind, name, namespace: anyNamespace ? undefined : namespace });
  return new Failure('NotFound', `there is no ${label} in ${where}`, { fix });
}
