import { sourceOf } from '../../../api/kustomization.ts';
import { Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { shortList } from '../../../base/text.ts';
import { BuildFailure, KustomizeFailure } from '../../../engine/render/kustomize/failures.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { LocalBuild, MissingInputs } from '../walk/cluster.ts';
import type { SourceFiles } from '../walk/source-files.ts';
import type { FindingCollector, Problem, Severity } from './findings.ts';

/** Reports builds that fail, and says what was left out of the others. */
export function checkBuilds({ cluster, sources }: CheckoutIndex, findings: FindingCollector): void {
  for (const build of cluster.builds) checkBuild(build, findings);
  for (const { object, field, failure } of sources.faults)
    findings.addAtField(object, ['spec', field], 'error', failure);
  for (const owner of cluster.unbuilt) {
    findings.addAtField(owner, ['spec', 'sourceRef'], 'note', {
      reason: 'NotBuilt',
      message: `it was not built, because its files in ${sourceOf(owner.resource)} are not in this checkout`,
    });
  }
}

function checkBuild(build: LocalBuild, findings: FindingCollector): void {
  const { owner, source, outcome, missing } = build;
  const report = (severity: Severity, problem: Problem, at?: FieldPath) =>
    findings.addAtBuild(build, severity, problem, at);
  if (!(outcome instanceof Failure)) {
    for (const message of outcome.warnings ?? []) report('warning', { reason: 'ContentIgnored', message });
  } else if (mayLackFiles(outcome, missing, source)) {
    const message = `it can't be built from this checkout alone: ${outcome.message}`;
    report('note', { reason: 'NotBuilt', message }, outcome.field);
  } else if (outcome instanceof BuildFailure && outcome.place) {
    const { file, line } = outcome.place;
    findings.addAtLine({ file: source.checkoutPath(file) ?? file, line }, 'error', outcome, owner);
  } else report('error', outcome, outcome.field);

  if (missing.variables.length > 0) {
    const variables = shortList([...new Set(missing.variables)]);
    const message = `only the cluster has the value of ${variables}, so the fields that use it were not checked`;
    report('note', { reason: 'UnknownVariables', message }, ['spec', 'postBuild', 'substituteFrom']);
  }
  if (missing.remotes.length > 0) {
    const edits = [
      ...new Set(missing.remoteObjects.map(({ kind, name }) => (kind ? `${kind}/${name}` : name))),
    ];
    const andEdits = edits.length > 0 ? `, and so without its changes to ${shortList(edits)}` : '';
    const message = `it was built without ${shortList([...new Set(missing.remotes)])}, since nothing is fetched${andEdits}`;
    report('note', { reason: 'RemoteLeftOut', message });
  }
}

/** Whether the build may have failed for want of files that only the controller gets. */
export function mayLackFiles(
  failure: Failure,
  { remotes, encrypted }: MissingInputs,
  source: SourceFiles,
): boolean {
  if (source.partial && failure.code === 'NotInSource') return true;
  if (!(failure instanceof KustomizeFailure)) return false;
  return encrypted.length > 0 || (remotes.length > 0 && !failure.isLocal);
}
