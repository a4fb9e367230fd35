import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { ImageRef } from '../../../api/image-policy.ts';
import { groupBy } from '../../../base/collections.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { joinImage } from '../../../clients/oci/name.ts';
import { copyTree, fileOf, Snapshot } from '../../../engine/artifacts/snapshot.ts';
import { type Claim, placeOf, policyKey } from '../../../engine/images/fields/claims.ts';
import { Planner } from '../../../engine/images/fields/plan.ts';
import { textOf } from '../../../engine/yaml-edit/encoding.ts';
import { tenancySettings } from '../../../runtime/access/settings.ts';
import { checkBuilds } from '../check/builds.ts';
import { type Finding, Findings } from '../check/findings.ts';
import { anyChoice, type Follower, type KnownPolicy, planRequest } from '../walk/automations.ts';
import { Checkout } from '../walk/checkout.ts';
import type { Declared } from '../walk/cluster.ts';
import { Locator } from '../walk/locate.ts';
import { walkCheckout } from '../walk/walk.ts';
import { World } from '../walk/world.ts';
import { Chooser } from './choices.ts';
import { scopeOfUpdate, type UpdateScope } from './scope.ts';
import { type FileEdit, writeEdits } from './write.ts';

const PARALLEL_SCANS = 8;

export interface UpdateOptions {
  /** Entry points. Default: those that can be found. */
  paths?: readonly string[] | undefined;
  dryRun: boolean;
  mirrors: Mirrors;
  signal: AbortSignal;
  /** Called before the first scan, and as each policy is settled. */
  onProgress(progress: { done: number; total: number; last?: Choice }): void;
}

export interface Choice {
  /** `namespace:name`. */
  policy: string;
  /** Absent if it could not choose. */
  image?: ImageRef;
}

export interface UpdateReport {
  choices: Choice[];
  changes: { file: string; line: number; policy: string; from: string; to: string }[];
  /** A unified diff, which `git apply` takes. */
  diff: string;
  findings: Finding[];
}

/** Scans, chooses and edits a working tree, as its automations would edit the repository. */
export async function update(folder: string, options: UpdateOptions): Promise<UpdateReport> {
  const checkout = await Checkout.open(folder);
  const run = new Update(checkout, options);
  const report = await run.plan();
  if (!options.dryRun) await writeEdits(checkout.root, run.edits);
  return report;
}

class Update {
  readonly edits: FileEdit[] = [];
  readonly #checkout: Checkout;
  readonly #options: UpdateOptions;
  readonly #findings: Findings;
  readonly #planner = new Planner();
  readonly #chosen = new Map<Declared, ImageRef>();

  constructor(checkout: Checkout, options: UpdateOptions) {
    this.#checkout = checkout;
    this.#options = options;
    this.#findings = new Findings(new Locator(checkout));
  }

  async plan(): Promise<UpdateReport> {
    const scope = await this.#scope();
    const choices = await this.#choose(scope);
    for (const follower of scope.followers) this.#dropDisputed(follower);
    const changes = await this.#edit(scope);
    const diff = this.edits.map(diffOf).join('');
    const findings = (await this.#findings.all()).filter(({ severity }) => severity !== 'note');
    return { choices, changes, diff, findings };
  }

  async #scope(): Promise<UpdateScope> {
    const { paths, signal } = this.#options;
    const worlds = World.allOf(
      await walkCheckout(this.#checkout, { paths, remoteBases: true, signal }),
      tenancySettings(),
    );
    for (const world of worlds) checkBuilds(world, this.#findings);
    return scopeOfUpdate(this.#checkout, worlds, Boolean(paths?.length), this.#findings);
  }

  /** Only the policies that some value follows are scanned for. */
  async #choose({ followers, covers }: UpdateScope): Promise<Choice[]> {
    const used = new Map<Declared, { policy: KnownPolicy; claims: Claim[] }>();
    for (const follower of followers) {
      const request = planRequest(follower, anyChoice, { ...this.#options, tree: this.#checkout.yamlFiles });
      const plan = await this.#planner.plan({ ...request, holds: () => true });
      const claimsByPolicy = groupBy(
        plan.claims.filter(({ file }) => covers(file)),
        ({ policy }) => policy,
      );
      for (const policy of follower.policies.filter(isActive)) {
        const claims = [
          ...(used.get(policy.declared)?.claims ?? []),
          ...(claimsByPolicy.get(policyKey(policy)) ?? []),
        ];
        if (claims.length > 0) used.set(policy.declared, { policy, claims });
      }
    }

    const chooser = new Chooser(this.#options.mirrors, this.#options.signal);
    const progress = { done: 0, total: used.size };
    this.#options.onProgress(progress);
    return mapLimited([...used.values()], PARALLEL_SCANS, async ({ policy, claims }) => {
      try {
        this.#chosen.set(policy.declared, await chooser.choose(policy, claims));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        this.#findings.on(policy.declared, ['metadata', 'name'], 'error', error);
      }
      const last = { policy: policyKey(policy), image: this.#chosen.get(policy.declared) };
      progress.done += 1;
      this.#options.onProgress({ ...progress, last });
      return last;
    });
  }

  /** Clusters may each have a policy of one name, and with no automation nothing tells whose a marker is. */
  #dropDisputed({ policies }: Follower): void {
    for (const [key, namesakes] of groupBy(policies, policyKey)) {
      const images = namesakes
        .map(({ declared }) => this.#chosen.get(declared))
        .map((it) => it && joinImage(it));
      if (new Set(images).size === 1) continue;
      for (const { declared } of namesakes) this.#chosen.delete(declared);
      this.#findings.on(namesakes[0].declared, ['metadata', 'name'], 'error', {
        reason: 'PolicyConflict',
        message: `the entry points have policies named ${key} that don't choose alike, so its values are left alone`,
        fix: 'Name one entry point at a time with --path',
      });
    }
  }

  /** Each automation plans on the result of the one before. A value that one has settled, a later one may not change. */
  async #edit({ followers, covers }: UpdateScope): Promise<UpdateReport['changes']> {
    const tree = new Snapshot();
    await copyTree(this.#checkout.yamlFiles, '', tree, '');
    const settled = new Set<string>();
    const changes: UpdateReport['changes'] = [];
    for (const follower of followers) {
      const request = planRequest(follower, ({ declared }) => this.#chosen.get(declared), {
        ...this.#options,
        tree,
      });
      const holds = (change: Claim) => !covers(change.file) || settled.has(placeOf(change));
      const plan = await this.#planner.plan({ ...request, holds });
      for (const [file, bytes] of plan.files) tree.addFile(file, fileOf(bytes));
      for (const claim of plan.claims) if (claim.wanted !== undefined) settled.add(placeOf(claim));
      for (const { file, line, policy, current, wanted } of plan.changes)
        changes.push({ file, line, policy, from: current, to: wanted });
      for (const { failure, ...place } of plan.faults)
        if (covers(place.file)) this.#findings.at(place, 'error', failure);
      for (const change of plan.held.filter(({ file }) => covers(file))) {
        this.#findings.at(change, 'error', {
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

function isActive({ excluded, policy, repository }: Follower['policies'][number]): boolean {
  return !excluded && !policy?.resource.spec.suspend && !repository?.resource.spec.suspend;
}

/** To Git, a byte order mark is part of the first line. */
function diffText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : textOf(bytes);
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
