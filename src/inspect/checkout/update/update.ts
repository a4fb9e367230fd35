import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { ImageRef } from '../../../api/image-policy.ts';
import { groupBy } from '../../../base/collections.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { compareText } from '../../../base/text.ts';
import { joinImage } from '../../../clients/oci/name.ts';
import { copyTree, MemoryTree, memoryFile } from '../../../engine/artifacts/memory-tree.ts';
import { ImageUpdatePlanner } from '../../../engine/images/fields/plan.ts';
import { claimedFieldKey, type PolicyClaim, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import { checkBuilds } from '../check/builds.ts';
import { FindingCollector } from '../check/findings.ts';
import { checkResourceSets } from '../check/resource-sets.ts';
import {
  type AutomationJob,
  type KnownPolicy,
  placeholderImage,
  planRequestFor,
} from '../walk/automations.ts';
import { Checkout } from '../walk/checkout.ts';
import type { DeclaredObject } from '../walk/cluster.ts';
import { walkDeployments } from '../walk/deployments.ts';
import { LocalImageResolver } from './image-resolver.ts';
import type { PolicyChoice, UpdateOptions, UpdateReport } from './report.ts';
import { scopeOfUpdate, type UpdateScope } from './scope.ts';
import { type FileEdit, writeEdits } from './write.ts';

const PARALLEL_SCANS = 8;

interface UpdateRun extends UpdateOptions, UpdateScope {
  tree: FileTree;
  findings: FindingCollector;
  planner: ImageUpdatePlanner;
  chosen: Map<DeclaredObject, ImageRef>;
}

/** Scans, chooses and edits a working tree, as its automations would edit the repository. */
export async function updateCheckout(folder: string, options: UpdateOptions): Promise<UpdateReport> {
  const checkout = await Checkout.open(folder);
  const charts = async () => (await import('../argocd/update/registries.ts')).chartFetcher(options);
  const { indexes, argo } = await walkDeployments(checkout, { ...options, charts });
  const findings = new FindingCollector(checkout);
  for (const index of indexes) {
    checkBuilds(index, findings);
    checkResourceSets(index, findings);
  }
  const scope = await scopeOfUpdate(checkout, indexes, Boolean(options.paths?.length), findings);
  const planner = new ImageUpdatePlanner();
  const run = { ...options, ...scope, tree: checkout.yamlFiles, findings, planner, chosen: new Map() };

  const applications =
    argo &&
    (await (await import('../argocd/update/update.ts')).ApplicationUpdate.prepare(argo, checkout, findings));
  const choices = await runScans(
    [...(await policyScans(run)), ...(applications?.scans(options) ?? [])],
    options,
  );
  for (const job of scope.jobs) dropConflictingChoices(job, run);
  const ofPolicies = await planEdits(run);
  const ofApplications = await applications?.edit(ofPolicies.files);
  const changes = [...ofPolicies.changes, ...(ofApplications?.changes ?? [])];
  const edits: FileEdit[] = [];
  for (const [file, after] of [...(ofApplications ?? ofPolicies).files].sort(([a], [b]) =>
    compareText(a, b),
  )) {
    const exists = checkout.tree.entry(file) ?? checkout.yamlFiles.entry(file);
    edits.push({ file, before: exists && (await checkout.read(file)), after });
  }
  // The only notes that matter here say that an Application was skipped.
  const problems = (await findings.all()).filter(
    ({ severity, reason }) => severity !== 'note' || ['NotRendered', 'Skipped'].includes(reason),
  );
  const diff = edits.map(diffOf).join('');
  if (!options.dryRun) await writeEdits(checkout.root, edits);
  return { choices, changes, diff, findings: problems };
}

/** Scans only for the policies that a marker or an annotation uses. */
async function policyScans(run: UpdateRun): Promise<Array<() => Promise<PolicyChoice>>> {
  const { jobs, covers, tree, planner, chosen, signal } = run;
  const used = new Map<DeclaredObject, { policy: KnownPolicy; claims: PolicyClaim[] }>();
  for (const job of jobs) {
    const plan = await planner.plan({
      ...planRequestFor(job, placeholderImage),
      tree,
      signal,
      holds: () => true,
    });
    // No tag is chosen for a policy that is refused everywhere, so a later plan would not come to its refusals.
    for (const { failure, ...place } of plan.faults)
      if (place.deniedToTenant && covers(place.file)) run.findings.addAtLine(place, 'error', failure);
    const covered = plan.claims.filter(({ file }) => covers(file));
    const claimsByPolicy = groupBy(covered, ({ policy }) => policy);
    for (const policy of job.policies.filter(isActive)) {
      const earlier = used.get(policy.declared)?.claims ?? [];
      const claims = [...earlier, ...(claimsByPolicy.get(policyKey(policy)) ?? [])];
      if (claims.length > 0) used.set(policy.declared, { policy, claims });
    }
  }

  const resolver = new LocalImageResolver(run);
  return [...used.values()].map(({ policy, claims }) => async () => {
    const choice = await orFailure(() => resolver.choose(policy, claims));
    if (choice instanceof Failure)
      run.findings.addAtField(policy.declared, ['metadata', 'name'], 'error', choice);
    else chosen.set(policy.declared, choice);
    return { policy: policyKey(policy), image: chosen.get(policy.declared) };
  });
}

function runScans(scans: ReadonlyArray<() => Promise<PolicyChoice>>, { onProgress }: UpdateOptions) {
  const progress = { done: 0, total: scans.length };
  onProgress(progress);
  return mapLimited(scans, PARALLEL_SCANS, async (scan) => {
    const last = await scan();
    progress.done += 1;
    onProgress({ ...progress, last });
    return last;
  });
}

function isActive({ excluded, policy, repository }: KnownPolicy): boolean {
  return !excluded && !policy?.spec.suspend && !repository?.spec.suspend;
}

/** Clusters may have policies of the same name. Without an automation, a marker could mean any of them. */
function dropConflictingChoices({ policies }: AutomationJob, { chosen, findings }: UpdateRun): void {
  for (const [key, sameName] of groupBy(policies, policyKey)) {
    const images = sameName.map(({ declared }) => chosen.get(declared)).map((it) => it && joinImage(it));
    if (new Set(images).size === 1) continue;
    for (const { declared } of sameName) chosen.delete(declared);
    findings.addAtField(sameName[0].declared, ['metadata', 'name'], 'error', {
      reason: 'PolicyConflict',
      message: `the entry points have policies named ${key} that choose different images, so their values were not updated`,
      fix: 'Name one entry point at a time with --path',
    });
  }
}

/** Each automation plans on the previous one's result, and may not change a value that an earlier one set. */
async function planEdits({ jobs, covers, tree: original, findings, planner, chosen, signal }: UpdateRun) {
  const tree = new MemoryTree();
  await copyTree(original, '', tree, '');
  const settled = new Set<string>();
  const holds = (change: PolicyClaim) => !covers(change.file) || settled.has(claimedFieldKey(change));
  const changes: UpdateReport['changes'] = [];
  for (const job of jobs) {
    const request = planRequestFor(job, ({ declared }) => chosen.get(declared));
    const plan = await planner.plan({ ...request, tree, signal, holds });
    for (const [file, bytes] of plan.files) tree.addFile(file, memoryFile(bytes));
    for (const claim of plan.claims) if (claim.wanted !== undefined) settled.add(claimedFieldKey(claim));
    for (const { file, line, policy, current, wanted } of plan.changes)
      changes.push({ file, line, policy, from: current, to: wanted });
    for (const { failure, ...place } of plan.faults)
      if (covers(place.file)) findings.addAtLine(place, 'error', failure);
    for (const change of plan.held.filter(({ file }) => covers(file))) {
      findings.addAtLine(change, 'error', {
        reason: 'PolicyConflict',
        message: `two automations want different values here: ${change.current} and ${change.wanted}`,
        fix: 'Narrow their spec.update.path, or name one cluster with --path',
      });
    }
  }
  const files = new Map<string, Buffer>();
  for (const { file } of changes) files.set(file, await tree.read(file));
  return { changes, files };
}

/** To Git, a byte order mark is part of the first line. */
function diffText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : decodeFileText(bytes);
}

function diffOf({ file, before, after }: FileEdit): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const [old, fresh] = [before ? diffText(before) : '', diffText(after)];
  return createTwoFilesPatch(
    before ? `a/${file}` : '/dev/null',
    `b/${file}`,
    old,
    fresh,
    undefined,
    undefined,
    options,
  );
}
