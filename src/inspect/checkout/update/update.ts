import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { ImageRef } from '../../../api/image-policy.ts';
import { groupBy } from '../../../base/collections.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { joinImage } from '../../../clients/oci/name.ts';
import { copyTree, MemoryTree, memoryFile } from '../../../engine/artifacts/memory-tree.ts';
import { ImageUpdatePlanner } from '../../../engine/images/fields/plan.ts';
import { claimedFieldKey, type PolicyClaim, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import { tenancySettings } from '../../../runtime/access/settings.ts';
import { checkBuilds } from '../check/builds.ts';
import { type Finding, FindingCollector } from '../check/findings.ts';
import {
  type AutomationJob,
  type KnownPolicy,
  placeholderImage,
  planRequestFor,
} from '../walk/automations.ts';
import { Checkout } from '../walk/checkout.ts';
import { CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredObject } from '../walk/cluster.ts';
import { FieldLocator } from '../walk/locate.ts';
import { walkCheckout } from '../walk/walk.ts';
import { LocalImageResolver } from './image-resolver.ts';
import { scopeOfUpdate, type UpdateScope } from './scope.ts';
import { type FileEdit, writeEdits } from './write.ts';

const PARALLEL_SCANS = 8;

export interface UpdateOptions {
  /** Entry points. By default they are discovered. */
  paths?: readonly string[] | undefined;
  dryRun: boolean;
  mirrors: Mirrors;
  signal: AbortSignal;
  /** Called before the first scan, and after each policy. */
  onProgress(progress: { done: number; total: number; last?: PolicyChoice }): void;
}

export interface PolicyChoice {
  /** `namespace:name`. */
  policy: string;
  /** Absent if the policy failed. */
  image?: ImageRef;
}

export interface UpdateReport {
  choices: PolicyChoice[];
  changes: { file: string; line: number; policy: string; from: string; to: string }[];
  /** A unified diff, which `git apply` takes. */
  diff: string;
  findings: Finding[];
}

/** Scans, chooses and edits a working tree, as its automations would edit the repository. */
export async function updateCheckout(folder: string, options: UpdateOptions): Promise<UpdateReport> {
  const checkout = await Checkout.open(folder);
  const run = new LocalUpdate(checkout, options);
  const report = await run.plan();
  if (!options.dryRun) await writeEdits(checkout.root, run.edits);
  return report;
}

class LocalUpdate {
  readonly edits: FileEdit[] = [];
  readonly #checkout: Checkout;
  readonly #options: UpdateOptions;
  readonly #findings: FindingCollector;
  readonly #planner = new ImageUpdatePlanner();
  readonly #chosen = new Map<DeclaredObject, ImageRef>();

  constructor(checkout: Checkout, options: UpdateOptions) {
    this.#checkout = checkout;
    this.#options = options;
    this.#findings = new FindingCollector(new FieldLocator(checkout));
  }

  async plan(): Promise<UpdateReport> {
    const scope = await this.#scope();
    const choices = await this.#choose(scope);
    for (const job of scope.jobs) this.#dropConflictingChoices(job);
    const changes = await this.#edit(scope);
    const diff = this.edits.map(diffOf).join('');
    const findings = (await this.#findings.all()).filter(({ severity }) => severity !== 'note');
    return { choices, changes, diff, findings };
  }

  async #scope(): Promise<UpdateScope> {
    const { paths, signal } = this.#options;
    const indexes = CheckoutIndex.allOf(
      await walkCheckout(this.#checkout, { paths, remoteBases: true, signal }),
      tenancySettings(),
    );
    for (const index of indexes) checkBuilds(index, this.#findings);
    return scopeOfUpdate(this.#checkout, indexes, Boolean(paths?.length), this.#findings);
  }

  /** Scans only for the policies that a marker or an annotation uses. */
  async #choose({ jobs, covers }: UpdateScope): Promise<PolicyChoice[]> {
    const used = new Map<DeclaredObject, { policy: KnownPolicy; claims: PolicyClaim[] }>();
    for (const job of jobs) {
      const request = planRequestFor(job, placeholderImage, {
        ...this.#options,
        tree: this.#checkout.yamlFiles,
      });
      const plan = await this.#planner.plan({ ...request, holds: () => true });
      const claimsByPolicy = groupBy(
        plan.claims.filter(({ file }) => covers(file)),
        ({ policy }) => policy,
      );
      for (const policy of job.policies.filter(isActive)) {
        const claims = [
          ...(used.get(policy.declared)?.claims ?? []),
          ...(claimsByPolicy.get(policyKey(policy)) ?? []),
        ];
        if (claims.length > 0) used.set(policy.declared, { policy, claims });
      }
    }

    const resolver = new LocalImageResolver(this.#options.mirrors, this.#options.signal);
    const progress = { done: 0, total: used.size };
    this.#options.onProgress(progress);
    return mapLimited([...used.values()], PARALLEL_SCANS, async ({ policy, claims }) => {
      try {
        this.#chosen.set(policy.declared, await resolver.choose(policy, claims));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        this.#findings.addAtField(policy.declared, ['metadata', 'name'], 'error', error);
      }
      const last = { policy: policyKey(policy), image: this.#chosen.get(policy.declared) };
      progress.done += 1;
      this.#options.onProgress({ ...progress, last });
      return last;
    });
  }

  /** Clusters may have policies of the same name. Without an automation, a marker could mean any of them. */
  #dropConflictingChoices({ policies }: AutomationJob): void {
    for (const [key, sameName] of groupBy(policies, policyKey)) {
      const images = sameName
        .map(({ declared }) => this.#chosen.get(declared))
        .map((it) => it && joinImage(it));
      if (new Set(images).size === 1) continue;
      for (const { declared } of sameName) this.#chosen.delete(declared);
      this.#findings.addAtField(sameName[0].declared, ['metadata', 'name'], 'error', {
        reason: 'PolicyConflict',
        message: `the entry points have policies named ${key} that choose different images, so their values were not updated`,
        fix: 'Name one entry point at a time with --path',
      });
    }
  }

  /** Each automation plans on the previous one's result, and may not change a value that an earlier one set. */
  async #edit({ jobs, covers }: UpdateScope): Promise<UpdateReport['changes']> {
    const tree = new MemoryTree();
    await copyTree(this.#checkout.yamlFiles, '', tree, '');
    const settled = new Set<string>();
    const changes: UpdateReport['changes'] = [];
    for (const job of jobs) {
      const request = planRequestFor(job, ({ declared }) => this.#chosen.get(declared), {
        ...this.#options,
        tree,
      });
      const holds = (change: PolicyClaim) => !covers(change.file) || settled.has(claimedFieldKey(change));
      const plan = await this.#planner.plan({ ...request, holds });
      for (const [file, bytes] of plan.files) tree.addFile(file, memoryFile(bytes));
      for (const claim of plan.claims) if (claim.wanted !== undefined) settled.add(claimedFieldKey(claim));
      for (const { file, line, policy, current, wanted } of plan.changes)
        changes.push({ file, line, policy, from: current, to: wanted });
      for (const { failure, ...place } of plan.faults)
        if (covers(place.file)) this.#findings.addAtLine(place, 'error', failure);
      for (const change of plan.held.filter(({ file }) => covers(file))) {
        this.#findings.addAtLine(change, 'error', {
          reason: 'PolicyConflict',
          message: `two automations want different values here: ${change.current} and ${change.wanted}`,
          fix: 'Narrow their spec.update.path, or name one cluster with --path',
        });
      }
    }
    for (const file of new Set(changes.map((change) => change.file).sort())) {
      this.edits.push({
        file,
        before: await this.#checkout.yamlFiles.read(file),
        after: await tree.read(file),
      });
    }
    return changes;
  }
}

function isActive({ excluded, policy, repository }: AutomationJob['policies'][number]): boolean {
  return !excluded && !policy?.resource.spec.suspend && !repository?.resource.spec.suspend;
}

/** To Git, a byte order mark is part of the first line. */
function diffText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : decodeFileText(bytes);
}

function diffOf({ file, before, after }: FileEdit): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(
    `a/${file}`,
    `b/${file}`,
    diffText(before),
    diffText(after),
    undefined,
    undefined,
    options,
  );
}
