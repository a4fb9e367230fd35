import { Grant } from '../../api/grant.ts';
import { count } from '../../base/text.ts';
import { faultOf } from '../../runtime/access/grants.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';

/** Tells a Grant's owner what it does. Decisions read the spec and never this status. */
export const grants = defineReconciler(Grant, {
  controller: 'fairlead',
  needsFinalizer: () => false,

  async reconcile({ spec }, ctx) {
    ctx.clearCondition('PathsEnforced');
    const fault = faultOf(spec);
    if (fault) throw fault.within('this Grant gives nothing');

    const shared = `Shares ${count(spec.resources.length, 'resource')}`;
    if (ctx.tenancy.referencesClosed || !spec.resources.some(({ paths, branches }) => paths ?? branches)) {
      return ready(shared);
    }
    const warning =
      'paths and branches restrict nothing, because references across namespaces are open to all. ' +
      'Run Fairlead with --multi-tenant or --no-cross-namespace-refs';
    ctx.condition('PathsEnforced', 'False', 'ReferencesOpen', `Its ${warning}`, { warn: true });
    return ready(`${shared}, but its ${warning}`, { quiet: true });
  },
});
