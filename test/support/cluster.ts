import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ClusterAddress } from '../../lab/cluster.ts';
import type { FaultProxy } from '../../lab/fault-proxy.ts';
import { randomName } from '../../lab/keys.ts';
import {
  KubeClient,
  kubeconfigOf,
  type LiveObject,
  type Selection,
  selectOne,
  type Target,
  type WriteOptions,
} from '../../lab/kube-client.ts';
import { toYaml } from '../../lab/manifests.ts';
import { conditionIn, currentReady } from '../../lab/objects.ts';
import { valueAt } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { inNamespace, manifest } from './builders.ts';
import { brokenInvariants } from './status.ts';

export interface ClusterEvent {
  type: string;
  reason: string;
  message: string;
  count?: number;
  involvedObject: { kind: string; name: string };
  metadata: { annotations?: Record<string, string>; resourceVersion: string };
}

export interface ClusterContext {
  address: ClusterAddress;
  namespace: string;
  /** Where kubeconfigs are written. */
  folder: string;
  /** More to print when a wait fails. */
  logTail(): string;
}

/** Fields that hold the revision of a Ready object, whatever its kind. */
const revisionFields = [
  ['lastAppliedRevision'],
  ['artifact', 'revision'],
  ['history', '0', 'chartVersion'],
  ['latestRef', 'tag'],
];

/** The cluster as one test sees it. Whatever names no namespace is in the test's own. */
export class Cluster {
  readonly namespace: string;
  readonly address: ClusterAddress;
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** For anything that the methods here don't cover. It supplies no namespace. */
  readonly kube: KubeClient;
  readonly #context: ClusterContext;

  constructor(context: ClusterContext) {
    this.namespace = context.namespace;
    this.address = context.address;
    this.kubeconfig = context.address.kubeconfig;
    this.kube = new KubeClient(context.address);
    this.#context = context;
  }

  /** A name for a namespace or a cluster-scoped object, which is removed when the test ends. */
  name(suffix: string): string {
    return `${this.namespace}-${suffix}`;
  }

  /** Creates another namespace, and returns its full name. */
  async addNamespace(suffix: string, labels?: Record<string, string>): Promise<string> {
    const name = this.name(suffix);
    await this.kube.apply(manifest('v1', 'Namespace', name, {}, { labels }));
    return name;
  }

  /** Server-side apply, in order, as the field manager `lab`. */
  apply(...objects: KubeObject[]): Promise<LiveObject[]> {
    return this.applyAs('lab', ...objects);
  }

  async applyAs(fieldManager: string, ...objects: KubeObject[]): Promise<LiveObject[]> {
    const applied = [];
    for (const object of objects) applied.push(await this.kube.apply(this.#placed(object), { fieldManager }));
    return applied;
  }

  get(target: Target): Promise<LiveObject> {
    return this.kube.get(this.#placed(target));
  }

  /** Undefined if there is no such object. */
  find(target: Target): Promise<LiveObject | undefined> {
    return this.kube.find(this.#placed(target));
  }

  /** A merge patch, or a JSON patch if given a list. */
  patch(target: Target, patch: object, options?: WriteOptions): Promise<LiveObject> {
    return this.kube.patch(this.#placed(target), patch, options);
  }

  /** Doesn't wait for finalizers: `untilGone` does. */
  async delete(...targets: Target[]): Promise<void> {
    for (const target of targets) await this.kube.delete(this.#placed(target));
  }

  list(kind: string, namespace = this.namespace): Promise<LiveObject[]> {
    return this.kube.list({ kind, namespace });
  }

  /** Sorted, and without what Kubernetes puts in every namespace. */
  async names(kind: string, namespace = this.namespace): Promise<string[]> {
    const builtIn: Record<string, string> = { ConfigMap: 'kube-root-ca.crt', ServiceAccount: 'default' };
    const names = (await this.list(kind, namespace)).map(({ metadata }) => metadata.name);
    return names.filter((name) => name !== builtIn[kind]).sort();
  }

  /** The events of one object, oldest first. They trail its status: to expect one, use `untilEvent`. */
  async events(target: Target): Promise<ClusterEvent[]> {
    return asEvents(await this.kube.list(this.#eventsOf(target)));
  }

  /** Resolves to the first event whose `Reason: message` matches. */
  untilEvent(target: Target, pattern: string | RegExp): Promise<ClusterEvent> {
    const matches = ({ reason, message }: ClusterEvent) =>
      typeof pattern === 'string'
        ? `${reason}: ${message}`.includes(pattern)
        : pattern.test(`${reason}: ${message}`);
    return this.#wait(target, `an event like ${pattern}`, this.#eventsOf(target), (all) =>
      asEvents(all).find(matches),
    );
  }

  /** Resolves to the object, once it exists and passes `check`. */
  until(
    target: Target,
    check: (object: LiveObject) => unknown = () => true,
    what = `${check}`,
  ): Promise<LiveObject> {
    return this.#wait(target, what, selectOne(this.#placed(target)), (all) => all.find(check));
  }

  /** Ready for its current spec. `revision` is any part of the revision, chart version or chosen tag. */
  async untilReady(target: Target, { revision }: { revision?: string } = {}): Promise<LiveObject> {
    const isDone = (object: LiveObject) =>
      currentReady(object)?.status === 'True' && (!revision || revisionOf(object).includes(revision));
    return this.#checked(await this.until(target, isDone, `Ready${revision ? ` at ${revision}` : ''}`));
  }

  /** Resolves to the message of Ready=False. `message` tells one failure from an earlier one of the same reason. */
  async untilFailed(target: Target, reason?: string, message = /(?:)/): Promise<string> {
    const hasFailed = (object: LiveObject) => {
      const ready = currentReady(object);
      return ready?.status === 'False' && (!reason || ready.reason === reason) && message.test(ready.message);
    };
    const failed = await this.#checked(
      await this.until(target, hasFailed, `Ready=False ${reason ?? ''} ${message}`),
    );
    return currentReady(failed)?.message ?? '';
  }

  /** Waits for AccessDenied, and resolves to the Grant or NamespaceGrant that the status suggests for it. */
  async untilGrantSuggested(target: Target, message = /(?:)/): Promise<KubeObject> {
    const suggests = (object: LiveObject) =>
      message.test(currentReady(object)?.message ?? '') &&
      conditionIn(object, 'GrantSuggested')?.reason === 'AccessDenied';
    const refused = await this.#checked(await this.until(target, suggests, `GrantSuggested ${message}`));
    return JSON.parse(conditionIn(refused, 'GrantSuggested')?.message.split('\n')[0] ?? '');
  }

  async untilGone(target: Target): Promise<void> {
    await this.#wait(
      target,
      'its deletion',
      selectOne(this.#placed(target)),
      (all) => all.length === 0 || undefined,
    );
  }

  /** Asks for a reconcile as `flux reconcile` does. `also` names annotations such as `forceAt`. */
  async requestReconcile(target: Target, ...also: string[]): Promise<string> {
    const token = `${new Date().toISOString()}-${randomName()}`;
    const annotations = Object.fromEntries(
      ['requestedAt', ...also].map((key) => [`reconcile.fluxcd.io/${key}`, token]),
    );
    await this.patch(target, { metadata: { annotations } });
    return token;
  }

  /** Asks for a reconcile, and resolves to the object once the controller has handled the request. */
  async reconcile(target: Target, ...also: string[]): Promise<LiveObject> {
    const token = await this.requestReconcile(target, ...also);
    return this.until(
      target,
      ({ status }) => status?.lastHandledReconcileAt === token,
      'the requested reconcile',
    );
  }

  /** Creates the service account if need be. It has no rights until a binding gives it some. */
  async tokenFor(serviceAccount: string, namespace = this.namespace): Promise<string> {
    await this.applyAs('lab-token', manifest('v1', 'ServiceAccount', serviceAccount, {}, { namespace }));
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccount}/token`;
    const reply = await this.kube.request('POST', path, { body: { spec: { expirationSeconds: 3600 } } });
    return String(reply.status?.token);
  }

  /** The path of a kubeconfig that acts as a service account. */
  async kubeconfigFor(serviceAccount: string, namespace = this.namespace): Promise<string> {
    return this.#kubeconfigWith({ token: await this.tokenFor(serviceAccount, namespace) }, namespace);
  }

  /** The path of an administrator's kubeconfig that goes through a proxy. */
  kubeconfigThrough({ url }: FaultProxy): Promise<string> {
    return this.#kubeconfigWith({ server: url }, this.namespace);
  }

  async #kubeconfigWith(changes: Partial<ClusterAddress>, namespace: string): Promise<string> {
    const path = join(this.#context.folder, `kubeconfig-${randomName()}`);
    await writeFile(path, kubeconfigOf({ ...this.address, ...changes }, { namespace }), { mode: 0o600 });
    return path;
  }

  async #wait<T>(
    target: Target,
    what: string,
    selection: Selection,
    pick: (all: LiveObject[]) => T | undefined,
  ): Promise<T> {
    const picked = await this.kube.waitFor(selection, pick);
    if (picked !== undefined) return picked;
    throw new Error(await this.#report(target, `gave up waiting for ${what}`, await this.find(target)));
  }

  async #checked(object: LiveObject): Promise<LiveObject> {
    const broken = brokenInvariants(object);
    if (broken.length === 0) return object;
    throw new Error(
      await this.#report(object, `its status breaks the rule that ${broken.join('; ')}`, object),
    );
  }

  async #report(target: Target, problem: string, object: LiveObject | undefined): Promise<string> {
    const { namespace, name } = this.#placed(target).metadata;
    const { generation, finalizers, deletionTimestamp } = object?.metadata ?? {};
    const events = (await this.events(target)).map(
      ({ type, reason, message }) => `${type} ${reason}: ${message}`,
    );
    return [
      `${target.kind}/${namespace}/${name}: ${problem}`,
      object
        ? toYaml({ generation, finalizers, deletionTimestamp, status: object.status })
        : 'It does not exist.',
      `Events:\n${events.join('\n')}`,
      `Controller log:\n${this.#context.logTail()}`,
    ].join('\n\n');
  }

  #placed<T extends Target>(target: T): T {
    return inNamespace(target, this.namespace);
  }

  #eventsOf(target: Target): Selection {
    const { name, namespace } = this.#placed(target).metadata;
    const fieldSelector = `involvedObject.kind=${target.kind},involvedObject.name=${name}`;
    return { apiVersion: 'v1', kind: 'Event', namespace, fieldSelector };
  }
}

function asEvents(objects: LiveObject[]): ClusterEvent[] {
  const events = objects as unknown as ClusterEvent[];
  return events.toSorted((a, b) => Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion));
}

function revisionOf({ status }: LiveObject): string {
  const fields = { ...status, history: { ...(status?.history as object | undefined) } };
  return String(revisionFields.map((path) => valueAt(fields, ...path)).find(Boolean) ?? '');
}
