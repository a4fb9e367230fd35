/** Checks a world through watches, so that no intermediate state is missed. It runs none of the product's logic. */
import { isDeepStrictEqual } from 'node:util';
import { gunzipSync } from 'node:zlib';
import type { KubeClient, LiveObject } from '../../lab/kube-client.ts';
import { parseManifests } from '../../lab/manifests.ts';
import { currentReady } from '../../lab/objects.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import type { Check, Finding } from '../check.ts';
import { nameOf } from '../object-name.ts';
import { emptyRendering, type Release, type Rendering, type Wanted } from './render.ts';
import { CONTENT } from './templates.ts';

const PLAIN_KINDS = ['ConfigMap', 'Secret', 'PersistentVolumeClaim'];
const DERIVED_KINDS = ['HelmChart', 'ExternalArtifact'];
const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'ArtifactGenerator'];
const KINDS = ['Kustomization', 'HelmRelease', ...SOURCE_KINDS, ...DERIVED_KINDS, ...PLAIN_KINDS];
const OWNER_LABELS = {
  Kustomization: 'kustomize.toolkit.fluxcd.io/name',
  HelmRelease: 'helm.toolkit.fluxcd.io/name',
};
/** What the API server adds to a spec. */
const DEFAULTED = new Set(['force', 'optional', 'provider', 'timeout', 'version']);

/** A revision, as Helm stores it. */
interface HelmRecord {
  name: string;
  version: number;
  info: { status: string };
  chart: { metadata: { version: string } };
  config?: object;
  manifest?: string;
}

export class RefactoringMonitor {
  /** Broken invariants, which waiting cannot fix. */
  readonly violations: Finding[] = [];
  /** Each change that was seen since the last commit. */
  readonly timeline: string[] = [];
  /** By kind, and then by UID. */
  readonly #live = new Map<string, Map<string | undefined, LiveObject>>();
  readonly #records = new WeakMap<LiveObject, HelmRecord>();
  readonly #stopping = new AbortController();
  readonly #watching: Promise<unknown>;
  #before = emptyRendering();
  #after = emptyRendering();

  constructor(kube: KubeClient, namespace: string) {
    this.#watching = Promise.all(KINDS.map((kind) => this.#watch(kube, kind, namespace)));
  }

  /** Call it before the push, once there are no differences from the last commit. */
  expect(rendering: Rendering): void {
    [this.#before, this.#after] = [this.#after, rendering];
    this.timeline.length = 0;
  }

  /** What is not yet as the commit says. */
  differences(commit: string): Finding[] {
    const { objects, derived, releases } = this.#after;
    const live = new Map(this.#all().map((object) => [nameOf(object), object]));
    const found: Finding[] = [];
    const add = (check: Check, detail: string) => found.push({ check, detail });
    for (const name of [...objects.keys(), ...derived])
      if (!live.has(name)) add('content', `${name} is missing`);
    const latest = new Map<string, HelmRecord>();
    for (const [name, object] of live) {
      const [record, wanted] = [this.#records.get(object), objects.get(name)];
      if (record && releases.has(record.name)) {
        if (record.version > (latest.get(record.name)?.version ?? 0)) latest.set(record.name, record);
      } else if (wanted || derived.includes(name)) {
        const [wrong, unready] = [wanted && wrongContent(object, wanted), whyUnready(object, commit, wanted)];
        if (wrong) add('content', `${name} ${wrong}`);
        if (unready) add('status', `${name} ${unready}`);
      } else add('pruning', `${name} remains`);
    }
    for (const [name, release] of releases) {
      const record = latest.get(name);
      const isAtCommit =
        !release.followsCommits || record?.chart.metadata.version.endsWith(commit.slice(0, 12));
      if (record?.info.status === 'deployed' && isRevisionOf(release, record) && isAtCommit) continue;
      const actual = record ? `${record.info.status}, ${describeRecord(record)}` : 'missing';
      add('content', `release ${name} should be ${describeRelease(release)}, and is ${actual}`);
    }
    return found;
  }

  /** A line for each object that has a status. */
  statuses(): string[] {
    return this.#all()
      .filter(({ kind }) => !PLAIN_KINDS.includes(kind))
      .map((object) => `${nameOf(object)}: ${statusOf(object)}`);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#watching;
  }

  #all(): LiveObject[] {
    return KINDS.flatMap((kind) => [...(this.#live.get(kind)?.values() ?? [])]);
  }

  async #watch(kube: KubeClient, kind: string, namespace: string): Promise<void> {
    const known = new Map<string | undefined, LiveObject>();
    this.#live.set(kind, known);
    const selection = { kind, namespace, fieldSelector: 'metadata.name!=kube-root-ca.crt' };
    for await (const { objects, changed } of kube.observe(selection, this.#stopping.signal)) {
      for (const [uid, object] of known) {
        if (objects.has(uid)) continue;
        known.delete(uid);
        this.#log(object, 'gone');
        if (!object.metadata.deletionTimestamp) this.#checkDeletion(object);
      }
      for (const object of changed) {
        const previous = known.get(object.metadata.uid);
        known.set(object.metadata.uid, object);
        if (object.type === 'helm.sh/release.v1') this.#checkRecord(object, previous);
        else this.#checkObject(object, previous);
      }
    }
  }

  #checkObject(object: LiveObject, previous?: LiveObject): void {
    const summary = summaryOf(object);
    if (!previous || summary !== summaryOf(previous))
      this.#log(object, `${previous ? '' : 'new, '}${summary}`);
    if (object.metadata.deletionTimestamp && !previous?.metadata.deletionTimestamp)
      this.#checkDeletion(object);
    if (DERIVED_KINDS.includes(object.kind)) return;
    const [name, content] = [nameOf(object), contentOf(object)];
    const allowed = [this.#before, this.#after].map(({ objects }) => {
      const wanted = objects.get(name);
      return wanted ? contentOf(wanted.object) : 'absent';
    });
    if (!allowed.includes(content)) this.#violate('versions', `${name} was applied as`, content, allowed);
  }

  #checkDeletion(object: LiveObject): void {
    if (this.#after.objects.has(nameOf(object)))
      this.violations.push({ check: 'uids', detail: `${nameOf(object)} was deleted, and Git wants it` });
  }

  #checkRecord(secret: LiveObject, previous?: LiveObject): void {
    const packed = Buffer.from(atob(secret.data?.release ?? ''), 'base64');
    const record: HelmRecord = JSON.parse(gunzipSync(packed).toString());
    const { name, version, info } = record;
    this.#records.set(secret, record);
    this.#log(secret, previous ? info.status : `${info.status}, ${describeRecord(record)}`);
    const releases = [this.#before, this.#after].map(({ releases }) => releases.get(name));
    const isAnew = !previous && version === 1;
    if (releases.every(Boolean) && (isAnew || info.status.startsWith('uninstall')))
      this.violations.push({ check: 'uids', detail: `release ${name} was uninstalled, and Git wants it` });
    // A revision of an earlier commit is still written to, when the next one supersedes it.
    if (previous || releases.some((release) => release && isRevisionOf(release, record))) return;
    const allowed = releases.map((release) => (release ? describeRelease(release) : 'absent'));
    this.#violate(
      'versions',
      `revision ${version} of ${name} was stored as`,
      describeRecord(record),
      allowed,
    );
  }

  #violate(check: Check, what: string, actual: string, [before, after]: readonly string[]): void {
    const detail = `${what} ${actual}\n  old commit: ${before}\n  new commit: ${after}`;
    if (!this.violations.some((known) => known.detail === detail)) this.violations.push({ check, detail });
  }

  #log(object: LiveObject, what: string): void {
    this.timeline.push(`${new Date().toISOString().slice(11, 23)} ${nameOf(object)}: ${what}`);
  }
}

/** All that the model decides of an object, in a form that can be compared. */
function contentOf({ kind, metadata, data, spec }: KubeObject): string {
  if (kind === 'PersistentVolumeClaim') return JSON.stringify(metadata.annotations?.[CONTENT] ?? null);
  return JSON.stringify(spec ?? data ?? {}, (_, value: unknown) => {
    if (typeof value !== 'object' || !value || Array.isArray(value)) return value;
    const fields = Object.entries(value).filter(([field]) => !DEFAULTED.has(field));
    return Object.fromEntries(fields.sort(([a], [b]) => a.localeCompare(b)));
  });
}

function wrongContent(live: LiveObject, { object, owner }: Wanted): string | undefined {
  const [actual, wanted] = [contentOf(live), contentOf(object)];
  if (actual !== wanted) return `should be ${wanted}, and is ${actual}`;
  const label = owner && live.metadata.labels?.[OWNER_LABELS[owner.kind]];
  return label === owner?.name
    ? undefined
    : `should belong to ${owner?.kind}/${owner?.name}, not to ${label}`;
}

function whyUnready(object: LiveObject, commit: string, wanted?: Wanted): string | undefined {
  if (PLAIN_KINDS.includes(object.kind)) return undefined;
  const ready = currentReady(object);
  if (!ready) return 'has no status for its spec';
  if (ready.status !== 'True') return `is not Ready: ${ready.reason}: ${ready.message}`;
  const applied = String(object.status?.lastAppliedRevision);
  return wanted?.followsCommits && !applied.endsWith(commit) ? `is at ${applied}, not ${commit}` : undefined;
}

function isRevisionOf({ version, values, objects }: Release, record: HelmRecord): boolean {
  return (
    record.chart.metadata.version.replace(/\+.*/, '') === version &&
    isDeepStrictEqual(record.config ?? {}, values) &&
    listed(parseManifests(record.manifest ?? '')) === listed(objects)
  );
}

function listed(objects: readonly KubeObject[]): string {
  const entries = objects.map((object) => `${object.kind}/${object.metadata.name} ${contentOf(object)}`);
  return `[${entries.sort().join(', ')}]`;
}

function describeRelease({ version, values, objects }: Omit<Release, 'followsCommits'>): string {
  return `chart ${version} with ${JSON.stringify(values)} giving ${listed(objects)}`;
}

function describeRecord({ chart, config = {}, manifest = '' }: HelmRecord): string {
  return describeRelease({
    version: chart.metadata.version,
    values: config,
    objects: parseManifests(manifest),
  });
}

function summaryOf(object: LiveObject): string {
  if (!PLAIN_KINDS.includes(object.kind)) return statusOf(object);
  const { labels = {}, deletionTimestamp } = object.metadata;
  const owners = Object.entries(OWNER_LABELS).flatMap(([kind, label]) =>
    labels[label] ? `${kind}/${labels[label]}` : [],
  );
  return `${deletionTimestamp ? 'terminating, ' : ''}${contentOf(object)} of ${owners.join(' and ')}`;
}

function statusOf({ metadata, status }: LiveObject): string {
  const conditions = (status?.conditions ?? [])
    .filter(({ type, status }) => type === 'Ready' || status !== 'True' || type === 'Stalled')
    .map(({ type, status, reason, message }) => `${type}=${status} ${reason}: ${message}`);
  const generation = `generation ${metadata.generation}, observed ${status?.observedGeneration}`;
  return [`${metadata.deletionTimestamp ? 'terminating, ' : ''}${generation}`, ...conditions].join('; ');
}
