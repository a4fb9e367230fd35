import { posix } from 'node:path';
import { ORIGIN_REVISION } from '../../api/annotations.ts';
import { ArtifactGenerator, RECONCILE_ANNOTATION } from '../../api/artifact-generator.ts';
import { conditionOf } from '../../api/conditions.ts';
import { shortList } from '../../base/text.ts';
import { buildOutput } from '../../engine/artifacts/generator/copy.ts';
import {
  type GeneratorOutput,
  outputsOf,
  resolveSourceAlias,
} from '../../engine/artifacts/generator/outputs.ts';
import {
  type OpenSource,
  openSources,
  type SourceUnavailable,
  sourcesDigest,
} from '../../engine/artifacts/open.ts';
import { ProvenanceRecorder } from '../../engine/artifacts/provenance.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunContext } from '../../runtime/context.ts';
import { type Outcome, ready, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { ExternalArtifacts, GENERATOR_CONTROLLER } from './external-artifacts.ts';
import type { SourceServices } from './source.ts';
import { validate } from './validate.ts';

type SourcesByAlias = ReadonlyMap<string, OpenSource>;

export function artifactGenerators({ store }: SourceServices) {
  return defineReconciler(ArtifactGenerator, {
    controller: GENERATOR_CONTROLLER,
    finalizer: 'source.extensions.fluxcd.io/finalizer',
    interval: () => '1h',
    validate,

    async whileInvalid(generator, ctx, failure) {
      await (await ExternalArtifacts.observe(generator, ctx, store)).reportAccess();
      throw failure;
    },

    async reconcile(generator, ctx) {
      const externalArtifacts = await ExternalArtifacts.observe(generator, ctx, store);
      try {
        return await generate(generator, externalArtifacts, ctx, store);
      } finally {
        await externalArtifacts.reportAccess();
      }
    },

    async finalize(generator, ctx) {
      await (await ExternalArtifacts.observe(generator, ctx, store)).prune(new Set());
      return undefined;
    },
  });
}

async function generate(
  generator: ArtifactGenerator,
  externalArtifacts: ExternalArtifacts,
  ctx: ReconcileContext<ArtifactGenerator['status']>,
  store: ArtifactStore,
): Promise<Outcome> {
  const { metadata, spec, status } = generator;
  if (metadata.annotations?.[RECONCILE_ANNOTATION]?.toLowerCase() === 'disabled') {
    return ready(`${RECONCILE_ANNOTATION} is disabled`, {
      reason: 'ReconciliationDisabled',
      eventType: 'Trace',
    });
  }
  const sources = await openByAlias(spec.sources, ctx, store);
  if ('why' in sources) {
    // The outputs contain the unverified source's files, which must no longer be deployed.
    if (sources.why === 'Unverified') await externalArtifacts.withdrawAll(sources.message);
    // As in Flux, a generator that had finished doesn't count as reconciling again.
    const final = conditionOf(status, 'Ready') && !conditionOf(status, 'Reconciling');
    return waiting('SourceFetchFailed', sources.message, { eventType: 'Warning', final });
  }

  const inventory = [];
  for (const output of outputsOf(spec, sources)) {
    const used = new ProvenanceRecorder();
    const trees = new Map([...sources].map(([alias, source]) => [alias, { tree: used.track(source) }]));
    const files = await buildOutput(output, trees, ctx.signal);
    const facts = { ...revisionMetadataOf(output, sources), provenance: used.provenance };
    const { digest, path } = await externalArtifacts.publish(output, files, facts);
    const filename = posix.basename(path);
    inventory.push({ name: output.name, namespace: metadata.namespace, digest, filename });
  }
  await externalArtifacts.prune(new Set(inventory.map(({ name }) => name)));

  ctx.record({
    inventory,
    observedSourcesDigest: sourcesDigest([...sources].map(([alias, { artifact }]) => [alias, artifact])),
  });
  const before = new Map(status.inventory?.map(({ name, digest }) => [name, digest]));
  const changed = inventory.filter(({ name, digest }) => before.get(name) !== digest).map(({ name }) => name);
  if (changed.length > 0)
    ctx.event('Normal', 'Ready', `external artifacts reconciled: ${shortList(changed, 20)}`);
  const message = `reconciliation succeeded, generated ${inventory.length} artifact(s)`;
  if (conditionOf(status, 'Ready')?.message !== message) ctx.event('Trace', 'Ready', message);
  return ready(message, { quiet: true });
}

async function openByAlias(
  references: ArtifactGenerator['spec']['sources'],
  ctx: RunContext,
  store: ArtifactStore,
): Promise<SourcesByAlias | SourceUnavailable> {
  const opened = await openSources(ctx, store, references, (reference) => reference);
  return 'why' in opened ? opened : new Map(opened.map(([{ alias }, source]) => [alias, source]));
}

function revisionMetadataOf({ revision, originRevision }: GeneratorOutput, sources: SourcesByAlias) {
  // As in Flux, an unknown alias here only leaves the origin out.
  const origin = originRevision ? sources.get(originRevision.slice(1)) : undefined;
  return {
    revision: revision ? resolveSourceAlias(revision, sources).source.revision : undefined,
    metadata: origin && { [ORIGIN_REVISION]: origin.metadata[ORIGIN_REVISION] ?? origin.revision },
  };
}
