/** An automation pushes with its own rights, so each tenant whose text it obeys needs the right to that file too. */
import { Failure } from '../../../base/failure.ts';
import { inScope } from '../../../base/paths.ts';
import { accessDenied } from '../../../runtime/access/access-denied.ts';
import { suggestedGrant } from '../../../runtime/access/suggested-grant.ts';
import { type FileRights, policyRequestOf } from './file-rights.ts';
import type { PolicyName } from './policy-claims.ts';

/** Text in the file `from` that makes an automation write to `file`. For a marker, they are the same. */
export interface SteeringRequest {
  from: string;
  file: string;
  /** Whose choice is written. Absent for a symlink, which only brings `file` into the automation's path. */
  policy?: PolicyName;
}

/** Returns the refusal, if there is one. */
export type SteeringCheck = (request: SteeringRequest) => Failure | undefined;

/** Every marker, annotation and symlink is decided here. Returns the refusal, if there is one. */
export function decideSteering(request: SteeringRequest, rights: FileRights): Failure | undefined {
  if (!rights.facts.settings.crossNamespaceRefsDisabled) return undefined;
  const { from, file, policy } = request;
  if (from !== file) {
    // No Grant of a policy lifts this: the owner of `file` wrote nothing that asks for the change.
    const author = rights.authorsOf(from).find((namespace) => !maySet(namespace, file, rights));
    if (author) return authorDenied(author, request, rights);
    if (rights.invalidGrant && rights.ownersOf(from).length === 0) return ownerUnknown(from, rights);
  }
  if (!policy) return undefined;

  // An annotated file that no tenant owns may still be one that a tenant edits, so reading is not enough there.
  const mayAim = (namespace: string) =>
    from === file
      ? mayMark(namespace, file, rights) || rights.mayPropose(namespace, file)
      : maySet(namespace, file, rights) && rights.shareOf(namespace).by === 'write';
  if (mayAim(policy.namespace)) return undefined;
  // The GitRepository's namespace is never among them. Its automation may need the Grant just to follow the policy.
  const owners = holdersOf(file, rights).filter(mayAim);
  if (owners.some((owner) => rights.mayUse(owner, policy))) return undefined;
  return policyDenied(policy, owners[0], request, rights);
}

function maySet(namespace: string, file: string, rights: FileRights): boolean {
  const { by, paths } = rights.shareOf(namespace);
  if (!inScope(file, paths)) return false;
  return by !== 'read' || (rights.ownersOf(file).length === 0 && !rights.invalidGrant);
}

/** What is left to a namespace that has lost its own paths must not be more than it had. */
function mayMark(namespace: string, file: string, rights: FileRights): boolean {
  if (!maySet(namespace, file, rights)) return false;
  const hasOwnPaths = rights.shareOf(namespace).by !== 'read';
  return hasOwnPaths || !rights.isDivided || inScope(file, rights.namedPathsOf(namespace));
}

/** The namespaces that count as the file's own: its owners, or else the only one that was given it to read. */
function holdersOf(file: string, rights: FileRights): string[] {
  const owners = rights.ownersOf(file);
  if (owners.length > 0) return owners;
  const readers = rights.readersOf(file);
  return readers.length === 1 ? readers : [];
}

function authorDenied(author: string, { file, policy }: SteeringRequest, rights: FileRights): Failure {
  const denied = writeDenied(author, file, rights);
  // A symlink can name a folder, so a Grant for its target could be as wide as its author likes.
  if (!policy) return denied.with({ fix: 'Remove the symlink', grant: undefined });
  return offering("Name the image in this Kustomization's spec.images", denied, rights);
}

function policyDenied(
  policy: PolicyName,
  owner: string | undefined,
  { from, file }: SteeringRequest,
  rights: FileRights,
): Failure {
  const denied = writeDenied(policy.namespace, file, rights);
  if (owner) {
    return denied.with({
      fix: `Name a policy of ${owner}, whose file it is, or ask the owner of ${policy.namespace} for a Grant of this one`,
      grant: suggestedGrant(policyRequestOf(owner, policy)),
    });
  }
  const { by } = rights.shareOf(policy.namespace);
  if (by === 'read' && rights.invalidGrant) return ownerUnknown(file, rights);
  // A write Grant would be more than it needs, and would take away the shared paths that it has.
  const lacksOnlyRead = by === 'read' && from === file && denied.grant;
  const reading = { ...rights.requestOf(policy.namespace, 'read'), paths: [file] };
  const least = lacksOnlyRead ? denied.with({ grant: suggestedGrant(reading) }) : denied;
  return offering('Name another policy', least, rights);
}

/** It suggests no Grant on another tenant's file. */
function writeDenied(namespace: string, file: string, rights: FileRights): Failure {
  const request = { ...rights.requestOf(namespace, 'write'), paths: [file] };
  const denied = accessDenied(request, rights.facts.settings);
  const owners = rights.ownersOf(file);
  return owners.length === 0 || owners.includes(namespace) ? denied : denied.with({ grant: undefined });
}

function offering(edit: string, denied: Failure, { facts }: FileRights): Failure {
  const ask = denied.grant ? `, or ask the owner of ${facts.source.namespace} for a Grant` : '';
  return denied.with({ fix: edit + ask });
}

function ownerUnknown(file: string, { invalidGrant, facts: { source } }: FileRights): Failure {
  return new Failure(
    'AccessDenied',
    `it isn't known whose file ${JSON.stringify(file)} is, because the Grant ${source.namespace}/${invalidGrant} is invalid`,
    { fix: `Ask the owner of ${source.namespace} to correct that Grant`, terminal: true },
  );
}
