import type { AccessMode } from '../../api/spec-references.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { type AccessRequest, needsWrite, usesAccessFrom } from './decide.ts';
import type { TenancySettings } from './settings.ts';

const verbs: Record<AccessMode, string> = {
  read: 'use',
  write: 'write to',
  adopt: 'adopt from',
  wait: 'wait for',
};

/** The Grant that would allow a reference, and no more than that. */
export function suggestedGrant({ from, to, use, push }: AccessRequest, path?: string) {
  const resource = {
    kind: to.kind,
    name: to.name,
    ...(needsWrite(use) && { access: 'write' }),
    ...(path && { paths: [path] }),
    ...(push && push.branch !== push.ownBranch && { branches: [push.branch] }),
  };
  // The hash keeps one suggested Grant from overwriting another. `to.name` may be a pattern.
  const words = `${to.name} for ${from.namespace}`.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = `${words.join('-').slice(0, 200)}-${fingerprint([from.namespace, resource]).slice(0, 6)}`;
  return {
    apiVersion: 'fairlead.dev/v1',
    kind: 'Grant',
    metadata: { name, namespace: to.namespace },
    spec: { to: { namespaces: [from.namespace] }, resources: [resource] },
  };
}

/** Built from the request alone, so the message doesn't reveal whether the target exists. */
export function accessDenied(reference: AccessRequest, settings: TenancySettings, path?: string): Failure {
  const { from, to, use, push } = reference;
  const part = path === undefined ? '' : path === '' ? 'all of ' : `${JSON.stringify(path)} in `;
  const branch = push ? ` on the branch ${push.branch}` : '';
  const alternative = usesAccessFrom(reference, settings) ? ' to set spec.accessFrom, or' : '';
  return new Failure(
    'AccessDenied',
    `the namespace ${from.namespace} may not ${verbs[use]} ${part}${formatRef(to)}${branch}`,
    {
      // JSON is YAML that stays on one line, so it can be piped to kubectl from any place that shows it.
      fix: `Ask the owner of ${to.namespace}${alternative} to apply this Grant: ${JSON.stringify(suggestedGrant(reference, path))}`,
      terminal: true,
    },
  );
}

/** Takes the Grant, as JSON, off the end of an AccessDenied message or fix, so that it can be shown apart. */
export function splitSuggestedGrant(text: string): { text: string; grant?: unknown } {
  const at = text.lastIndexOf(': {"apiVersion"');
  try {
    return at < 0 ? { text } : { text: text.slice(0, at), grant: JSON.parse(text.slice(at + 2)) };
  } catch {
    return { text };
  }
}
