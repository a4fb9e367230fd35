import type { Kind, Resource } from '../api/define-kind.ts';
import { type AccessMode, parseQualifiedName } from '../api/spec-references.ts';
import type { AddressGuard } from '../base/address-guard.ts';
import { asFailure, causeAndFix, Failure } from '../base/failure.ts';
import { stringifyJson } from '../base/json.ts';
import { type Logger, redactingLogger } from '../base/log.ts';
import { formatRef, type KubeObject, type ObjectName, refOf } from '../base/objects.ts';
import type { PathScope } from '../base/paths.ts';
import { SecretRedactor } from '../base/secret-redactor.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { accessDenied, refusalOf, withGrantHint } from './access/access-denied.ts';
import { CachedAccess } from './access/cached-access.ts';
import type { AccessDecision, AccessRequest, ObjectId } from './access/decide.ts';
import { withDeclaredNeeds } from './access/declared-request.ts';
import { addressGuardOf, type TenancySettings } from './access/settings.ts';
import { coreKinds, type DataOptions, dataOf, secretNotFound } from './core-kinds.ts';
import type { DryRun, Environment, RuntimeSettings } from './environment.ts';
import type { ObjectEvent } from './events.ts';
import type { Memory, MemorySlot } from './memory.ts';
import { type Observations, parseReferent, tryParse } from './observations.ts';
import type { WorkerHandle } from './queue.ts';

/** The keys of a Secret or ConfigMap. */
export type SecretData = Readonly<Record<string, Buffer>>;

export interface GrantedAccess {
  /** The target's namespace, with the default filled in. */
  namespace: string;
  paths: PathScope;
  /** The AccessDenied for a path outside `paths`. '' means the whole source. */
  refuse(path: string): Failure;
}

export interface AccessOptions {
  /** Default: `read`. */
  use?: AccessMode;
  push?: AccessRequest['push'];
  /** The paths that a refusal should ask for. Default: those that the spec's reference to the target names. */
  paths?: AccessRequest['paths'];
  /** Decide for another requester: a generated HelmChart has the rights of its HelmRelease. */
  from?: ObjectId;
}

/** What the loop gives one run. */
export interface RunParts {
  env: Environment;
  controller: string;
  object: KubeObject;
  worker: WorkerHandle;
  observations: Observations;
  memory: Memory;
  wake(): void;
  prioritize(): void;
}

/** Thrown to end a run whose inputs are out of date. It is no failure: the object just runs again. */
export class Superseded extends Error {
  override readonly name = 'Superseded';
}

/** Keys of credential Secrets that identify rather than authenticate, and that messages need to show. */
const publicKeys = new Set([
  'username',
  'known_hosts',
  'identity.pub',
  'ca.crt',
  'caFile',
  'tls.crt',
  'certFile',
]);

/** The context of one run. Whatever is read through it wakes the object when it changes. */
export class RunContext {
  /** Aborts when the process stops, or Flux takes the object. Pass it to all I/O, but share it with no other run. */
  readonly signal: AbortSignal;
  /** The controller's own identity, bound to `signal`. */
  readonly kube: KubeClient;
  readonly log: Logger;
  readonly tenancy: TenancySettings;
  readonly settings: RuntimeSettings;
  readonly dryRun: DryRun | undefined;
  readonly self: ObjectId;
  /** As it was when the run began. */
  readonly object: KubeObject;
  /** A timer or a restart triggered this run, not a change. */
  readonly routine: boolean;
  /** Aborts when a change has queued another run. Long waits should end on it. */
  readonly superseded: AbortSignal;
  /** Queues this object as a change. Safe to keep after the run: it references none of the run's state. */
  readonly wake: () => void;
  /** Puts this object's pending change ahead of other objects'. Safe to keep, like `wake`. */
  readonly prioritize: () => void;
  /** Untyped reads with no access check, for kinds that api/ doesn't define. */
  readonly observations: Observations;
  /** Attached to each event of this run, such as `revision`. */
  readonly eventMetadata: Record<string, string> = {};
  readonly #parts: RunParts;
  readonly #access: CachedAccess;
  readonly #secrets = new SecretRedactor();

  constructor(parts: RunParts) {
    const { env, object, worker } = parts;
    this.#parts = parts;
    this.#access = new CachedAccess(parts.observations, env.tenancy);
    this.kube = env.kube;
    this.signal = env.kube.signal;
    const log = env.log.child({ controller: parts.controller, object: formatRef(refOf(object)) });
    this.log = redactingLogger(log, (text) => this.redactInfo(text));
    this.tenancy = env.tenancy;
    this.settings = env.settings;
    this.dryRun = env.dryRun;
    this.self = { kind: object.kind, namespace: object.metadata.namespace ?? '', name: object.metadata.name };
    this.object = object;
    this.routine = worker.priority === 'routine';
    this.superseded = worker.superseded;
    this.wake = parts.wake;
    this.prioritize = parts.prioritize;
    this.observations = parts.observations;
  }

  /** Whether a reference is allowed. A missing namespace is our own. */
  decide(to: ObjectName & { kind: string }, options: AccessOptions = {}): Promise<AccessDecision> {
    return this.#access.decide(this.#referenceTo(to, options));
  }

  /** As `decide`, but throws AccessDenied with the Grant that would allow it. */
  async access(to: ObjectName & { kind: string }, options: AccessOptions = {}): Promise<GrantedAccess> {
    const reference = this.#referenceTo(to, options);
    const decision = await this.decide(to, options);
    if (!decision.allowed) throw refusalOf(withDeclaredNeeds(reference, this.object), this.tenancy, decision);
    return {
      namespace: reference.to.namespace,
      paths: decision.paths,
      refuse: (path) =>
        accessDenied(
          withDeclaredNeeds({ ...reference, paths: [path] }, this.object),
          this.tenancy,
          decision.paths,
        ),
    };
  }

  /**
   * Checks access, then returns `view` of a cached object, or of undefined if there is none.
   * Only a change in the view's result wakes the object, so return plain JSON and as little as possible.
   * It doesn't enforce a Grant's `paths`: to read a source's files, get the paths from `access`.
   */
  async observe<Spec, Status, T>(
    kind: Kind<Spec, Status>,
    ref: ObjectName,
    view: (object: Resource<Spec, Status> | undefined) => T,
    options: AccessOptions = {},
  ): Promise<T> {
    const { name } = ref;
    const target = { kind: kind.kind, name, namespace: ref.namespace };
    const namespace = kind.namespaced ? (await this.access(target, options)).namespace : undefined;
    return this.observations.one(kind, { name, namespace }, referentView(kind, view));
  }

  /**
   * The views of all objects of a kind, in one namespace or all. Skips undefined views and invalid objects.
   * It checks no access: call `decide` for each object that is used from another namespace.
   */
  observeAll<Spec, Status, T>(
    kind: Kind<Spec, Status>,
    view: (object: Resource<Spec, Status>) => T | undefined,
    namespace?: string,
  ): Promise<T[]> {
    return this.observations.all(kind, namespace, listItemView(kind, view));
  }

  /**
   * Reads a Secret that a spec names. `owner` is the object with that spec (default: this one). Access to
   * that object allows using its credentials, but never showing them.
   */
  async secret(name: string, owner: { namespace: string } = this.self): Promise<SecretData> {
    const data = await this.#data('Secret', { name, namespace: owner.namespace });
    if (data) return data;
    throw secretNotFound(owner.namespace, name);
  }

  /** The guard for an address that a spec names. As for `secret`, `owner` is the object with that spec. */
  addressGuard(owner: { namespace: string } = this.self): AddressGuard {
    return addressGuardOf(this.tenancy, owner.namespace);
  }

  /** A ConfigMap or Secret named `name`, or `namespace/name` under a Grant. Undefined if it doesn't exist. */
  async sharedData(
    kind: 'ConfigMap' | 'Secret',
    qualifiedName: string,
    options?: DataOptions,
  ): Promise<SecretData | undefined> {
    const { name, namespace } = parseQualifiedName(qualifiedName, this.self.namespace);
    await this.access({ kind, name, namespace });
    const data = await this.#data(kind, { name, namespace }, options);
    if (kind === 'Secret') this.concealContent(...Object.values(data ?? {}).map(String));
    return data;
  }

  /** Redacts values from this run's failures and warnings. Secrets read through this context already are. */
  conceal(...secrets: readonly string[]): void {
    for (const secret of secrets) this.#secrets.addCredential(secret);
  }

  /** As `conceal`, for values that go into manifests, and so may reappear split or encoded. */
  concealContent(...secrets: readonly string[]): void {
    for (const secret of secrets) this.#secrets.addContent(secret);
  }

  /** An error's cause and fix, with this run's secrets removed. */
  describe(error: unknown): string {
    const hinted = error instanceof Failure ? withGrantHint(error) : error;
    return this.#secrets.clean(causeAndFix(hinted));
  }

  /** As `describe`, for non-failure messages. Text in the object's own name or spec is not redacted. */
  redactInfo(message: string): string {
    const { metadata, spec } = this.#parts.object;
    const own = stringifyJson([metadata.name, metadata.namespace, spec]);
    return this.#secrets.clean(message.trim(), (secret) => own.includes(secret));
  }

  /** Gives `reason` to whatever `action` throws that isn't a Failure already. */
  async step<T>(reason: string, action: () => Promise<T> | T): Promise<T> {
    try {
      return await action();
    } catch (error) {
      throw error instanceof Superseded ? error : asFailure(error, reason);
    }
  }

  /** Frees this run's worker for other objects during a wait, as for health or for `helm --wait`. */
  idle<T>(wait: () => Promise<T>): Promise<T> {
    return this.#parts.worker.idle(wait);
  }

  memory<T>(slot: MemorySlot<T>): T {
    return this.#parts.memory.of(slot);
  }

  /** Call before deleting. Ends the run if the API server has a newer state of this object or its reads. */
  async confirmCurrent(): Promise<void> {
    const { object } = this.#parts;
    const live = await this.kube.get(refOf(object), { metadataOnly: true });
    const same =
      live?.metadata.uid === object.metadata.uid && live?.metadata.generation === object.metadata.generation;
    if (!same || !(await this.observations.areCurrent())) throw new Superseded();
  }

  /** Call before a write that has waited. Ends the run if any access that it was given is gone or narrower. */
  async confirmAccess(): Promise<void> {
    if (!(await this.#access.isStillAllowed(this.kube))) throw new Superseded();
  }

  /** Reports an action, such as a commit. The runtime itself reports changes of Ready. */
  event(
    type: ObjectEvent['type'],
    reason: string,
    message: string,
    metadata: Record<string, string> = {},
    { repeat = false, summary }: Pick<ObjectEvent, 'repeat' | 'summary'> = {},
  ): void {
    // What fails because the run was aborted is no fault of the object.
    if (this.signal.aborted) return;
    const { env, object, controller } = this.#parts;
    const { uid, resourceVersion, labels, annotations } = object.metadata;
    const clean = (text: string) => (type === 'Warning' ? this.describe(text) : this.redactInfo(text));
    env.events.record({
      object: { ...refOf(object), uid, resourceVersion, labels, annotations },
      type,
      reason,
      message: clean(message),
      summary: summary && clean(summary),
      spec: object.spec,
      metadata: { ...this.eventMetadata, ...metadata },
      controller,
      repeat,
    });
  }

  #referenceTo(
    to: ObjectName & { kind: string },
    { use = 'read', push, paths, from = this.self }: AccessOptions,
  ): AccessRequest {
    return {
      from,
      to: { kind: to.kind, name: to.name, namespace: to.namespace || this.self.namespace },
      use,
      push,
      paths,
    };
  }

  async #data(
    kind: 'ConfigMap' | 'Secret',
    name: ObjectName,
    options?: DataOptions,
  ): Promise<SecretData | undefined> {
    const object = await this.observations.live(coreKinds[kind], name);
    if (!object) return undefined;
    const data = dataOf(object, options);
    for (const [key, value] of kind === 'Secret' ? Object.entries(data) : [])
      if (!publicKeys.has(key)) this.conceal(value.toString());
    return data;
  }
}

// These views outlive the run. They are defined here so that they can't capture its context and secrets.

function referentView<Spec, Status, T>(
  kind: Kind<Spec, Status>,
  view: (object?: Resource<Spec, Status>) => T,
) {
  return (object: KubeObject | undefined) => view(object && parseReferent(kind, object));
}

function listItemView<Spec, Status, T>(
  kind: Kind<Spec, Status>,
  view: (object: Resource<Spec, Status>) => T,
) {
  return (object: KubeObject) => {
    const resource = tryParse(kind, object);
    return resource && view(resource);
  };
}
