import { Grant } from '../../api/grant.ts';
import { pluralize } from '../../base/text.ts';
import { WRITES_CONFINED } from '../../engine/tenancy/escalation-words.ts';
import { ready } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { validate } from './validate.ts';
import { type GrantServices, reportWritesConfined } from './writes-confined.ts';

/** Reports in a Grant's status what it allows. Access decisions read the spec, never this status. */
export const grantReconciler = (services: GrantServices) =>
  defineReconciler(Grant, {
    controller: 'fairlead',
    validate,
    needsFinalizer: () => false,

    whileInvalid(_, ctx, failure) {
      ctx.clearCondition('PathsEnforced', WRITES_CONFINED);
      throw failure;
    },

    async reconcile(grant, ctx) {
      const { spec } = grant;
      const confined = await reportWritesConfined(grant, ctx, services);
      ctx.clearCondition('PathsEnforced');
      const shared = `Shares ${pluralize(spec.resources.length, 'resource')}`;
      if (
        ctx.tenancy.crossNamespaceRefsDisabled ||
        !spec.resources.some(({ paths, branches }) => paths ?? branches)
      ) {
        if (confined !== 'False') return ready(shared);
        return ready(
          `${shared}, but a grantee can change what is applied with more rights than its own. See the condition ${WRITES_CONFINED}`,
          { quiet: true },
        );
      }
      const warning =
        'paths and branches restrict nothing, because references across namespaces are open to all. ' +
        'Run Fairlead with --multi-tenant or --no-cross-namespace-refs';
      ctx.condition('PathsEnforced', 'False', 'ReferencesOpen', `Its ${warning}`, { warn: true });
      return ready(`${shared}, but its ${warning}`, { quiet: true });
    },
  });
