import { Failure } from '../../../base/failure.ts';
import { labelOf } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import type { Build } from '../../../engine/render/kustomize/build.ts';
import { BuildFault, MisfitFault } from '../../../engine/render/kustomize/faults.ts';
import { type LocalBuild, referent } from '../walk/cluster.ts';
import type { World } from '../walk/world.ts';
import { type Findings, fieldNamedIn, type Problem, type Severity } from './findings.ts';

/** Reports builds that fail, and says what was left out of the others. */
export function checkBuilds({ cluster, sources }: World, findings: Findings): void {
  for (const build of cluster.builds) {
    if (build.outcome instanceof Failure) reportFailure(build, build.outcome, findings);
    else warnOfLeftovers(build, build.outcome, findings);
    noteGaps(build, findings);
  }
  for (const { culprit, field, failure } of sources.faults)
    findings.on(culprit, ['spec', field], 'error', failure);
  for (const owner of cluster.foreign) {
    const source = labelOf(referent(owner.resource.spec.sourceRef, owner.resource));
    findings.on(owner, ['spec', 'sourceRef'], 'note', {
      reason: 'NotBuilt',
      message: `it was not built, because its files in ${source} are not in this checkout`,
    });
  }
}

function reportFailure(build: LocalBuild, failure: Failure, findings: Findings): void {
  const { gaps, source } = build;
  const lacksFiles = gaps.remotes.length + gaps.encrypted.length > 0 && failure instanceof MisfitFault;
  const mayBeIncluded = source.partial && failure.message.includes('is not in the source');
  const severity = lacksFiles || mayBeIncluded ? 'note' : 'error';
  const place = failure instanceof BuildFault ? failure.place : undefined;
  const problem: Problem =
    severity === 'error'
      ? failure
      : { reason: 'NotBuilt', message: `it can't be built from this checkout alone: ${failure.message}` };
  if (!place || severity === 'note') {
    onBuild(build, fieldNamedIn(failure.message) ?? ['spec', 'path'], severity, problem, findings);
  } else
    findings.at(
      { ...place, file: source.checkoutPath(place.file) ?? place.file },
      severity,
      problem,
      build.owner,
    );
}

function warnOfLeftovers(build: LocalBuild, { warnings = [] }: Build, findings: Findings): void {
  for (const message of warnings)
    onBuild(build, ['spec', 'path'], 'warning', { reason: 'ContentIgnored', message }, findings);
}

function noteGaps(build: LocalBuild, findings: Findings): void {
  const [variables, remotes] = [build.gaps.variables, build.gaps.remotes].map((names) =>
    some([...new Set(names)]),
  );
  if (variables) {
    const message = `only the cluster has the value of ${variables}, so the fields that use it were not checked`;
    onBuild(
      build,
      ['spec', 'postBuild', 'substituteFrom'],
      'note',
      { reason: 'UnknownVariables', message },
      findings,
    );
  }
  if (remotes) {
    const message = `it was built without ${remotes}, since nothing is fetched`;
    onBuild(build, ['spec', 'path'], 'note', { reason: 'RemoteLeftOut', message }, findings);
  }
}

function onBuild(
  { owner, request }: LocalBuild,
  at: readonly (string | number)[],
  severity: Severity,
  problem: Problem,
  findings: Findings,
): void {
  if (owner) findings.on(owner, at, severity, problem);
  else findings.at({ file: request.spec.path || '.' }, severity, problem);
}
