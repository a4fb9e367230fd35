import { Grant } from '../../api/grant.ts';
import { pluralize } from '../../base/text.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { validate } from './validate.ts';

/** Reports in a Grant's status what it allows. Access decisions read the spec, never this status. */
export const grantReconciler = defineReconciler(Grant, {
  controller: 'fairlead',
  validate,
  needsFinalizer: () => false,

  whileInvalid(_, ctx, failure) {
    ctx.clearCondition('PathsEnforced');
    throw failure;
  },

  async reconcile({ spec }, ctx) {
    ctx.clearCondition('PathsEnforced');
    const shared = `Shares ${pluralize(spec.resources.length, 'resource')}`;
    if (
      ctx.tenancy.crossNamespaceRefsDisabled ||
      !spec.resources.some(({ paths, branches }) => paths ?? branches)
    ) {
      return ready(shared);
    }
    const warning =
      'paths and branches restrict nothing, because references across namespaces are open to all. ' +
      'Run Fairlead with --multi-tenant or --no-cross-namespace-refs';
    ctx.condition('PathsEnforced', 'False', 'ReferencesOpen', `Its ${warning}`, { warn: true });
    return ready(`${shared}, but its ${warning}`, { quiet: true });
  },
});
