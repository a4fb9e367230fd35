/** Whether the namespaces that an ImageUpdater asks for let it in. It is never told which of them exist. */
import { Application } from '../../api/application.ts';
import type { ImageUpdater } from '../../api/image-updater.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { isExactName } from '../../dialects/patterns.ts';
import { grantFor } from '../../runtime/access/refusal.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';
import { otherNamespacesOf } from './claims.ts';

const nameView = ({ metadata }: KubeObject) => metadata.name;

/** A namespace that is named must grant it. Of those that match its patterns, one must. */
export async function requireAccess(
  updater: ImageUpdater,
  selected: ReadonlyArray<{ namespace: string }>,
  ctx: RunContext,
): Promise<void> {
  const [first] = updater.spec.applicationRefs;
  if (!first) return;
  const target = (namespace: string, name = first.namePattern) => ({
    kind: Application.kind,
    name,
    namespace,
  });
  const admits = async (namespace: string) => {
    if (selected.some((app) => app.namespace === namespace)) return true;
    for (const { namePattern } of updater.spec.applicationRefs)
      if ((await ctx.decide(target(namespace, namePattern), { use: 'write' })).allowed) return true;
    return false;
  };

  const patterns = otherNamespacesOf(updater);
  const named = patterns.entries.filter((entry) => isExactName(entry) && patterns.matches(entry));
  for (const namespace of named) {
    if (!(await admits(namespace))) await ctx.access(target(namespace), { use: 'write' });
  }
  if (patterns.exactNames || ctx.tenancy.adminNamespaces.matches(ctx.self.namespace)) return;

  // An instance that holds only Roles can't list them.
  const existing = await ctx.observations
    .all(coreKinds.Namespace, undefined, nameView)
    .catch(() => undefined);
  if (!existing) return;
  for (const namespace of existing) {
    if (namespace !== ctx.self.namespace && patterns.matches(namespace) && (await admits(namespace))) return;
  }
  const grant = grantFor({ from: ctx.self, to: target(''), use: 'write' });
  const anywhere = JSON.stringify({ ...grant, metadata: { name: grant.metadata.name } });
  throw new Failure(
    'AccessDenied',
    `no other namespace that matches "${patterns}" lets ${ctx.self.namespace} write to its Applications`,
    { fix: `Ask each owner to apply this Grant in their namespace: ${anywhere}`, terminal: true },
  );
}
