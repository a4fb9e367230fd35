import { readFile } from 'node:fs/promises';
import type { Kind } from '../../../api/kind.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { asFailure, describe, Failure } from '../../../base/failure.ts';
import { groupOf, type KubeObject, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { clamp } from '../../../base/paths.ts';
import { some } from '../../../base/text.ts';
import { sourceOf } from '../../../controllers/kustomize/index.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import { refTo } from '../../cluster/actions.ts';
import { parsed, unlessInvalid } from '../../cluster/snapshot.ts';
import { textAt } from '../../cluster/summary.ts';
import { type Lookup, unlessUnreadable } from '../../reach.ts';
import { ownerOf } from '../../references.ts';
import type { SourceFiles } from '../walk/source-files.ts';
import { isUnknown } from '../walk/unknown.ts';
import { walkCheckout } from '../walk/walk.ts';
import { renderKustomization } from './kustomization.ts';
import type { Workspace } from './workspace.ts';

/** A Kustomization or HelmRelease as it is to be built. */
export interface Definition {
  object: KubeObject;
  /** What is declared with it, which stands in for the cluster's objects of the same name. */
  beside: readonly KubeObject[];
  /** Its source's files, where those are generated from the checkout. */
  files?: SourceFiles | undefined;
}

export interface Wanted {
  kind: Kind;
  name: string;
  namespace: string;
  /** The user named no namespace, so a file may. */
  anyNamespace: boolean;
  entryPoint?: string | undefined;
}

export async function definitionInFile(file: string, wanted: Wanted): Promise<Definition> {
  const beside = await readFile(file)
    .then((bytes) => parseManifest(decodeText(bytes)))
    .catch((error: unknown) =>
      Promise.reject(asFailure(error, 'InvalidUsage').within(`cannot read ${file}`)),
    );
  const found = beside.find((object) => isWanted(object, wanted));
  if (!found) throw undeclared(wanted, file, 'Check the name, and -n');
  const object = placed(found, wanted.namespace);
  return { object, beside: beside.map((other) => placed(other, object.metadata.namespace)) };
}

/** A live object as the checkout would have it, where the checkout is what its owner builds. */
export async function definitionOfLive(live: KubeObject, workspace: Workspace): Promise<Definition> {
  const { reach, notes } = workspace;
  const asItIs = { object: live, beside: [] };
  const party = ownerOf(live);
  if (party?.kind !== Kustomization.kind) return asItIs;
  const owner = parsed(
    Kustomization,
    await reach.lookup(refTo(Kustomization, party)).catch(unlessUnreadable),
  );
  const own = live.kind === Kustomization.kind ? parsed(Kustomization, live) : undefined;
  if (!owner || (own && sourceOf(own) !== sourceOf(owner))) return asItIs;
  try {
    if (!(await workspace.checkout()).tree.entry(clamp(owner.spec.path ?? ''))) return asItIs;
    const { objects } = await renderKustomization(owner, { ...workspace, path: undefined, notes: new Set() });
    const object = objects.find((built) => isAt(built, refOf(live)));
    if (object) return { object, beside: objects };
    notes.add(`${labelOf(party)}, built from this checkout, doesn't declare ${labelOf(refOf(live))}`);
  } catch (error) {
    if (!(error instanceof Failure) || reach.signal.aborted) throw error;
    notes.add(
      `its owner ${labelOf(party)} doesn't build from this checkout: ${describe(error, reach.secrets)}`,
    );
  }
  return asItIs;
}

/** Builds the checkout from its entry points, as `check` does, to find an object that no cluster can tell of. */
export async function definitionInCheckout(wanted: Wanted, workspace: Workspace): Promise<Definition> {
  const checkout = await workspace.checkout();
  const paths = wanted.entryPoint === undefined ? undefined : [wanted.entryPoint];
  const walked = await walkCheckout(checkout, { paths, remoteBases: true, signal: workspace.reach.signal });
  const all = walked.flatMap((walk) =>
    walk.cluster
      .named(wanted.kind)
      .flatMap(({ object }) => (isWanted(object, wanted) ? [{ ...walk, object }] : [])),
  );
  const atPath = all.filter(
    ({ object }) => unlessInvalid(() => clamp(textAt(object, 'spec', 'path'))) === workspace.path,
  );
  const [found, ...others] = atPath.length > 0 ? atPath : all;
  if (!found) {
    const where = `${workspace.kube ? 'the cluster or ' : ''}${checkout.root}`;
    throw undeclared(wanted, where, 'Check the name and -n, or give its manifest with --file');
  }
  if (others.length > 0) {
    const places = [found, ...others].map(
      ({ cluster, object }) => `${labelOf(refOf(object))} from ${cluster.entryPoint.path || '.'}`,
    );
    throw new Failure('InvalidUsage', `the checkout declares ${some(places)}`, {
      fix: 'Choose with --entry-point or -n',
    });
  }
  const object = placed(found.object, wanted.namespace);
  if (isUnknown(object.spec))
    workspace.notes.add('its spec holds a variable or encrypted text that only the cluster can fill in');
  const own = object.kind === Kustomization.kind ? parsed(Kustomization, object) : undefined;
  const files =
    own?.spec.sourceRef.kind === 'ExternalArtifact'
      ? await found.sources.filesOf(own.spec.sourceRef, own)
      : undefined;
  const beside = found.cluster.declared.map((declared) => placed(declared.object, wanted.namespace));
  return { object, beside, files };
}

/** An encrypted Secret is of no use, so the cluster's is taken. */
export function lookupBeside({ beside }: Definition, otherwise: Lookup): Lookup {
  return async (ref) => beside.find((object) => isAt(object, ref) && !isEncrypted(object)) ?? otherwise(ref);
}

function isEncrypted(object: KubeObject): boolean {
  return 'sops' in object;
}

function isAt(object: KubeObject, ref: ObjectRef): boolean {
  return labelOf(refOf(object)) === labelOf(ref) && groupOf(object.apiVersion) === groupOf(ref.apiVersion);
}

function isWanted(object: KubeObject, { kind, name, namespace, anyNamespace }: Wanted): boolean {
  const { metadata } = object;
  return (
    kindOf(object) === kind &&
    metadata.name === name &&
    (anyNamespace || (metadata.namespace || namespace) === namespace)
  );
}

function placed(object: KubeObject, namespace: string | undefined): KubeObject {
  return { ...object, metadata: { ...object.metadata, namespace: object.metadata.namespace || namespace } };
}

function undeclared({ kind, name, namespace, anyNamespace }: Wanted, where: string, fix: string): Failure {
  const label = labelOf({ kind: kind.kind, name, namespace: anyNamespace ? undefined : namespace });
  return new Failure('NotFound', `there is no ${label} in ${where}`, { fix });
}
