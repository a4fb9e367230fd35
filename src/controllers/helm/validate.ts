import { HelmRelease } from '../../api/helm-release.ts';
import { Failure } from '../../base/failure.ts';
import { checkOwnerFields } from '../../engine/apply/owner-rules.ts';
import { checkIgnoreRules } from '../../engine/apply/ssa/ignore.ts';
import { checkChartName, checkChartVersion } from '../../engine/render/helm/charts/build.ts';
import { releasePlace } from '../../engine/render/helm/release-place.ts';
import { checkSignatureProvider } from '../../engine/verify/signature-policy.ts';
import { rulesFor } from '../../runtime/validation.ts';

export const validate = rulesFor(HelmRelease, (release, check) => {
  const { spec } = release;
  const chart = spec.chart?.spec;
  check(['chart', 'spec', 'verify', 'provider'], () => chart?.verify && checkSignatureProvider(chart.verify));
  check(['chart', 'spec', 'verify'], () => {
    if (!chart?.verify || chart.sourceRef.kind === 'HelmRepository') return;
    throw new Failure('InvalidSpec', `a chart in a ${chart.sourceRef.kind} can't have a cosign signature`, {
      fix: 'Use a HelmRepository of the type oci, or remove spec.chart.spec.verify',
      terminal: true,
    });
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
