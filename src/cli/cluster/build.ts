import { featureGates } from '../../api/flux-flags/gates.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { asFailure, describeError, Failure, usageError } from '../../base/failure.ts';
import { stringifyJson, textAt } from '../../base/json.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { formatRef, type KubeObject, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { loadClusterConfig } from '../../clients/kube/config.ts';
import { normalizeManifest } from '../../engine/apply/ssa/normalize/normalize.ts';
import {
  definitionInCheckout,
  definitionInFile,
  definitionOfLive,
  type OwnerQuery,
} from '../../inspect/checkout/diff/definition.ts';
import { maskSecrets } from '../../inspect/checkout/diff/mask.ts';
import { renderOwners } from '../../inspect/checkout/diff/render.ts';
import { LocalTenancy } from '../../inspect/checkout/diff/tenancy.ts';
import { type FolderFlags, openFolders, type Workspace } from '../../inspect/checkout/diff/workspace.ts';
import { updatesImages } from '../../inspect/cluster/actions.ts';
import {
  clusterLookup,
  LocalReader,
  type ObjectLookup,
  UnreadableError,
} from '../../inspect/local-reader.ts';
import { TenantViews } from '../../inspect/tenant-views.ts';
import type { GateFlags, MirrorFlags, SessionFlags } from '../flags.ts';
import { printManifests } from '../print-manifests.ts';
import { printNote } from '../terminal.ts';
import { gatesInNamespace } from './instance-gates.ts';
import { findSelection, parseOneObject } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { withSession, withTimeout } from './session.ts';

export interface BuildFlags extends SessionFlags, MirrorFlags, GateFlags, FolderFlags {
  strictSubstitute?: boolean;
  file?: string;
  kustomizationFile?: string;
  entryPoint?: string;
  recursive?: boolean;
  dryRun?: boolean;
  showSecrets?: boolean;
}

interface LocalBuildContext {
  kube: KubeClient | undefined;
  namespace: string;
  signal: AbortSignal;
}

const noCluster: ObjectLookup = async (ref) => {
  throw new UnreadableError('NotFound', `only the cluster has ${formatRef(ref)}`, {
    fix: 'Build with a kubeconfig, and without --dry-run',
  });
};

export async function runBuild(words: string[], flags: BuildFlags): Promise<void> {
  const build = builderFor(words, 'build', flags);
  const { all, secrets, notes } = (await usesCluster(flags))
    ? await withSession(flags, (session) => build({ ...session, signal: session.kube.signal }))
    : await withTimeout(flags, (signal) =>
        build({ kube: undefined, namespace: flags.namespace ?? 'flux-system', signal }),
      );
  const applied = all.filter(({ owner }) => owner.kind === 'Kustomization').flatMap(({ objects }) => objects);
  for (const { message } of applied.flatMap((object) => normalizeManifest(object).dropped))
    notes.push(message);
  const built = all.flatMap(({ objects, hooks }) => [...objects, ...hooks]).map(inUsualOrder);
  const objects = flags.showSecrets
    ? built
    : built.map((object) => maskSecrets(undefined, object, secrets)[1]);
  if (stringifyJson(objects) !== stringifyJson(built))
    notes.push('secret values are masked, so this is not fit to apply. --show-secrets prints them');
  printManifests(objects, flags);
  printNote(...notes);
}

function inUsualOrder({ apiVersion, kind, metadata, ...rest }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata, ...rest };
}

/** An explicit --kubeconfig or --context must work. A missing default kubeconfig is not an error. */
async function usesCluster(flags: BuildFlags): Promise<boolean> {
  if (flags.dryRun || flags.kubeconfig || flags.context) return !flags.dryRun;
  return loadClusterConfig().then(
    () => true,
    (error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      printNote(`building with no cluster, since ${error.message}`);
      return false;
    },
  );
}

/** Validates the arguments immediately, before any request to a cluster. */
export function builderFor(words: string[], verb: string, flags: BuildFlags) {
  if (findSelection(words)?.types.every(updatesImages))
    throw usageError(
      `cannot ${verb} an Application or an ImageUpdater, since Argo CD deploys their manifests`,
      `Use "argocd app ${verb === 'diff' ? 'diff' : 'manifests'}", or "fairlead update" to see what Fairlead would write`,
    );
  const { kind, name } = parseOneObject(words, verb, [Kustomization, HelmRelease]);
  const mirrors = new Mirrors(flags.mirror);
  const given = {
    ...flags.featureGates,
    ...(flags.strictSubstitute && { StrictPostBuildSubstitutions: true }),
  };
  return async ({ kube, namespace, signal }: LocalBuildContext) => {
    const wanted = { kind, name, namespace, anyNamespace: !flags.namespace, entryPoint: flags.entryPoint };
    const views = kube && new TenantViews(clusterLookup(kube), namespace);
    const gates = kube && views ? await gatesInNamespace(kube, views, namespace, given) : featureGates(given);
    const options = { lookup: views?.lookup ?? noCluster, mirrors, gates, signal };
    return LocalReader.with(options, (reader) =>
      withProgress(`building ${name}`, () => build(wanted, flags, { kube, reader, views })).catch(
        (error: unknown) => {
          // A tool's message may quote a value.
          throw new Failure(asFailure(error, 'BuildFailed').reason, describeError(error, reader.secrets));
        },
      ),
    );
  };
}

async function build(
  wanted: OwnerQuery,
  flags: BuildFlags,
  { kube, reader, views }: Pick<Workspace, 'kube' | 'reader'> & { views: TenantViews | undefined },
) {
  const file = flags.file ?? flags.kustomizationFile;
  const given = file === undefined ? undefined : await definitionInFile(file, wanted);
  const live = given || !kube ? undefined : await reader.lookup(refTo(wanted.kind, wanted));
  const folders = openFolders(flags, textAt(given?.object ?? live, 'spec', 'path'));
  const notes = new Set<string>();
  const workspace = { ...folders, kube, reader, tenancy: new LocalTenancy(views, notes), notes };
  const definition =
    given ?? (await (live ? definitionOfLive(live, workspace) : definitionInCheckout(wanted, workspace)));
  if (definition.object === live)
    workspace.notes.add(
      `the spec of ${formatRef(refOf(live))} is the cluster's. To try another, give its manifest with --file`,
    );
  const all = await renderOwners(definition, workspace, flags.recursive === true);
  return {
    all,
    secrets: reader.secrets,
    notes: [...notes].map((text) => describeError(text, reader.secrets)),
  };
}
