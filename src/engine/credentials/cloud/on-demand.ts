/** What sources hold of cloud identities. It is small, since every instance loads it. */
import { Failure } from '../../../base/failure.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { CloudRequest } from './identity.ts';
import type { CloudProvider, CloudTypes } from './logins.ts';

/** Gives the identities of one object. */
export type CloudIdentities = <P extends CloudProvider>(
  provider: P,
  request: Omit<CloudRequest<P>, 'use' | 'owner'>,
) => Promise<CloudTypes[P]['identity']>;

/** `owner` is the object whose spec names the provider. */
export function identitiesOf(ctx: RunContext, owner: { namespace: string } = ctx.self): CloudIdentities {
  return async (provider, request) =>
    (await import('./identity.ts')).cloudIdentity(ctx, provider, { ...request, use: 'cloud', owner });
}

/** For commands that a user runs. The spec may be someone else's, who must not get to see the user's token. */
export const userIdentities: CloudIdentities = async (provider, { exposed, secret }) => {
  if (!exposed) return (await import('./identity.ts')).localCloudIdentity(provider, secret);
  throw new Failure(
    'AccessDenied',
    'your cloud identity is not used for a server or proxy that a spec names',
    {
      fix: 'Run this in a clone that has the commit',
    },
  );
};
