import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type NamespaceGrantRules,
  namespaceGrantRulesOf,
} from '../../../src/runtime/access/grants/namespace-grant.ts';

export function rulesOf(object: KubeObject): NamespaceGrantRules {
  const rules = namespaceGrantRulesOf(object);
  if (!rules) throw new Error(`not a NamespaceGrant: ${JSON.stringify(object)}`);
  return rules;
}

/** By default it lets each team have names that start with its own. */
export function namespaceGrant(
  name: string,
  spec: object = {},
  namespaces: object[] = [],
): NamespaceGrantRules {
  return rulesOf({
    apiVersion: 'fairlead.dev/v1',
    kind: 'NamespaceGrant',
    metadata: { name },
    spec: { to: { namespaces: ['team-*'] }, names: ['{namespace}--*'], ...spec },
    status: { namespaces },
  });
}
