/** Checks an ImageUpdater's access to other namespaces, without revealing which of them exist. */
import { Application } from '../../api/application.ts';
import { otherNamespacesOf, specificityOf, targetNamespaceOf } from '../../api/application-refs.ts';
import type { ImageUpdater } from '../../api/image-updater.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { isExactName } from '../../dialects/patterns.ts';
import { suggestedGrant } from '../../runtime/access/suggested-grant.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds } from '../../runtime/core-kinds.ts';

const nameView = ({ metadata }: KubeObject) => metadata.name;

/** Every namespace listed by name must grant access, and so must at least one that matches a pattern. */
export async function requireNamespaceAccess(
  updater: ImageUpdater,
  selected: ReadonlyArray<{ namespace: string }>,
  ctx: RunContext,
): Promise<void> {
  // A Grant for any one entry ends the refusal, so the narrowest is suggested.
  const [first] = updater.spec.applicationRefs
    .map(({ namePattern }) => ({ namePattern }))
    .sort((a, b) => specificityOf(b) - specificityOf(a));
  if (!first) return;
  const target = (namespace: string, name = first.namePattern) => ({
    kind: Application.kind,
    name,
    namespace,
  });
  const grantsAccess = async (namespace: string) => {
    if (selected.some((app) => app.namespace === namespace)) return true;
    for (const { namePattern } of updater.spec.applicationRefs)
      if ((await ctx.decide(target(namespace, namePattern), { use: 'write' })).allowed) return true;
    return false;
  };

  const home = targetNamespaceOf(updater);
  if (!(await grantsAccess(home))) {
    // Some releases of Image Updater ignore the field, so its author may have forgotten it.
    await ctx.access(target(home), { use: 'write' }).catch((error: unknown) => {
      throw error instanceof Failure ? error.wrap(`spec.namespace is ${home}`) : error;
    });
  }

  const patterns = otherNamespacesOf(updater);
  const named = patterns.entries.filter((entry) => isExactName(entry) && patterns.matches(entry));
  for (const namespace of named) {
    if (!(await grantsAccess(namespace))) await ctx.access(target(namespace), { use: 'write' });
  }
  if (patterns.exactNames || ctx.tenancy.adminNamespaces.matches(ctx.self.namespace)) return;

  // An instance that has only Roles can't list namespaces.
  const existing = await ctx.observations
    .all(coreKinds.Namespace, undefined, nameView)
    .catch(() => undefined);
  if (!existing) return;
  for (const namespace of existing) {
    if (namespace !== ctx.self.namespace && patterns.matches(namespace) && (await grantsAccess(namespace)))
      return;
  }
  const grant = suggestedGrant({ from: ctx.self, to: target(ctx.self.namespace), use: 'write' });
  const anywhere = grant && { ...grant, metadata: { name: grant.metadata.name } };
  throw new Failure(
    'AccessDenied',
    `no other namespace that matches "${patterns}" lets ${ctx.self.namespace} write to its Applications`,
    { fix: 'Ask each owner for a Grant in their namespace', grant: anywhere, terminal: true },
  );
}
