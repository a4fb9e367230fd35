import { HelmRelease } from '../../api/helm-release.ts';
import { unsupportedSignature } from '../../base/failure.ts';
import { checkOwnerFields } from '../../engine/apply/owner-rules.ts';
import { checkIgnoreRules } from '../../engine/apply/ssa/ignore.ts';
import { checkChartName, checkChartVersion } from '../../engine/render/helm/charts/build.ts';
import { releasePlace } from '../../engine/render/helm/release-place.ts';
import { rulesFor } from '../../runtime/validation.ts';

export const validate = rulesFor(HelmRelease, (release, check) => {
  const { spec } = release;
  const chart = spec.chart?.spec;
  check(['chart', 'spec', 'verify'], () => {
    if (chart?.verify) throw unsupportedSignature(['spec', 'chart', 'spec', 'verify'], chart.verify.provider);
  });
  checkOwnerFields(spec, check);
  check([spec.releaseName ? 'releaseName' : 'targetNamespace'], () => releasePlace(release));
  // The generated HelmChart reports these, and the HelmRelease waits for it.
  check(['chart', 'spec', 'chart'], () => chart && checkChartName(chart), { blocking: false });
  check(['chart', 'spec', 'version'], () => chart && checkChartVersion(chart), { blocking: false });
  // A bad rule fails only the drift check, after the release is deployed.
  const { mode = 'disabled', ignore } = spec.driftDetection ?? {};
  if (mode !== 'disabled')
    check(['driftDetection', 'ignore'], () => checkIgnoreRules(ignore), { blocking: false });
});
