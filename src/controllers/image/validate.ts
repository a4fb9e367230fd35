import { ImagePolicy } from '../../api/image-policy.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../api/image-update-automation.ts';
import { policyFilterOf } from '../../api/policy-filter.ts';
import { parseRefSelector } from '../../clients/git/refs.ts';
import { parseRepository } from '../../clients/oci/name.ts';
import { compilePolicy } from '../../engine/images/select/policy-selector.ts';
import { exclusionFilter } from '../../engine/images/select/scan-tags.ts';
import {
  invalidSource,
  parseRefspec,
  pushTargetOf,
  refOfBranch,
} from '../../engine/writeback/destinations.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { checkMessageTemplate } from './automation/commit-message.ts';

export const validate = allOf(
  rulesFor(ImageRepository, ({ spec }, check) => {
    check(['image'], () => parseRepository(spec.image));
    check(['exclusionList'], () => exclusionFilter(spec));
  }),
  rulesFor(ImagePolicy, ({ spec }, check) => check(['policy'], () => compilePolicy(spec))),
  rulesFor(ImageUpdateAutomation, (automation, check) => {
    check(['git'], () => gitSpecOf(automation.spec));
    const { git } = automation.spec;
    check([], () => checkMessageTemplate(git?.commit.messageTemplate));
    // Without either, the branch is the GitRepository's.
    if (git?.checkout || git?.push?.branch) {
      check(['git', 'push'], () => {
        const target = pushTargetOf(git, {});
        parseRefspec(target);
        refOfBranch(target.branch);
      });
      check(['git', 'checkout', 'ref'], () => parseRefSelector(git.checkout?.ref ?? {}));
    }
    check([], () => policyFilterOf(automation));
  }),
);

export function gitSpecOf({ git }: ImageUpdateAutomation['spec']) {
  if (git) return git;
  throw invalidSource('spec.git is missing', 'Set spec.git.commit.author.email');
}
