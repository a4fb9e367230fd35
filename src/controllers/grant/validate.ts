import { Grant } from '../../api/grant.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { failuresOf } from '../../base/failure.ts';
import type { ObjectType } from '../../base/objects.ts';
import { checkGrant } from '../../runtime/access/grants/grant.ts';
import { checkNamespaceGrant } from '../../runtime/access/grants/namespace-grant.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';

export const validate = allOf(
  rulesFor(Grant, ({ spec }, check) => check([], () => voiding(Grant, () => checkGrant(spec)))),
  rulesFor(NamespaceGrant, ({ spec }, check) =>
    // It still has to take back what it gave, and to drop the records of namespaces that are gone.
    check([], () => voiding(NamespaceGrant, () => checkNamespaceGrant(spec)), { blocking: false }),
  ),
);

function voiding({ kind }: ObjectType, test: () => unknown): void {
  for (const failure of failuresOf(test)) throw failure.wrap(`this ${kind} gives nothing`);
}
