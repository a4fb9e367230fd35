import type { Kind, Resource } from '../api/kind.ts';
import { Concealer } from '../base/concealer.ts';
import { asFailure, causeAndFix, Failure } from '../base/failure.ts';
import { stringifyJson } from '../base/json.ts';
import { cleaning, type Logger } from '../base/log.ts';
import { type KubeObject, labelOf, type ObjectName, refOf } from '../base/objects.ts';
import type { PathScope } from '../base/paths.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import {
  allowedOutright,
  type Decision,
  decide,
  type Party,
  type Reference,
  type Use,
} from './access/decide.ts';
import { refusal } from './access/refusal.ts';
import type { TenancySettings } from './access/settings.ts';
import { coreKinds, dataOf } from './core-kinds.ts';
import type { Environment } from './environment.ts';
import type { ObjectEvent } from './events.ts';
import { EvidenceGatherer } from './evidence.ts';
import type { Memory, MemorySlot } from './memory.ts';
import { type Observations, parseCached, parseReferent } from './observations.ts';
import type { Turn } from './queue.ts';

/** The keys of a Secret or ConfigMap. */
export type SecretData = Readonly<Record<string, Buffer>>;

export interface Access {
  /** The target's, with the default filled in. */
  namespace: string;
  paths: PathScope;
  /** The AccessDenied for a path outside `paths`; '' stands for all of the source. */
  refuse(path: string): Failure;
}

export interface AccessOptions {
  /** Default: `read`. */
  use?: Use;
  push?: Reference['push'];
  /** Decide for someone else, as a generated HelmChart has the rights of its HelmRelease. */
  from?: Party;
}

/** What the loop gives one run. */
export interface RunParts {
  env: Environment;
  controller: string;
  object: KubeObject;
  turn: Turn;
  observations: Observations;
  memory: Memory;
  wake(): void;
  hurry(): void;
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

/** One run's view of the world. Whatever is read through it wakes the object when it changes. */
export class RunContext {
  /** Aborts when the process stops. Pass it to all I/O. */
  readonly signal: AbortSignal;
  /** The controller's own identity, bound to `signal`. */
  readonly kube: KubeClient;
  readonly log: Logger;
  readonly tenancy: TenancySettings;
  readonly self: Party;
  /** As it was when the run began. */
  readonly object: KubeObject;
  /** A timer or a restart brought this run, not a change. */
  readonly routine: boolean;
  /** Aborts when a change has queued another run. Long waits should end on it. */
  readonly superseded: AbortSignal;
  /** Runs this object again, as a change. It may be kept, and holds on to nothing of this run. */
  readonly wake: () => void;
  /** Puts this object's pending change ahead of others'. It may be kept, like `wake`. */
  readonly hurry: () => void;
  /** Untyped reads with no access check, for kinds that api/ doesn't define. */
  readonly observations: Observations;
  /** Attached to each event of this run, such as `revision`. */
  readonly eventMetadata: Record<string, string> = {};
  readonly #parts: RunParts;
  readonly #evidence: EvidenceGatherer;
  readonly #secrets = new Concealer();

  constructor(parts: RunParts) {
    const { env, object, turn } = parts;
    this.#parts = parts;
    this.#evidence = new EvidenceGatherer(parts.observations, env.tenancy);
    this.kube = env.kube;
    this.signal = env.kube.signal;
    const log = env.log.child({ controller: parts.controller, object: labelOf(refOf(object)) });
    this.log = cleaning(log, (text) => this.mention(text));
    this.tenancy = env.tenancy;
    this.self = { kind: object.kind, namespace: object.metadata.namespace ?? '', name: object.metadata.name };
    this.object = object;
    this.routine = turn.priority === 'routine';
    this.superseded = turn.superseded;
    this.wake = parts.wake;
    this.hurry = parts.hurry;
    this.observations = parts.observations;
  }

  /** Asks tenancy about a reference. A missing namespace is our own. */
  async decide(to: ObjectName & { kind: string }, options: AccessOptions = {}): Promise<Decision> {
    const reference = this.#referenceTo(to, options);
    return (
      allowedOutright(reference, this.tenancy) ?? decide(reference, await this.#evidence.gather(reference))
    );
  }

  /** As `decide`, but throws AccessDenied with the Grant that would allow it. */
  async access(to: ObjectName & { kind: string }, options: AccessOptions = {}): Promise<Access> {
    const reference = this.#referenceTo(to, options);
    const decision = await this.decide(to, options);
    if (!decision.allowed) throw refusal(reference, this.tenancy);
    return {
      namespace: reference.to.namespace,
      paths: decision.paths,
      refuse: (path) => refusal(reference, this.tenancy, path),
    };
  }

  /**
   * Checks access, then returns `view` of a cached object, or of undefined if there is none.
   * Only a change in what `view` returns wakes us, so it should pick plain JSON and as little as will do.
   * It doesn't enforce a Grant's `paths`: who reads a source's files asks `access` for them.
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
   * The views of all objects of a kind, in one namespace or all, without those that are undefined or don't
   * parse. It checks no access: `decide` on each one that is used from another namespace.
   */
  observeAll<Spec, Status, T>(
    kind: Kind<Spec, Status>,
    view: (object: Resource<Spec, Status>) => T | undefined,
    namespace?: string,
  ): Promise<T[]> {
    return this.observations.all(kind, namespace, memberView(kind, view));
  }

  /**
   * A Secret that a spec names. `owner` is the object with that spec, if it isn't this one: access to
   * the owner covers using its credentials, though never showing them.
   */
  async secret(name: string, owner: { namespace: string } = this.self): Promise<SecretData> {
    const data = await this.#data('Secret', { name, namespace: owner.namespace });
    if (data) return data;
    throw new Failure('SecretNotFound', `the Secret ${owner.namespace}/${name} doesn't exist`, {
      fix: 'Create it, or correct the reference to it',
    });
  }

  /** A ConfigMap or Secret named `name`, or `namespace/name` under a Grant. Undefined if it doesn't exist. */
  async sharedData(kind: 'ConfigMap' | 'Secret', qualifiedName: string): Promise<SecretData | undefined> {
    const slash = qualifiedName.indexOf('/');
    const name = qualifiedName.slice(slash + 1);
    const { namespace } = await this.access({
      kind,
      name,
      namespace: qualifiedName.slice(0, Math.max(slash, 0)),
    });
    const data = await this.#data(kind, { name, namespace });
    if (kind === 'Secret') this.concealContent(...Object.values(data ?? {}).map(String));
    return data;
  }

  /** Keeps a value out of this run's failures and warnings. Secrets read through this context already are. */
  conceal(...secrets: readonly string[]): void {
    for (const secret of secrets) this.#secrets.addCredential(secret);
  }

  /** As `conceal`, for what goes into manifests, and so may come back in parts or in another form. */
  concealContent(...secrets: readonly string[]): void {
    for (const secret of secrets) this.#secrets.addContent(secret);
  }

  /** An error's cause and fix, with this run's secrets removed. */
  describe(error: unknown): string {
    return this.#secrets.clean(causeAndFix(error));
  }

  /** As `describe`, for news that is no failure. What the object's own name or spec says is no secret. */
  mention(message: string): string {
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

  /** Lends this run's worker to other objects while it waits, as for health or for `helm --wait`. */
  idle<T>(wait: () => Promise<T>): Promise<T> {
    return this.#parts.turn.idle(wait);
  }

  memory<T>(slot: MemorySlot<T>): T {
    return this.#parts.memory.of(slot);
  }

  /** Call before deleting anything. Ends the run unless the API server confirms this object and what it observed. */
  async confirmCurrent(): Promise<void> {
    const { object } = this.#parts;
    const live = await this.kube.get(refOf(object), { metadataOnly: true });
    const same =
      live?.metadata.uid === object.metadata.uid && live?.metadata.generation === object.metadata.generation;
    if (!same || !(await this.observations.stillHold())) throw new Superseded();
  }

  /** Something that was done, such as a commit. The runtime itself reports changes of Ready. */
  event(
    type: ObjectEvent['type'],
    reason: string,
    message: string,
    metadata: Record<string, string> = {},
  ): void {
    const { env, object, controller } = this.#parts;
    const { uid, labels, annotations } = object.metadata;
    env.events.record({
      object: { ...refOf(object), uid, labels, annotations },
      type,
      reason,
      message: type === 'Warning' ? this.describe(message) : this.mention(message),
      metadata: { ...this.eventMetadata, ...metadata },
      controller,
    });
  }

  #referenceTo(
    to: ObjectName & { kind: string },
    { use = 'read', push, from = this.self }: AccessOptions,
  ): Reference {
    return {
      from,
      to: { kind: to.kind, name: to.name, namespace: to.namespace || this.self.namespace },
      use,
      push,
    };
  }

  async #data(kind: 'ConfigMap' | 'Secret', name: ObjectName): Promise<SecretData | undefined> {
    const object = await this.observations.live(coreKinds[kind], name);
    if (!object) return undefined;
    const data = dataOf(object);
    for (const [key, value] of kind === 'Secret' ? Object.entries(data) : [])
      if (!publicKeys.has(key)) this.conceal(value.toString());
    return data;
  }
}

// These views outlive the run, so they are made where they can't capture its context and secrets.

function referentView<Spec, Status, T>(
  kind: Kind<Spec, Status>,
  view: (object?: Resource<Spec, Status>) => T,
) {
  return (object: KubeObject | undefined) => view(object && parseReferent(kind, object));
}

function memberView<Spec, Status, T>(kind: Kind<Spec, Status>, view: (object: Resource<Spec, Status>) => T) {
  return (object: KubeObject) => {
    let resource: Resource<Spec, Status>;
    try {
      resource = parseCached(kind, object);
    } catch {
      // Its own reconcile reports that, and it must not fail everyone who lists the kind.
      return undefined;
    }
    return view(resource);
  };
}
