/** Checks the cluster and the branch against the soak's own model. It runs none of the product's logic. */
import { createHash } from 'node:crypto';
import { isTransientError, type LiveObject } from '../lab/kube-client.ts';
import { currentReady, imageOf } from '../lab/objects.ts';
import { listAt, valueAt } from '../src/base/json.ts';
import type { Check, Finding } from './check.ts';
import { CONTROL, FIRST_VERSION, MARKED_IMAGES, TEAMS, WORKLOAD_KINDS, WORKLOADS } from './desired-state.ts';
import { ClusterMonitor } from './monitor.ts';
import { nameOf } from './object-name.ts';
import { untilLeader } from './replica.ts';
import type { Testbed } from './testbed.ts';

const PERMANENT_KUSTOMIZATIONS = [...MARKED_IMAGES, TEAMS];
const CONTROL_KINDS = [
  'GitRepository',
  'OCIRepository',
  'ImageRepository',
  'ImagePolicy',
  'ImageUpdateAutomation',
  'Kustomization',
  'HelmRelease',
];

export class Oracle {
  readonly #testbed: Testbed;
  readonly #monitor: ClusterMonitor;
  readonly #seenCommits = new Set<string>();

  constructor(testbed: Testbed) {
    this.#testbed = testbed;
    this.#monitor = new ClusterMonitor(testbed);
  }

  /** What has not converged yet. With `first`, it stops at the first comparison that finds something. */
  async differences(depth: 'first' | 'all'): Promise<Finding[]> {
    const found: Finding[] = [];
    for (const compare of [
      this.#compareRefactoring,
      this.#compareCluster,
      this.#compareBranch,
      this.#unready,
    ]) {
      found.push(...(await compare.call(this).catch(asUnreachable)));
      if (depth === 'first' && found.length > 0) break;
    }
    return found;
  }

  /** Broken invariants, which waiting cannot fix. */
  async violations(): Promise<Finding[]> {
    const violations = (check: 'leaders' | 'crashes') =>
      findings(
        check,
        this.#testbed.replicas.flatMap((replica) => replica.violations[check]),
      );
    return [
      ...findings('uids', this.#monitor.recreated()),
      ...this.#testbed.refactoring.monitor.violations,
      ...findings('waits', await this.#monitor.skippedWaits()),
      ...findings('commits', await this.#historyFaults()),
      ...violations('leaders'),
      ...violations('crashes'),
    ];
  }

  stop(): Promise<void> {
    return this.#monitor.stop();
  }

  async #list(kinds: readonly string[], namespace: string): Promise<LiveObject[]> {
    return (
      await Promise.all(kinds.map((kind) => this.#testbed.cluster.kube.list({ kind, namespace })))
    ).flat();
  }

  async #compareRefactoring(): Promise<Finding[]> {
    return this.#testbed.refactoring.differences();
  }

  async #compareCluster(): Promise<Finding[]> {
    const objects = [
      ...(await this.#list(WORKLOAD_KINDS, WORKLOADS)),
      ...(await this.#list(['Kustomization', 'Application'], CONTROL)).filter(
        ({ metadata }) => ![...PERMANENT_KUSTOMIZATIONS, 'through-git'].includes(metadata.name),
      ),
    ];
    this.#monitor.note(objects);
    const live = new Map(objects.map((object) => [nameOf(object), summaryOf(object)]));
    const wanted = this.#testbed.desired.objects();
    const wrong = [...wanted]
      .filter(([name, summary]) => live.get(name) !== summary)
      .map(([name, summary]) => `${name} should be "${summary}", and is "${live.get(name) ?? 'missing'}"`);
    const unwanted = [...live].filter(([name]) => !wanted.has(name));
    return [
      ...findings('content', wrong),
      ...findings(
        'pruning',
        unwanted.map(([name, summary]) => `${name} ("${summary}") remains`),
      ),
    ];
  }

  async #compareBranch(): Promise<Finding[]> {
    const { git, desired } = this.#testbed;
    const listing = await git.git(['ls-tree', '-r', git.defaultBranch]);
    const actual = new Map(Array.from(listing.matchAll(/(\w+)\t(.+)/g), ([, id, path = '']) => [path, id]));
    const wanted = new Map(Object.entries(desired.files()).map(([path, text]) => [path, blobId(text)]));
    const paths = [...new Set([...actual.keys(), ...wanted.keys()])];
    return findings(
      'tags',
      paths.filter((path) => actual.get(path) !== wanted.get(path)).map((path) => `${path} differs in Git`),
    );
  }

  async #unready(): Promise<Finding[]> {
    const { git, desired, replicas } = this.#testbed;
    const head = await git.head();
    const wanted = [...PERMANENT_KUSTOMIZATIONS, ...desired.teams];
    const faults = (await this.#list(CONTROL_KINDS, CONTROL)).flatMap((object) => {
      if (object.kind === 'Kustomization' && !wanted.includes(object.metadata.name)) return [];
      const ready = currentReady(object);
      if (ready?.status !== 'True')
        return `${nameOf(object)} is not Ready: ${ready?.reason}: ${ready?.message}`;
      const applied = String(object.status?.lastAppliedRevision);
      return object.kind === 'Kustomization' && !applied.endsWith(head)
        ? `${nameOf(object)} is at ${applied}, not ${head}`
        : [];
    });
    for (const { name, isReady } of replicas) if (!isReady) faults.push(`${name} is not ready`);
    if (!(await untilLeader(replicas, 0))) faults.push('no replica leads');
    return findings('status', faults);
  }

  async #historyFaults(): Promise<string[]> {
    const { git, pushed } = this.#testbed;
    const known = [...pushed, ...this.#seenCommits];
    const log = await git.git([
      'log',
      '--reverse',
      '--patch',
      '--unified=0',
      '--format=%x00%H %an',
      git.defaultBranch,
    ]);
    const commits = log.split('\0').slice(1);
    const present = new Set(commits.map((commit) => commit.slice(0, 40)));
    for (const sha of present) this.#seenCommits.add(sha);
    return [
      ...[...new Set(known)].filter((sha) => !present.has(sha)).map((sha) => `${sha} is lost`),
      ...needlessUpdates(commits.filter((commit) => /^\w+ Fairlead\n/.test(commit))),
    ];
  }
}

/** Tags only ever rise here, so each line that the automation writes must raise one. */
function needlessUpdates(patches: readonly string[]): string[] {
  const written = new Map<string, string>();
  return patches.flatMap((patch) => {
    const sha = patch.slice(0, 40);
    const lines = patch.match(/^\+(?!\+\+ ).*/gm) ?? [];
    if (lines.length === 0) return `${sha} changes nothing`;
    return lines.flatMap((line) => {
      const [, image, tag] = /image: (\S+):(1\.\d+\.0) #/.exec(line) ?? [];
      if (!image || !tag) return `${sha} writes ${line}`;
      const before = written.get(image) ?? FIRST_VERSION;
      written.set(image, tag);
      return tag.localeCompare(before, 'en', { numeric: true }) > 0
        ? []
        : `${sha} writes ${image}:${tag} after ${before}`;
    });
  });
}

function findings(check: Check, details: readonly string[]): Finding[] {
  return details.map((detail) => ({ check, detail }));
}

function asUnreachable(error: unknown): Finding[] {
  if (!isTransientError(error)) throw error;
  return findings('status', [String(error)]);
}

function summaryOf(object: LiveObject): string {
  if (object.kind === 'Application')
    return listAt(object, 'spec', 'source', 'helm', 'parameters')
      .map((entry) => valueAt(entry, 'value'))
      .join();
  const { labels = {} } = object.metadata;
  const owner = labels['kustomize.toolkit.fluxcd.io/name'] ?? labels['helm.toolkit.fluxcd.io/name'];
  return `${owner} ${object.data?.value ?? object.spec?.path ?? imageOf(object)}`;
}

function blobId(text: string): string {
  return createHash('sha1')
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest('hex');
}
