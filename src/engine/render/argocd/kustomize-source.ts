import { Failure } from '../../../base/failure.ts';
import { confinePath } from '../../../base/paths.ts';
import { splitManifest } from '../helm/manifest.ts';
import { readKustomization } from '../kustomize/kustomization-file.ts';
import { runKustomize } from '../kustomize/kustomize.ts';
import { RemoteLoader } from '../kustomize/remote-loader.ts';
import type { BuildStage } from '../kustomize/stage.ts';
import { stageBuild } from '../kustomize/stager.ts';
import { chartInflater } from './kustomize-charts.ts';
import { editKustomization } from './kustomize-edits.ts';
import { type RenderPlan, type RenderTarget, substituteBuildEnvironment, tenantOf } from './render-target.ts';
import type { ResolvedSource } from './resolve-source.ts';

/**
 * It builds as with `--enable-helm` and no load restrictor, whatever `kustomize.buildOptions` says. Those decide only
 * whether Argo CD can build a source, not what comes out.
 */
export async function planKustomizeSource(
  target: RenderTarget,
  resolved: ResolvedSource,
): Promise<RenderPlan> {
  const { signal } = target;
  const { source, files, folder } = resolved;
  const options = source.kustomize ?? {};
  const remotes = new RemoteLoader(target.remotes, signal);
  const tree = remotes.record(files.tree);
  const file = await readKustomization({ tree, path: folder }, { allowsCharts: true });
  if (!file) {
    throw new Failure('BuildFailed', `the folder ${JSON.stringify(folder)} has no kustomization file`, {
      fix: 'Add one, or remove the kustomize block from the source and its override files',
    });
  }
  const components = options.components?.filter(
    (path) => !options.ignoreMissingComponents || tree.entry(confinePath(path, folder)),
  );
  const fields = editKustomization(file.fields, { ...options, components }, (text) =>
    substituteBuildEnvironment(text, target, source, files.revision),
  );
  const caller = { signal, namespace: tenantOf(target) };
  const render = async (stage: BuildStage) => (await runKustomize(stage, caller)).toString();
  const stage = await stageBuild(
    // A copy, since staging rewrites the paths in it.
    { ...file, fields: structuredClone(fields) },
    { signal, remotes, render, inflateCharts: chartInflater(options, target) },
  );
  return { key: stage.digest(), run: async () => splitManifest(await render(stage)) };
}
