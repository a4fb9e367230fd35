import { annotationKey, annotationOf } from '../../api/annotations.ts';
import type { GitRepository } from '../../api/git-repository.ts';
import { Failure } from '../../base/failure.ts';
import { keyOf, type ObjectName } from '../../base/objects.ts';
import type { ForgeAccess } from '../../clients/forge/pull-requests.ts';
import type { RunContext } from '../../runtime/context.ts';
import { connectionFrom } from '../credentials/connection.ts';

type Annotated = Pick<GitRepository['metadata'], 'namespace' | 'name' | 'annotations'>;

/**
 * The Secret for the forge's API: the automation's own, or else the GitRepository's. Undefined means the Git
 * credentials. One Secret gives the token, the address and the CA, so that a team can't redirect a lent token.
 */
export function forgeSecretOf(automation: Annotated, source: Annotated): Required<ObjectName> | undefined {
  for (const metadata of [automation, source]) {
    const name = annotationOf({ metadata }, 'pull-request-secret');
    if (name) return { namespace: metadata.namespace, name };
  }
  return undefined;
}

export function noForgeToken(source: Required<ObjectName>): Failure {
  return new Failure(
    'PullRequestFailed',
    "an SSH key can't open pull requests, and no Secret with a token is named",
    {
      fix: `Name one in ${annotationKey('pull-request-secret')}, on this automation or on GitRepository/${keyOf(source)}`,
      terminal: true,
    },
  );
}

export async function forgeTokenIn(
  { namespace, name }: Required<ObjectName>,
  ctx: RunContext,
): Promise<ForgeAccess['apiCredentials']> {
  const data = await ctx.secret(name, { namespace });
  const [token, address] = [data.token, data.address].map((value) => value?.toString().trim() || undefined);
  if (!token) {
    throw new Failure('SourceManagerFailed', `the Secret ${namespace}/${name} has no key token`, {
      fix: "Put a token for the forge's API there",
    });
  }
  return {
    token,
    address,
    guard: ctx.addressGuard({ namespace }),
    connection: connectionFrom({ cert: data['ca.crt'] && data }, annotationKey('pull-request-secret')),
  };
}
