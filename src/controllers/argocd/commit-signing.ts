/**
 * Argo CD checks the signature of a revision's last commit, which so vouches for all that is below it. A commit is
 * also valid in any repository that it is copied to. So Fairlead's signature is lent only where it adds no power.
 */
import { AppProject, type AppProjectSpec, appProjectSpec } from '../../api/application.ts';
import { Failure, unlessInvalid } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Clone } from '../../clients/git/clone.ts';
import type { Signer } from '../../clients/git/commit.ts';
import { exportGpgKey, gpgKeyIdsOf, signerFor } from '../../clients/git/sign.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { projectAllowsRepository } from '../../dialects/argo-repositories.ts';
import { parseApplication } from '../../engine/argocd/application.ts';
import { sourcesInRepository, trackedBranchOf } from '../../engine/argocd/git-destination.ts';
import type { GitDestination } from '../../engine/argocd/git-rights.ts';
import { acceptedKeysOf, listedKeysOf } from '../../engine/argocd/project-signatures.ts';
import { readSigningKey } from '../../engine/argocd/signing-key.ts';
import { verifySignature } from '../../engine/verify/git-signatures.ts';
import { coreKinds, dataOf } from '../../runtime/core-kinds.ts';
import type { AppRun } from './app-run.ts';
import { type GitCredentials, projectAccepts } from './git-credentials.ts';

const PUBLIC_KEYS = 'argocd-gpg-keys-cm';
/** In a signed commit, this ends Argo CD's check of the history. A message can hold an image's labels. */
const SEAL = /Argocd-gpg-seal:/i;

type Projects = ReadonlyMap<string, AppProjectSpec>;

export interface PlannedCommit {
  destination: GitDestination;
  branch: string;
  owner: GitCredentials['owner'];
  /** More than the credentials limit the write. */
  isLimited: boolean;
  /** Whether the Application could also make the change without a review. */
  mayWriteBase(): Promise<boolean>;
}

export interface CommitSigning {
  signer?: Signer | undefined;
  /** Sees the commit before it is pushed. `copiedFrom` is a commit whose changes it repeats. */
  check?(clone: Clone, commit: string, copiedFrom: string | undefined): Promise<void>;
}

interface Withheld {
  why: string;
  fix: string;
}

/** From `check`: the commit must not be signed, and needn't be. */
export class SignatureWithheld extends Error {
  readonly withheld: Withheld;

  constructor(withheld: Withheld) {
    super(withheld.why);
    this.withheld = withheld;
  }
}

export function reportUnsigned({ result }: AppRun, { why, fix }: Withheld): void {
  result.notices.push({
    reason: 'CommitNotSigned',
    message: `Its commits are not signed, since ${why}. ${fix}`,
  });
}

/** Throws if the commit would stop Applications that verify the branch. */
export async function planSigning(run: AppRun, planned: PlannedCommit): Promise<CommitSigning> {
  const { settings, ctx } = run;
  const key = await signingKeyOf(run);
  if (!key && !planned.isLimited) return {};
  const ids = key?.ids ?? [];
  const listing = ctx.observations.all(AppProject, settings.namespace, verifyingView);
  // Without the projects, there is no telling what a GnuPG signature would open.
  const projects: Projects = new Map(await (ids.length > 0 ? listing : unlessForbidden(listing)));
  const hasKey = (keys: readonly string[] | undefined) => ids.some((id) => keys?.includes(id));
  const trusting: Projects = new Map([...projects].filter(([, project]) => hasKey(listedKeysOf(project))));
  const withheld = key && (await whyWithheld(run, planned, trusting));
  const { url } = planned.destination;

  const required = await keysRequiredOn(planned, projects, run);
  if (required.length > 0 && (!key || withheld))
    throw wouldStop(
      planned.branch,
      'an unsigned commit',
      withheld?.fix ?? 'Give Fairlead a GnuPG key that their projects list, with --git-commit-signing-key',
    );
  if (!required.every(hasKey)) {
    const fix = ids[0]
      ? `Have the key ${ids.at(-1)} added to their projects`
      : 'Give Fairlead a GnuPG key, since Argo CD verifies no other';
    throw wouldStop(planned.branch, "a commit with Fairlead's key", fix);
  }
  if (withheld) reportUnsigned(run, withheld);
  if (!key || withheld) return {};

  const vouchedTo = [...trusting.values()]
    .filter((project) => lists(project, url))
    .map((project) => acceptedKeysOf(project, url) ?? listedKeysOf(project));
  const check = trusting.size > 0 ? await checkFor(run, planned.branch, required, vouchedTo) : undefined;
  return { signer: key.signer, check };
}

async function signingKeyOf({ settings, ctx }: AppRun) {
  const named = readSigningKey(settings.signing);
  if (!named) return undefined;
  try {
    const key = 'keyId' in named ? await exportGpgKey(named.keyId, ctx.signal) : named;
    const signer = await signerFor(key, ctx.signal);
    return { signer, ids: key.type === 'gpg' ? await gpgKeyIdsOf(key, ctx.signal) : [] };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const fix =
      'Have the administrator give it a file with one private key that can sign, and has no passphrase';
    throw error.wrap('--git-commit-signing-key').with({ fix });
  }
}

function verifyingView({ metadata, spec }: KubeObject) {
  const project = appProjectSpec.parse(spec);
  const { signatureKeys, sourceIntegrity } = project;
  return signatureKeys.length > 0 || sourceIntegrity ? ([metadata.name, project] as const) : undefined;
}

function lists(project: AppProjectSpec, url: string): boolean {
  return unlessInvalid(() => projectAllowsRepository(project, url)) ?? false;
}

async function whyWithheld({ app, settings, ctx }: AppRun, planned: PlannedCommit, trusting: Projects) {
  const isAdmin = app.namespace !== settings.namespace && ctx.tenancy.adminNamespaces.matches(app.namespace);
  if (settings.multiTenant && planned.owner !== 'argocd' && !isAdmin)
    return {
      why: "Fairlead lends its key only with Argo CD's credentials",
      fix: 'Use the write-back method git',
    };
  if (trusting.size === 0) return undefined;
  const own = trusting.get(app.project);
  if (
    !own ||
    !unlessInvalid(() => projectAccepts(own, app, settings.namespace)) ||
    !lists(own, planned.destination.url)
  ) {
    return {
      why: "a project trusts Fairlead's key, and this Application's project doesn't for this repository",
      fix: `Have the key added to the AppProject ${app.project}, if it is to write what Argo CD verifies`,
    };
  }
  if (await planned.mayWriteBase()) return undefined;
  return {
    why: 'it may only propose changes, and a signed one could be deployed unreviewed',
    fix: 'Sign the merge',
  };
}

/** For each source that tracks the branch under a project that verifies it, the keys that the project accepts. */
async function keysRequiredOn(
  { destination: { url, proposalBranch, defaultBranch }, branch }: PlannedCommit,
  projects: Projects,
  { settings, applications }: AppRun,
): Promise<string[][]> {
  if (projects.size === 0 || branch === proposalBranch) return [];
  const verified = applications.list().flatMap((object) => {
    const app = unlessInvalid(() => parseApplication(object));
    const project = app && projects.get(app.project);
    if (!app || !project) return [];
    // Otherwise any tenant could stop others' writes, by naming a project that isn't its own.
    if (!unlessInvalid(() => projectAccepts(project, app, settings.namespace)) || !lists(project, url))
      return [];
    return sourcesInRepository(app, url).flatMap(({ repoURL, targetRevision }) => {
      const keys = acceptedKeysOf(project, repoURL);
      return keys ? [{ keys, tracked: trackedBranchOf(targetRevision) }] : [];
    });
  });
  const fallback = verified.some(({ tracked }) => tracked === undefined) ? await defaultBranch() : undefined;
  return verified.filter(({ tracked }) => (tracked ?? fallback) === branch).map(({ keys }) => keys);
}

/** Verifies as Argo CD will. `vouchedTo` has the keys of each project that would accept Fairlead's signature. */
async function checkFor(
  { settings: { namespace }, ctx }: AppRun,
  branch: string,
  required: readonly string[][],
  vouchedTo: readonly string[][],
): Promise<CommitSigning['check']> {
  const configMap = await ctx.observations.live(coreKinds.ConfigMap, { name: PUBLIC_KEYS, namespace });
  const keys = { pgp: Object.values(configMap ? dataOf(configMap) : {}).map(String), ssh: [] };
  return async (clone, commit, copiedFrom) => {
    const faultOf = async (id: string, accepted: readonly string[][]) => {
      if (accepted.length === 0) return undefined;
      const verdict = await verifySignature(clone, { type: 'commit', id }, keys, ctx.signal);
      if ('fault' in verdict) return verdict.fault;
      const isAccepted = accepted.every((ids) => ids.includes(verdict.subkey ?? verdict.key));
      return isAccepted
        ? undefined
        : `is signed with the key ${verdict.subkey ?? verdict.key}, which a project doesn't list`;
    };
    const own = await faultOf(commit, required);
    if (own)
      throw wouldStop(
        branch,
        `a commit that ${own}`,
        `Have Fairlead's public key added to ${namespace}/${PUBLIC_KEYS} and to their projects`,
      );

    const withhold = (why: string, fix: string) =>
      required.length > 0 ? refusal(why, fix) : new SignatureWithheld({ why, fix });
    const text = (await clone.readObject(commit)).toString();
    if (SEAL.test(text))
      throw withhold(
        "the commit's message has Argo CD's seal trailer",
        "Remove it from the image's labels, or from the template",
      );
    const [, parent] = /^parent (\w+)$/m.exec(text) ?? [];
    for (const id of [parent, copiedFrom]) {
      const fault = id && (await faultOf(id, vouchedTo));
      if (!fault) continue;
      throw withhold(
        `the commit ${id.slice(0, 12)} ${fault}, and Fairlead's signature would make Argo CD accept its changes`,
        id === parent
          ? "Review it, and add a commit with a key that is in each project that has Fairlead's key and this repository"
          : `Merge or close the pull request from ${branch}`,
      );
    }
  };
}

function wouldStop(branch: string, commit: string, fix: string): Failure {
  return refusal(
    `Argo CD verifies the signatures on the branch ${branch}, so ${commit} would stop its Applications`,
    `${fix}; or propose a pull request, with the annotation fairlead.dev/pull-request`,
  );
}

function refusal(message: string, fix: string): Failure {
  return new Failure('AccessDenied', message, { fix, terminal: true });
}
