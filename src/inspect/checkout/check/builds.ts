import { Failure } from '../../../base/failure.ts';
import { formatRef } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { BuildResult } from '../../../engine/render/kustomize/build.ts';
import { BuildFailure, KustomizeFailure } from '../../../engine/render/kustomize/failures.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { type LocalBuild, withDefaultNamespace } from '../walk/cluster.ts';
import type { FindingCollector, Problem, Severity } from './findings.ts';

/** Reports builds that fail, and says what was left out of the others. */
export function checkBuilds({ cluster, sources }: CheckoutIndex, findings: FindingCollector): void {
  for (const build of cluster.builds) {
    if (build.outcome instanceof Failure) reportFailure(build, build.outcome, findings);
    else warnOfIgnoredContent(build, build.outcome, findings);
    noteMissingInputs(build, findings);
  }
  for (const { object, field, failure } of sources.faults)
    findings.addAtField(object, ['spec', field], 'error', failure);
  for (const owner of cluster.unbuilt) {
    const source = formatRef(withDefaultNamespace(owner.resource.spec.sourceRef, owner.resource));
    findings.addAtField(owner, ['spec', 'sourceRef'], 'note', {
      reason: 'NotBuilt',
      message: `it was not built, because its files in ${source} are not in this checkout`,
    });
  }
}

function reportFailure(build: LocalBuild, failure: Failure, findings: FindingCollector): void {
  const { missing, source } = build;
  const lacksFiles =
    missing.remotes.length + missing.encrypted.length > 0 && failure instanceof KustomizeFailure;
  const mayBeIncluded = source.partial && failure.code === 'NotInSource';
  const severity = lacksFiles || mayBeIncluded ? 'note' : 'error';
  const place = failure instanceof BuildFailure ? failure.place : undefined;
  const problem: Problem =
    severity === 'error'
      ? failure
      : { reason: 'NotBuilt', message: `it can't be built from this checkout alone: ${failure.message}` };
  if (!place || severity === 'note') {
    addBuildFinding(build, failure.field ?? ['spec', 'path'], severity, problem, findings);
  } else
    findings.addAtLine(
      { ...place, file: source.checkoutPath(place.file) ?? place.file },
      severity,
      problem,
      build.owner,
    );
}

function warnOfIgnoredContent(
  build: LocalBuild,
  { warnings = [] }: BuildResult,
  findings: FindingCollector,
): void {
  for (const message of warnings)
    addBuildFinding(build, ['spec', 'path'], 'warning', { reason: 'ContentIgnored', message }, findings);
}

function noteMissingInputs(build: LocalBuild, findings: FindingCollector): void {
  const [variables, remotes] = [build.missing.variables, build.missing.remotes].map((names) =>
    shortList([...new Set(names)]),
  );
  if (variables) {
    const message = `only the cluster has the value of ${variables}, so the fields that use it were not checked`;
    addBuildFinding(
      build,
      ['spec', 'postBuild', 'substituteFrom'],
      'note',
      { reason: 'UnknownVariables', message },
      findings,
    );
  }
  if (remotes) {
    const message = `it was built without ${remotes}, since nothing is fetched`;
    addBuildFinding(build, ['spec', 'path'], 'note', { reason: 'RemoteLeftOut', message }, findings);
  }
}

function addBuildFinding(
  { owner, self }: LocalBuild,
  at: readonly (string | number)[],
  severity: Severity,
  problem: Problem,
  findings: FindingCollector,
): void {
  if (owner) findings.addAtField(owner, at, severity, problem);
  else findings.addAtLine({ file: self.spec.path || '.' }, severity, problem);
}
