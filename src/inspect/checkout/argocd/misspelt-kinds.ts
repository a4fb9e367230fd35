import { kindOf } from '../../../api/kinds.ts';
import { groupOf, type KubeObject } from '../../../base/objects.ts';
import { intendedTypeOf } from '../walk/argo-kinds.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import type { ArgoFindings } from './declarations.ts';

/** The type that was meant, if the API server wouldn't know this one. Fairlead's own kinds have a schema check. */
export function correctTypeOf(object: KubeObject) {
  const type = kindOf(object) ? undefined : intendedTypeOf(object);
  return type?.kind === object.kind && type.apiVersion === object.apiVersion ? undefined : type;
}

export function reportMisspeltKinds({ selected }: ArgoCheckout, findings: ArgoFindings): void {
  for (const declared of selected) {
    const { apiVersion, kind } = declared.object;
    const type = correctTypeOf(declared.object);
    if (!type) continue;
    const [field, scope] =
      type.kind === kind ? (['apiVersion', apiVersion] as const) : (['kind', groupOf(apiVersion)] as const);
    findings.add(declared, [field], 'error', {
      reason: 'InvalidSpec',
      message: `${scope} has no kind ${kind}`,
      fix: `Did you mean ${type[field]}?`,
    });
  }
}
