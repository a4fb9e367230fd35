import { describe, Failure } from '../../base/failure.ts';
import { stringifyJson } from '../../base/json.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { type KubeObject, labelOf, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { loadClusterConfig } from '../../clients/kube/config.ts';
import { stringifyYaml } from '../../dialects/yaml.ts';
import { normalize } from '../../engine/apply/ssa/normalize/normalize.ts';
import {
  definitionInCheckout,
  definitionInFile,
  definitionOfLive,
  type Wanted,
} from '../../inspect/checkout/diff/definition.ts';
import { masked } from '../../inspect/checkout/diff/mask.ts';
import { type Rendered, renderAll } from '../../inspect/checkout/diff/render.ts';
import { type Folders, openFolders } from '../../inspect/checkout/diff/workspace.ts';
import { refTo } from '../../inspect/cluster/actions.ts';
import { textAt } from '../../inspect/cluster/summary.ts';
import { type Lookup, lookupIn, Reach, Unreadable } from '../../inspect/reach.ts';
import type { MirrorFlags, SessionFlags } from '../flags.ts';
import { oneKind, oneName } from './kinds.ts';
import { withProgress } from './progress.ts';
import { note, printJson, withSession, withTimeout } from './session.ts';

export interface BuildFlags extends SessionFlags, MirrorFlags, Folders {
  file?: string;
  kustomizationFile?: string;
  entryPoint?: string;
  recursive?: boolean;
  dryRun?: boolean;
  showSecrets?: boolean;
}

export interface Built {
  all: Rendered[];
  secrets: ReadonlySet<string>;
  notes: string[];
}

interface Place {
  kube: KubeClient | undefined;
  namespace: string;
  signal: AbortSignal;
}

const noCluster: Lookup = async (ref) => {
  throw new Unreadable('NotFound', `only the cluster has ${labelOf(ref)}`, {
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
  for (const { message } of applied.flatMap((object) => normalize(object).dropped)) notes.push(message);
  const built = all.flatMap(({ objects, hooks }) => [...objects, ...hooks]).map(inUsualOrder);
  const objects = flags.showSecrets ? built : built.map((object) => masked(undefined, object, secrets)[1]);
  if (stringifyJson(objects) !== stringifyJson(built))
    notes.push('secret values are masked, so this is not fit to apply. --show-secrets prints them');
  if (flags.json) printJson({ apiVersion: 'v1', kind: 'List', items: objects });
  // YAML escapes control characters by itself.
  else process.stdout.write(objects.map((object) => `---\n${stringifyYaml(object)}`).join(''));
  note(...notes);
}

function inUsualOrder({ apiVersion, kind, metadata, ...rest }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata, ...rest };
}

/** A kubeconfig that was asked for must work. One that just isn't there is no fault. */
async function usesCluster(flags: BuildFlags): Promise<boolean> {
  if (flags.dryRun || flags.kubeconfig || flags.context) return !flags.dryRun;
  return loadClusterConfig().then(
    () => true,
    (error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      note(`building with no cluster, since ${error.message}`);
      return false;
    },
  );
}

/** Checks the arguments at once, before any cluster is asked. */
export function builderFor(
  words: string[],
  verb: string,
  flags: BuildFlags,
): (place: Place) => Promise<Built> {
  const selection = oneKind(words, verb, ({ kind }) => kind === 'Kustomization' || kind === 'HelmRelease');
  const [name, mirrors] = [oneName(selection), new Mirrors(flags.mirror)];
  return ({ kube, namespace, signal }) => {
    const wanted = {
      kind: selection.kind,
      name,
      namespace,
      anyNamespace: !flags.namespace,
      entryPoint: flags.entryPoint,
    };
    const options = { lookup: kube ? lookupIn(kube) : noCluster, mirrors, signal };
    return Reach.with(options, (reach) =>
      withProgress(`building ${name}`, () => build(wanted, flags, kube, reach)).catch((error: unknown) => {
        // A tool's message may quote a value.
        throw new Failure(
          error instanceof Failure ? error.reason : 'BuildFailed',
          describe(error, reach.secrets),
        );
      }),
    );
  };
}

async function build(
  wanted: Wanted,
  flags: BuildFlags,
  kube: KubeClient | undefined,
  reach: Reach,
): Promise<Built> {
  const file = flags.file ?? flags.kustomizationFile;
  const given = file === undefined ? undefined : await definitionInFile(file, wanted);
  const live = given || !kube ? undefined : await reach.lookup(refTo(wanted.kind, wanted));
  const folders = await openFolders(flags, textAt(given?.object ?? live, 'spec', 'path'));
  const workspace = { ...folders, kube, reach, notes: new Set<string>() };
  const definition =
    given ?? (await (live ? definitionOfLive(live, workspace) : definitionInCheckout(wanted, workspace)));
  if (definition.object === live)
    workspace.notes.add(
      `the spec of ${labelOf(refOf(live))} is the cluster's. To try another, give its manifest with --file`,
    );
  const all = await renderAll(definition, workspace, flags.recursive === true);
  return {
    all,
    secrets: reach.secrets,
    notes: [...workspace.notes].map((text) => describe(text, reach.secrets)),
  };
}
