import { annotationKey, annotationOf } from '../../api/annotations.ts';
import type { GitRepository } from '../../api/git-repository.ts';
import { Failure } from '../../base/failure.ts';
import { keyOf, type ObjectName } from '../../base/objects.ts';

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
