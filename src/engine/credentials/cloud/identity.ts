/** The one way from an object to an identity outside the cluster. Nothing here loads an SDK before it is asked. */
import { UNGUARDED } from '../../../base/address-guard.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure, failuresOf } from '../../../base/failure.ts';
import { KubernetesIdentity, ownAccount } from '../../../clients/cloud/kubernetes.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import {
  checkOwnFiles,
  checkOwnIdentity,
  chooseAccount,
  GATE,
  type IdentityQuestion,
  type IdentityRules,
} from './choose.ts';
import { type AnnotatedAccount, type CloudProvider, type CloudTypes, logins } from './logins.ts';

export interface IdentityRequest extends Omit<IdentityQuestion, 'namespace'> {
  /** The object whose spec asks. Default: the run's own. */
  owner?: { namespace: string } | undefined;
}

export interface CloudRequest<P extends CloudProvider> extends IdentityRequest {
  /** The URL of the proxy of `proxySecretRef`. */
  proxy?: string | undefined;
  /** For the service account's token, in place of the audience that the cloud expects by default. */
  audiences?: readonly string[] | undefined;
  /** Credentials from a Secret. They replace the service account. */
  secret?: CloudTypes[P]['secret'] | undefined;
}

/** The identity that an object gets in a cloud. It renews its tokens, and may be kept after the run. */
export async function cloudIdentity<P extends CloudProvider>(
  ctx: RunContext,
  provider: P,
  request: CloudRequest<P>,
): Promise<CloudTypes[P]['identity']> {
  const { environment, fromAccount, fromSecret, open } = logins[provider];
  const question = questionOf(ctx, request);
  const network = { guard: ctx.addressGuard(question), proxy: request.proxy };
  const keyOf = (who: unknown) => fingerprint([provider, network, who]);
  if (request.secret !== undefined) {
    const { login, borrows } = fromSecret(request.secret);
    if (borrows) {
      (borrows === 'files' ? checkOwnFiles : checkOwnIdentity)(question, rulesOf(ctx));
      refuseInDryRun(ctx);
    }
    return open(keyOf({ login }), login, network);
  }
  const { audiences } = request;
  const account = await accountOf(ctx, question);
  const login = account ? fromAccount({ ...account, audiences }) : environment;
  refuseInDryRun(ctx);
  return open(keyOf(account ? { account: account.identity.key, login, audiences } : 'own'), login, network);
}

/** As `cloudIdentity`, for a server that takes Kubernetes' own tokens, such as Vault or another cluster. */
export async function kubernetesIdentity(
  ctx: RunContext,
  request: IdentityRequest,
): Promise<KubernetesIdentity> {
  const account = await accountOf(ctx, questionOf(ctx, request));
  refuseInDryRun(ctx);
  if (account) return account.identity;
  const own = await ownAccount(ctx.kube);
  if (own) return new KubernetesIdentity(fingerprint([ctx.kube.config.server.href, own]), own, ctx.kube);
  throw new Failure(
    'AuthenticationFailed',
    "Fairlead doesn't run as a service account, so it has no token to give",
    {
      fix: 'Name a service account in serviceAccountName',
    },
  );
}

/** For a credential in Fairlead's environment, which goes only to servers that an administrator has named. */
export function mayUseOwnIdentity(ctx: RunContext, use: IdentityRequest['use']): boolean {
  const question = questionOf(ctx, { use, exposed: false });
  return failuresOf(() => checkOwnIdentity(question, rulesOf(ctx))).length === 0;
}

/** Fairlead's own identity, where the administrator's configuration lends it to this object. No spec can ask for it. */
export function lentCloudIdentity<P extends CloudProvider>(
  ctx: RunContext,
  provider: P,
): Promise<CloudTypes[P]['identity']> {
  refuseInDryRun(ctx);
  return localCloudIdentity(provider);
}

/** For commands that a user runs: the identity in the user's own environment, or that of a self-contained key. */
export async function localCloudIdentity<P extends CloudProvider>(
  provider: P,
  secret?: CloudTypes[P]['secret'],
): Promise<CloudTypes[P]['identity']> {
  const { environment, fromSecret, open } = logins[provider];
  const given = secret === undefined ? undefined : fromSecret(secret);
  // A Secret that points at the controller's files or identity must not reach the user's.
  const login = given && !given.borrows ? given.login : environment;
  return open(fingerprint([provider, 'local', login]), login, { guard: UNGUARDED });
}

function questionOf(ctx: RunContext, request: IdentityRequest): IdentityQuestion {
  const { use, serviceAccountName, exposed, lacksAccountField, owner = ctx.self } = request;
  return { use, serviceAccountName, exposed, lacksAccountField, namespace: owner.namespace };
}

function rulesOf({ tenancy, settings }: RunContext): IdentityRules {
  return { tenancy, objectLevel: settings.gates[GATE], ownNamespace: settings.ownNamespace };
}

/** Undefined for Fairlead's own identity. */
async function accountOf(ctx: RunContext, question: IdentityQuestion): Promise<AnnotatedAccount | undefined> {
  const name = chooseAccount(question, rulesOf(ctx));
  if (name === undefined) return undefined;
  const { namespace } = question;
  const account = await ctx.observations.live(coreKinds.ServiceAccount, { name, namespace });
  if (!account) {
    throw new Failure('AuthenticationFailed', `the ServiceAccount ${namespace}/${name} doesn't exist`, {
      code: 'IdentityUnavailable',
      fix: question.serviceAccountName
        ? 'Create it, or correct serviceAccountName'
        : `Create it, since it is the default (--default-${question.use}-service-account), or set serviceAccountName`,
    });
  }
  const own = ctx.dryRun ? undefined : await ownAccount(ctx.kube);
  if (own?.namespace === namespace && own.name === name) checkOwnIdentity(question, rulesOf(ctx));
  const { uid, annotations = {} } = account.metadata;
  return { identity: new KubernetesIdentity(`${uid}`, { namespace, name }, ctx.kube), annotations };
}

/** There Fairlead's identity would be the user's own, and a token is something that a dry run must not make. */
function refuseInDryRun({ dryRun }: RunContext): void {
  if (!dryRun) return;
  throw new Failure('NotSimulated', "it needs a cloud identity, and a dry run doesn't use yours", {
    terminal: true,
  });
}
