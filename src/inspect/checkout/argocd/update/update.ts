/** Chooses versions for a checkout's Applications, and edits its files as their write-back would. */
import { hasDryRunAnnotation } from '../../../../api/annotations.ts';
import { hasSuspendAnnotation } from '../../../../api/application-requests.ts';
import { ImageUpdater } from '../../../../api/image-updater.ts';
import { mapLimited } from '../../../../base/concurrency.ts';
import { Failure, orFailure } from '../../../../base/failure.ts';
import { formatRef, keyOf } from '../../../../base/objects.ts';
import { draftCommit } from '../../../../engine/argocd/commit-draft.ts';
import type { FollowedImage } from '../../../../engine/argocd/followed-image.ts';
import { type ChosenImage, describeLocation } from '../../../../engine/argocd/image-location.ts';
import { formatVersion } from '../../../../engine/images/fields/image-field.ts';
import { type SourceFiles, withFiles } from '../../../../engine/render/argocd/source-files.ts';
import { decodeFileText } from '../../../../engine/yaml-edit/encoding.ts';
import { tryParse } from '../../../../runtime/observations.ts';
import { validate } from '../../../validate.ts';
import type { FindingCollector } from '../../check/findings.ts';
import type { PolicyChoice, UpdateOptions, ValueChange } from '../../update/report.ts';
import { isOutsideRepository } from '../../update/write.ts';
import type { Checkout } from '../../walk/checkout.ts';
import { withStarsForPlaceholders } from '../../walk/placeholders.ts';
import { PARALLEL_BUILDS } from '../../walk/walker.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import { hasUnknownPart } from '../argo-object.ts';
import { ArgoFindings } from '../declarations.ts';
import { type DeployedImages, deployedImages, reportUnusedImages } from '../deployed-images.ts';
import { type FollowedApplication, followedApplications } from '../followed.ts';
import { reportMisspeltKinds } from '../misspelt-kinds.ts';
import { isInGit, type Placed, place } from '../place.ts';
import { ignoringParentOf } from '../reverts.ts';
import { withinRights } from '../rights.ts';
import { reportOriginFaults, reportUnrendered } from '../unrendered.ts';
import { editManifest, type SpecWrite } from './manifest-edit.ts';
import { VersionChooser } from './registries.ts';

interface Job {
  followed: FollowedApplication;
  deployed: DeployedImages;
  chosen: Map<FollowedImage, ChosenImage>;
}

export class ApplicationUpdate {
  readonly #argo: ArgoCheckout;
  readonly #checkout: Checkout;
  readonly #jobs: readonly Job[];
  readonly #edits = new Map<string, Buffer>();
  readonly #changes: ValueChange[] = [];
  /** Who has settled each place in Git, and on which version. */
  readonly #settled = new Map<string, { by: string; version: string }>();

  static async prepare(argo: ArgoCheckout, checkout: Checkout, collector: FindingCollector) {
    const findings = new ArgoFindings(checkout, collector);
    reportOriginFaults(argo, findings);
    reportMisspeltKinds(argo, findings);
    reportInvalidUpdaters(argo, findings);
    const active = followedApplications(argo, findings).filter((followed) => {
      const why = whyNeverWritten(followed);
      const problem = { reason: 'Skipped', message: `it was not updated, because ${why}` };
      if (why) findings.add(followed.declared, ['metadata', 'name'], 'note', problem);
      return !why;
    });
    const jobs = await mapLimited(active, PARALLEL_BUILDS, async (followed) => {
      const deployed = await deployedImages(followed.app, argo.sources, argo.workingTree);
      reportUnrendered(followed, deployed, argo, findings);
      return { followed, deployed, chosen: new Map() };
    });
    reportUnusedImages(jobs);
    // No edit could be proved for a source that isn't rendered.
    const provable = jobs.filter(
      ({ deployed }) => deployed.failures.length === 0 || deployed.images.length > 0,
    );
    return new ApplicationUpdate(argo, checkout, provable);
  }

  private constructor(argo: ArgoCheckout, checkout: Checkout, jobs: readonly Job[]) {
    this.#argo = argo;
    this.#checkout = checkout;
    this.#jobs = jobs;
  }

  /** One for each image in use. */
  scans(options: UpdateOptions): Array<() => Promise<PolicyChoice>> {
    const chooser = new VersionChooser(this.#argo, options);
    return this.#jobs.flatMap(({ followed, deployed, chosen }) =>
      followed.images
        .filter((image) => !deployed.lacks(image))
        .map((image) => async () => {
          const policy = labelOf(followed, image);
          const version = await orFailure(() =>
            chooser.choose(
              followed,
              image,
              deployed.versionsOf(image).flatMap(({ tag }) => tag ?? []),
            ),
          );
          if (version instanceof Failure) {
            followed.report(image, 'error', version);
            return { policy };
          }
          chosen.set(image, { followed: image, version, labels: async () => ({}) });
          return { policy, image: { name: image.image.name, ...version } };
        }),
    );
  }

  /** Goes on from the `earlier` edits. Resolves with the new content of each file that either has changed. */
  async edit(
    earlier: ReadonlyMap<string, Buffer>,
  ): Promise<{ files: Map<string, Buffer>; changes: ValueChange[] }> {
    for (const [file, bytes] of earlier) this.#edits.set(file, bytes);
    const inGit = this.#jobs.filter(({ followed }) => followed.writeBack.method.type === 'git');
    for (const job of inGit) await this.#writeToGit(job);
    // An edit of a shared base may have moved an Application that was current when its turn came.
    if (this.#changes.length > 0) for (const job of inGit) await this.#writeToGit(job);
    await this.#writeToManifests(this.#jobs.filter((job) => !inGit.includes(job)));
    return { files: this.#edits, changes: this.#changes };
  }

  get #files(): SourceFiles {
    return withFiles(this.#argo.workingTree, this.#edits);
  }

  /** Those that a render has proved, and that the controller may write. */
  async #place({ followed, chosen }: Job): Promise<Placed[]> {
    const files = this.#files;
    const deployed = await deployedImages(followed.app, this.#argo.sources, files);
    const images = followed.images.flatMap((image) => chosen.get(image) ?? []);
    const placed = await place(followed, images, deployed, this.#argo, files);
    return (await withinRights(followed, placed, this.#argo)).filter((one) => {
      const why = this.#whyNotHere(one);
      if (why)
        followed.report(one.followed, 'note', {
          reason: 'NotRendered',
          message: `it was not written, because ${why}`,
        });
      return !why;
    });
  }

  #whyNotHere(placed: Placed): string | undefined {
    if (isInGit(placed)) {
      const { url, branch, path } = placed;
      if (!this.#argo.sources.repository.holds(url, branch))
        return `it goes to ${url} at ${branch ?? 'HEAD'}, which is not this checkout`;
      if (hasUnknownPart(path)) return 'only the cluster has the name of its file';
    }
    return placed.rendered ? undefined : 'no render could prove the edit';
  }

  async #writeToGit(job: Job): Promise<void> {
    const { followed } = job;
    for (const placed of (await this.#place(job)).filter(isInGit)) {
      const own = { by: labelOf(followed, placed.followed), version: formatVersion(placed.version) };
      const first = this.#settled.get(describeLocation(placed)) ?? own;
      if (placed.isInPlace) this.#settled.set(describeLocation(placed), first);
      if (!placed.needsWrite) continue;
      if (first.version !== own.version) {
        followed.report(placed.followed, 'error', {
          reason: 'PolicyConflict',
          message: `it wants ${own.version} as ${describeLocation(placed)}, and ${first.by} wants ${first.version}`,
          fix: 'Give each Application a write-back target of its own, or name one with --path',
        });
        continue;
      }
      const draft = await draftCommit(this.#files.tree, followed.app, [placed], () => false);
      for (const { file, failure } of draft.problems)
        followed.report(placed.followed, 'error', file ? failure.wrap(file) : failure);
      for (const [file, bytes] of draft.files) await this.#record(job, placed, file, bytes);
    }
  }

  async #writeToManifests(jobs: readonly Job[]): Promise<void> {
    const writes: (SpecWrite & { job: Job })[] = [];
    for (const job of jobs)
      for (const placed of await this.#place(job))
        if (placed.needsWrite) writes.push({ job, placed, declared: job.followed.declared });
    for (const write of writes) {
      const { job, placed, declared } = write;
      const context = { argo: this.#argo, checkout: this.#checkout, files: this.#files, writes };
      const edit = await orFailure(() => editManifest(write, context));
      if (edit instanceof Failure) job.followed.report(placed.followed, 'error', edit);
      else if (edit) await this.#record(job, placed, edit.file, edit.bytes);
      const parent = !(edit instanceof Failure) && ignoringParentOf(declared, placed);
      if (parent) {
        job.followed.report(placed.followed, 'warning', {
          reason: 'ChangeIgnored',
          message: `${formatRef(parent.id)} ignores this part of the Application, so only the controller changes it in the cluster`,
          fix: 'To update it from a checkout, use the write-back method git',
        });
      }
    }
  }

  async #record({ followed, deployed }: Job, placed: Placed, named: string, bytes: Buffer): Promise<void> {
    const { tree } = this.#files;
    const file = tree.realPath?.(named) ?? named;
    if (await isOutsideRepository(this.#checkout.root, file)) {
      const message = `it was not written, because ${file} is outside this repository`;
      return followed.report(placed.followed, 'note', { reason: 'NotRendered', message });
    }
    const before = tree.entry(file) ? await tree.read(file) : Buffer.alloc(0);
    this.#edits.set(file, bytes);
    const { tag, digest } = placed.version;
    this.#changes.push({
      file,
      line: changedLine(before, bytes, digest ?? tag),
      policy: labelOf(followed, placed.followed),
      from: deployed.versionsOf(placed.followed).map(formatVersion)[0] ?? '',
      to: formatVersion(placed.version),
    });
  }
}

function whyNeverWritten({ declared: { object }, claim }: FollowedApplication): string | undefined {
  if (hasSuspendAnnotation(object)) return 'it is suspended';
  if (hasDryRunAnnotation(object)) return 'it is in a dry run';
  if (claim?.isSuspended) return `${formatRef(claim.updater)} is suspended`;
  return claim?.isDryRun ? `${formatRef(claim.updater)} is in a dry run` : undefined;
}

function labelOf({ declared }: FollowedApplication, { label }: FollowedImage): string {
  return withStarsForPlaceholders(`${keyOf(declared.id)}:${label}`);
}

/** The first line with `text`, from the first that differs. */
function changedLine(before: Buffer, after: Buffer, text: string): number {
  const [old, fresh] = [before, after].map((bytes) => decodeFileText(bytes).split(/\r\n?|\n/));
  const start = fresh?.findIndex((line, index) => line !== old?.[index]) ?? 0;
  return Math.max(start, fresh?.findIndex((line, index) => index >= start && line.includes(text)) ?? 0) + 1;
}

/** The Applications that it would select are unknown, so they can't report it. */
function reportInvalidUpdaters(argo: ArgoCheckout, findings: ArgoFindings): void {
  for (const declared of argo.ofType(ImageUpdater)) {
    const updater = tryParse(ImageUpdater, declared.object);
    if (updater && !validate(updater).some(({ blocking }) => blocking)) continue;
    findings.add(declared, ['metadata', 'name'], 'error', {
      reason: 'UpdateFailed',
      message: 'it is invalid, so its edits were not made',
      fix: 'Run "fairlead check" to see why',
    });
  }
}
