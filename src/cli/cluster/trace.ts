import { mapLimited } from '../../base/concurrency.ts';
import { Failure, usageError } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { groupOf, type KubeObject } from '../../base/objects.ts';
import { closestMatch } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { gitRootOf } from '../../inspect/checkout/diff/workspace.ts';
import { scopeOfUpdaters } from '../../inspect/cluster/applications/load.ts';
import { ObjectGraph } from '../../inspect/cluster/graph.ts';
import type { ListedType } from '../../inspect/cluster/load.ts';
import { findPushMessage, loadForTrace } from '../../inspect/cluster/trace/load.ts';
import { traceObject } from '../../inspect/cluster/trace/trace.ts';
import { clusterLookup, LocalReader, type ObjectLookup } from '../../inspect/local-reader.ts';
import { ownerOf } from '../../inspect/references.ts';
import { TenantViews } from '../../inspect/tenant-views.ts';
import type { MirrorFlags, SessionFlags } from '../flags.ts';
import { printJson, printLines, printNote } from '../terminal.ts';
import { paragraphs } from './format.ts';
import { gatesInNamespace } from './instance-gates.ts';
import { findSelection } from './kind-arguments.ts';
import { withProgress } from './progress.ts';
import { type ClusterSession, requireObject, withSession } from './session.ts';
import { formatTrace } from './trace-format.ts';

/** Short, because a source's address may be reachable only from inside the cluster. */
const FETCH_TIMEOUT_MS = 20_000;

export interface TraceFlags extends SessionFlags, MirrorFlags {
  offline?: boolean;
  allTags?: boolean;
  kind?: string;
  apiVersion?: string;
}

export async function runTrace(words: string[], flags: TraceFlags): Promise<void> {
  const mirrors = new Mirrors(flags.mirror);
  const { items, forbidden } = await withSession(flags, (session) =>
    withProgress('reading the cluster', async (update) => {
      const { kube } = session;
      // With -n, a developer can name an object that is shared with their context's namespace.
      const views = new TenantViews(clusterLookup(kube), session.namespace, kube.config.namespace);
      const { lookup } = views;
      const objects = await objectsNamed(flags.kind ? [flags.kind, ...words] : words, session, flags, lookup);
      const ownerNamespaces = objects.flatMap((object) => ownerOf(object)?.namespace ?? []);
      const snapshot = await loadForTrace(kube, [
        session.namespace,
        ...ownerNamespaces,
        ...scopeOfUpdaters(objects).namespaces,
        ...(await views.namespaces()),
      ]);
      const graph = new ObjectGraph(snapshot);
      update('reading the sources and registries; --offline skips them');
      const traces = await LocalReader.with(
        {
          lookup,
          mirrors,
          gates: await gatesInNamespace(kube, views, ownerNamespaces[0] ?? session.namespace),
          signal: kube.signal,
          timeoutMs: FETCH_TIMEOUT_MS,
          clone: gitRootOf(process.cwd()),
        },
        (reader) =>
          mapLimited(objects, 1, (object) =>
            traceObject(object, {
              graph,
              lookup,
              reader: flags.offline ? undefined : reader,
              pushMessageOf: (automation, commit) => findPushMessage(kube, automation, commit),
            }),
          ),
      );
      return { items: traces, forbidden: snapshot.coverage.forbidden };
    }),
  );
  if (flags.json) return printJson({ items, forbidden });
  const options = { allTags: flags.allTags, seesAll: forbidden.length === 0 };
  printLines(paragraphs(items.map((item) => formatTrace(item, options))));
  printNote(...new Set(items.flatMap(({ notes }) => notes)));
}

/** Reads `deploy/a cm/b`, `deploy a b` and `image policy a`. */
async function objectsNamed(
  words: readonly string[],
  { kube, namespace }: ClusterSession,
  flags: TraceFlags,
  lookup: ObjectLookup,
): Promise<KubeObject[]> {
  const groups = words.every((word) => word.includes('/'))
    ? words.map((word) => word.split(/\/(.*)/s, 2))
    : [words];
  const found = await mapLimited(groups, 1, async (group) => {
    const ours = flags.apiVersion ? undefined : findSelection(group);
    const [word = '', ...rest] = group;
    const names = ours?.names ?? rest;
    if (names.length === 0 || names.includes('') || (ours && ours.types.length !== 1))
      throw usageError('trace takes a kind and a name', 'Write it like deployment/cart');
    const type = ours?.types[0] ?? (await servedType(word, kube, flags.apiVersion));
    const { apiVersion, kind } = type;
    return mapLimited(names, 4, (name) =>
      requireObject(
        kube,
        { apiVersion, kind, name, namespace: type.namespaced ? namespace : undefined },
        lookup,
      ),
    );
  });
  return found.flat();
}

/** Resolves `deploy`, `Deployment` or `certificates.cert-manager.io`, as kubectl does. */
async function servedType(word: string, kube: KubeClient, apiVersion?: string): Promise<ListedType> {
  const [name = '', group = apiVersion && groupOf(apiVersion)] = word.toLowerCase().split(/\.(.*)/s, 2);
  const known: string[] = [];
  let outage: Error | undefined;
  // The common groups first, which saves asking for all.
  for (const only of group === undefined ? ['apps', '', 'batch', undefined] : [group]) {
    const { resources, unavailable } = await kube.discoverAvailable(only);
    outage = unavailable[0];
    for (const resource of resources) {
      const names = [resource.kind.toLowerCase(), resource.plural, ...resource.shortNames];
      if (names.includes(name)) return { ...resource, apiVersion: apiVersion ?? resource.apiVersion };
      known.push(...names);
    }
  }
  if (outage) {
    throw new Failure(
      'NotFound',
      `no API that answers has the kind ${JSON.stringify(word)}, and ${outage.message}`,
      {
        fix: 'Check the kind, and what "kubectl get apiservices" shows as not available',
      },
    );
  }
  const like = closestMatch(name.slice(0, 100), known);
  throw usageError(
    `the cluster has no kind ${JSON.stringify(word)}`,
    like ? `Did you mean ${like}?` : 'Check its group',
  );
}
