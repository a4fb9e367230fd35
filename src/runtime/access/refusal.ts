import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { labelOf } from '../../base/objects.ts';
import { needsWrite, type Reference, takesAccessFrom, type Use } from './decide.ts';
import type { TenancySettings } from './settings.ts';

const verbs: Record<Use, string> = { read: 'use', write: 'write to', adopt: 'adopt from', wait: 'wait for' };

/** The Grant that would allow a reference, and no more than that. */
export function grantFor({ from, to, use, push }: Reference, path?: string) {
  const resource = {
    kind: to.kind,
    name: to.name,
    ...(needsWrite(use) && { access: 'write' }),
    ...(path && { paths: [path] }),
    ...(push && push.branch !== push.ownBranch && { branches: [push.branch] }),
  };
  // A name for each need, so that applying one suggestion never replaces an earlier one. `to.name` may be a pattern.
  const words = `${to.name} for ${from.namespace}`.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = `${words.join('-').slice(0, 200)}-${fingerprint([from.namespace, resource]).slice(0, 6)}`;
  return {
    apiVersion: 'fairlead.dev/v1',
    kind: 'Grant',
    metadata: { name, namespace: to.namespace },
    spec: { to: { namespaces: [from.namespace] }, resources: [resource] },
  };
}

/** Made from the request alone, so it reads the same whether or not the target exists. */
export function refusal(reference: Reference, settings: TenancySettings, path?: string): Failure {
  const { from, to, use, push } = reference;
  const part = path === undefined ? '' : path === '' ? 'all of ' : `${JSON.stringify(path)} in `;
  const branch = push ? ` on the branch ${push.branch}` : '';
  const alternative = takesAccessFrom(reference, settings) ? ' to set spec.accessFrom, or' : '';
  return new Failure(
    'AccessDenied',
    `the namespace ${from.namespace} may not ${verbs[use]} ${part}${labelOf(to)}${branch}`,
    {
      // JSON is YAML that stays on one line, so it can be piped to kubectl from any place that shows it.
      fix: `Ask the owner of ${to.namespace}${alternative} to apply this Grant: ${JSON.stringify(grantFor(reference, path))}`,
      terminal: true,
    },
  );
}
