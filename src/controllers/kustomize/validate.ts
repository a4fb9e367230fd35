import { Kustomization } from '../../api/kustomization.ts';
import { checkOwnerFields } from '../../engine/apply/owner-rules.ts';
import { checkIgnoreRules } from '../../engine/apply/ssa/ignore.ts';
import { rulesFor } from '../../runtime/validation.ts';

export const validate = rulesFor(Kustomization, ({ spec }, check) => {
  checkOwnerFields(spec, check);
  check(['ignore'], () => checkIgnoreRules(spec.ignore));
});
