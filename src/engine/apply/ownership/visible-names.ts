import { formatRef, type KubeObject, keyOf, type ObjectRef } from '../../../base/objects.ts';
import { isTenant, type TenancySettings } from '../../../runtime/access/settings.ts';
import { labelledOwner } from '../conventions.ts';
import { dependenciesOf, inputsOf, ownerKinds } from './inputs.ts';

/** How a message refers to an object. */
export type Namer = (ref: Omit<ObjectRef, 'apiVersion'>) => string;

/**
 * A tenant reads its owner's status and events. So beyond its namespace, they name only what the owner's
 * own manifest names: its inputs, its dependencies, and the parent in its labels.
 */
export function namerFor(reader: KubeObject, tenancy: TenancySettings): Namer {
  const { namespace = '' } = reader.metadata;
  if (!isTenant(tenancy, namespace)) return formatRef;
  const parents = ownerKinds.flatMap(({ kind, group }) => {
    const parent = labelledOwner(reader, { group });
    return parent ? [{ kind, ...parent }] : [];
  });
  const known = [...inputsOf(reader), ...dependenciesOf(reader), ...parents];
  return (ref) => {
    if (
      ref.namespace === namespace ||
      known.some((one) => one.kind === ref.kind && keyOf(one) === keyOf(ref))
    )
      return formatRef(ref);
    const place = ref.namespace && !isTenant(tenancy, ref.namespace) ? ref.namespace : 'another namespace';
    return `${/^[AEIOU]/.test(ref.kind) ? 'an' : 'a'} ${ref.kind} in ${place}`;
  };
}
