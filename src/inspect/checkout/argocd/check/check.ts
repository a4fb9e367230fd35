import { mapLimited } from '../../../../base/concurrency.ts';
import type { FindingCollector } from '../../check/findings.ts';
import type { Checkout } from '../../walk/checkout.ts';
import { PARALLEL_BUILDS } from '../../walk/walker.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import { ArgoFindings } from '../declarations.ts';
import { deployedImages, reportUnusedImages } from '../deployed-images.ts';
import { followedApplications } from '../followed.ts';
import { reportMisspeltKinds } from '../misspelt-kinds.ts';
import { checkReverts } from '../reverts.ts';
import { withinRights } from '../rights.ts';
import { reportOriginFaults, reportUnrendered } from '../unrendered.ts';
import { tryTargets } from './targets.ts';
import { checkSelection } from './updaters.ts';

/** Reports what would keep the images of a checkout's Applications from being updated. Resolves with their counts. */
export async function checkApplications(argo: ArgoCheckout, checkout: Checkout, collector: FindingCollector) {
  const findings = new ArgoFindings(checkout, collector);
  reportOriginFaults(argo, findings);
  reportMisspeltKinds(argo, findings);
  checkSelection(argo, findings);
  const checked = await mapLimited(
    followedApplications(argo, findings),
    PARALLEL_BUILDS,
    async (followed) => {
      const deployed = await deployedImages(followed.app, argo.sources, argo.workingTree);
      reportUnrendered(followed, deployed, argo, findings);
      const placed = await tryTargets(followed, deployed, argo);
      await withinRights(followed, placed, argo);
      checkReverts(followed, placed, argo);
      return { followed, deployed };
    },
  );

  reportUnusedImages(checked);
  const total = argo.selected.filter(({ id }) => id.kind === 'Application').length;
  return { total, followed: checked.length };
}
