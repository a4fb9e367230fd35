/** What the controller decrypts with, besides the Secret of `spec.decryption.secretRef`. */
import { randomUUID } from 'node:crypto';
import { annotationKey, annotationOf } from '../../../api/annotations.ts';
import { parseQualifiedName } from '../../../api/spec-references.ts';
import { withSubject } from '../../../base/failure.ts';
import { Patterns } from '../../../dialects/patterns.ts';
import { isTenant } from '../../../runtime/access/settings.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { coreKinds, dataOf, secretNotFound } from '../../../runtime/core-kinds.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { chooseAccount, GATE } from '../../credentials/cloud/choose.ts';
import type { BuildRequest } from './build.ts';
import { decodeKeys } from './build-request.ts';
import type { KeyServiceContext } from './key-services/context.ts';
import type { KeyServices } from './sops.ts';
import type { BuildSpec, StringMap } from './spec.ts';

export interface DecryptionFlags {
  sopsAgeSecret?: string;
  sopsVaultConfigmap?: string;
}

type DecryptionContext = RunContext & { requested: boolean };

const cacheScope = defineMemory(() => ({ id: randomUUID() }));

/** As in Flux, naming an account without the feature gate is an error even if no file needs that account. */
export function checkDecryptionAccount(
  { decryption }: BuildSpec,
  { self, tenancy, settings }: RunContext,
): void {
  const serviceAccountName = decryption?.serviceAccountName;
  if (!serviceAccountName) return;
  chooseAccount(
    { use: 'decryption', namespace: self.namespace, serviceAccountName, exposed: false },
    { tenancy, objectLevel: settings.gates[GATE], ownNamespace: settings.ownNamespace },
  );
}

export async function withControllerKeys(
  request: BuildRequest,
  ctx: DecryptionContext,
  { flags, mirrors }: Pick<KeyServiceContext, 'mirrors'> & { flags: DecryptionFlags },
): Promise<BuildRequest> {
  const { decryption } = request.spec;
  if (!decryption) return request;
  const { keys = {}, missingKeyFix } =
    flags.sopsAgeSecret && !decryption.secretRef
      ? await sharedAgeKeys(flags.sopsAgeSecret, ctx)
      : { keys: request.keys, missingKeyFix: undefined };
  const { serviceAccountName } = decryption;
  const scope = ctx.memory(cacheScope);
  // Asking for a reconciliation is how a user finds out whether the services still agree.
  if (ctx.requested) scope.id = randomUUID();

  const context = { ctx, mirrors, keys, serviceAccountName, vaultConfigMap: flags.sopsVaultConfigmap };
  const load = async () => new (await import('./key-services/rewrapper.ts')).Rewrapper(context);
  let rewrapper: ReturnType<typeof load> | undefined;
  const keyServices: KeyServices = {
    cacheScope: `${scope.id} ${serviceAccountName}`,
    missingKeyFix,
    async rewrap(fileKeys) {
      rewrapper ??= load();
      return (await rewrapper).rewrap(fileKeys);
    },
  };
  return { ...request, keys, keyServices };
}

/**
 * Whoever may use these keys can read every file that was encrypted for them. So a tenant needs the Secret's
 * consent. That is no Grant, since a Grant would also let the tenant read the keys themselves.
 */
async function sharedAgeKeys(
  qualifiedName: string,
  ctx: RunContext,
): Promise<{ keys: StringMap; missingKeyFix: string }> {
  const { name, namespace } = parseQualifiedName(qualifiedName, ctx.settings.ownNamespace);
  const secret = await ctx.observations.live(coreKinds.Secret, { name, namespace });
  const label = `the Secret ${namespace}/${name} of --sops-age-secret`;
  if (isTenant(ctx.tenancy, ctx.self.namespace)) {
    const annotation = annotationKey('decrypt-namespaces');
    const listed = (secret && annotationOf(secret, 'decrypt-namespaces')) ?? '';
    const allowed = withSubject(`${annotation} on ${label}`, 'BuildFailed', () => Patterns.parse(listed));
    if (!allowed.matches(ctx.self.namespace)) {
      const missingKeyFix = `Name a Secret with its private key in spec.decryption.secretRef, or have an administrator list ${ctx.self.namespace} in the annotation ${annotation} on ${label}`;
      return { keys: {}, missingKeyFix };
    }
  }
  if (!secret) throw secretNotFound(namespace, name).with({ fix: 'Create it, or correct --sops-age-secret' });
  // As in Flux, any other credential in that Secret is ignored.
  const entries = Object.entries(dataOf(secret)).filter(([key]) => key.endsWith('.agekey'));
  const keys = decodeKeys(Object.fromEntries(entries));
  ctx.conceal(...Object.values(keys));
  return { keys, missingKeyFix: `Put its private key in ${label}, under a name that ends in .agekey` };
}
