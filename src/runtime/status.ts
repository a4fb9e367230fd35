import { z } from 'zod';
import { CONDITIONS } from '../api/annotations.ts';
import type { Condition } from '../api/conditions.ts';
import { findKind } from '../api/kinds.ts';
import { unlessThrows } from '../base/failure.ts';
import { isRecord, textAt, valueAt } from '../base/json.ts';
import { type KubeObject, timestamp } from '../base/objects.ts';
import { truncateMiddle } from '../base/text.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import type { Cache } from './caches.ts';
import { guardedPatch, mergePatchOf } from './guarded-write.ts';

/** Well under the API's 32768, and still more than anyone reads. */
const MAX_MESSAGE_LENGTH = 8000;

export type ConditionState = Pick<Condition, 'status' | 'reason' | 'message'>;

/** Conditions that other controllers wrote are kept unchanged. */
const storedConditions = z.array(z.looseObject({ type: z.string() })).catch([]);

export function storedCondition(object: object, type: string): Partial<Condition> | undefined {
  return storedConditions.parse(conditionsIn(object)).find((entry) => entry.type === type);
}

function conditionsIn(object: object): unknown {
  const annotated = textAt(object, 'metadata', 'annotations', CONDITIONS);
  return annotated && findKind(textAt(object, 'kind'))?.hasStatus === false
    ? unlessThrows(() => JSON.parse(annotated))
    : valueAt(object, 'status', 'conditions');
}

/** Ready's message ends with the fix. This condition holds the fix alone, so that programs can tell the two apart. */
export const FIX_SUGGESTED = 'FixSuggested';

export function storedFix(object: object | undefined): string | undefined {
  return object && storedCondition(object, FIX_SUGGESTED)?.message;
}

/**
 * Holds the Grants and NamespaceGrants that would end the object's refusals, as JSON, one on each line.
 * If its reason is Ready's, the first is for the refusal in Ready.
 */
export const GRANT_SUGGESTED = 'GrantSuggested';

/** Undefined if there are none. A Grant that doesn't fit is left out whole, and is suggested once others are applied. */
export function grantsCondition(reason: string, grants: readonly string[]): ConditionState | undefined {
  let length = 0;
  const lines = [...new Set(grants)].filter((line) => {
    length += line.length + 1;
    return length <= MAX_MESSAGE_LENGTH;
  });
  return lines.length > 0 ? { status: 'True', reason, message: lines.join('\n') } : undefined;
}

/** A run's changes to its object's status. `write` merges them into the stored status. */
export class StatusDraft {
  readonly #kube: KubeClient;
  readonly #cache: Cache;
  readonly #fieldManager: string;
  /** The generation that the run read, even if the object has changed by the time of the write. */
  readonly #generation: number | undefined;
  #fields: Record<string, unknown> = {};
  readonly #conditions = new Map<string, ConditionState | undefined>();
  #stored: KubeObject;

  constructor(kube: KubeClient, cache: Cache, object: KubeObject, fieldManager: string) {
    this.#kube = kube;
    this.#cache = cache;
    this.#fieldManager = fieldManager;
    this.#generation = object.metadata.generation;
    this.#stored = object;
  }

  /** Each field is replaced whole, and undefined removes it. */
  set(fields: object): void {
    Object.assign(this.#fields, fields);
  }

  /** Undefined removes it. */
  setCondition(type: string, state: ConditionState | undefined): void {
    this.#conditions.set(
      type,
      state && { ...state, message: truncateMiddle(state.message, MAX_MESSAGE_LENGTH) },
    );
  }

  /** Moves a stored condition to the run's generation. */
  restateCondition(type: string): void {
    const { status, reason = '', message = '' } = storedCondition(this.#stored, type) ?? {};
    if (status) this.#conditions.set(type, { status, reason, message });
  }

  /** Drops all pending changes. */
  discard(): void {
    this.#fields = {};
    this.#conditions.clear();
  }

  /** Whether a condition's status, reason or message differs between the draft and `object`. */
  conditionChanged(type: string, object: KubeObject): boolean {
    const [stored, wanted] = [storedCondition(object, type), this.#conditions.get(type)];
    return (
      stored?.status !== wanted?.status ||
      stored?.reason !== wanted?.reason ||
      stored?.message !== wanted?.message
    );
  }

  /** Writes, unless that would change nothing. False if the object is gone. */
  async write(): Promise<boolean> {
    if (this.#conditions.size === 0 && Object.keys(this.#fields).length === 0) return true;
    const cached = this.#cache.get(this.#stored.metadata);
    const base = cached?.metadata.uid === this.#stored.metadata.uid && cached ? cached : this.#stored;
    const stored = await guardedPatch(this.#kube, base, (latest) => this.#patchFor(latest), {
      subresource: 'status',
      fieldManager: this.#fieldManager,
    });
    if (!stored) return false;
    this.#stored = stored;
    this.#cache.offer(stored);
    return true;
  }

  #patchFor(latest: KubeObject): Record<string, unknown> | undefined {
    const before = isRecord(latest.status) ? latest.status : {};
    const conditions = this.#mergeConditions(storedConditions.parse(before.conditions));
    const status = mergePatchOf(before, {
      ...before,
      ...this.#fields,
      conditions: conditions.length > 0 ? conditions : undefined,
    });
    return status === undefined ? undefined : { status };
  }

  #mergeConditions(stored: z.infer<typeof storedConditions>): z.infer<typeof storedConditions> {
    const byType = new Map(stored.map((entry) => [entry.type, entry]));
    for (const [type, state] of this.#conditions) {
      const old = byType.get(type);
      const lastTransitionTime = (old?.status === state?.status && old?.lastTransitionTime) || timestamp();
      if (state)
        byType.set(type, { type, ...state, observedGeneration: this.#generation, lastTransitionTime });
      else byType.delete(type);
    }
    return [...byType.values()].sort((a, b) => rankOf(a.type) - rankOf(b.type));
  }
}

/** Flux's order: Stalled, Reconciling and Ready, then the rest in their stored order. */
function rankOf(type: string): number {
  const rank = ['Stalled', 'Reconciling', 'Ready'].indexOf(type);
  return rank < 0 ? 3 : rank;
}
