import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { grants } from './grant.ts';
import { namespaceGrants } from './namespace-grant.ts';

export function loops({ env }: { env: Environment }): LoopDefinition[] {
  // An instance with a plain list of namespaces may hold only Roles, which can't watch a cluster-scoped kind.
  return env.settings.namespaces.exactNames ? [grants] : [grants, namespaceGrants];
}
