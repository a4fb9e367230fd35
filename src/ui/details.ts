import { z } from 'zod';
import { CHECKED } from '../api/updater-conditions.ts';
import { getOrInsert } from '../base/collections.ts';
import { valueAt } from '../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef } from '../base/objects.ts';
import { redact } from '../base/redact.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { canI } from '../engine/apply/access-review.ts';
import type { ObjectGraph } from '../inspect/cluster/graph.ts';
import { findOwnCause } from '../inspect/cluster/root-cause.ts';
import { GRANT_SUGGESTED } from '../runtime/status.ts';
import { actionsFor, objectAt, targetsOf } from './actions.ts';
import { LiveEvents } from './events.ts';
import { factsOf } from './facts.ts';
import { followedImagesOf } from './followed-images.ts';
import type { ApiRequest } from './live-cluster.ts';
import type { Detail, DetailCause, DetailCondition } from './protocol.ts';
import { throttledChanges } from './throttle.ts';

const text = z.string().catch('');
const storedConditions = z
  .array(z.object({ type: text, status: text, reason: text, message: text, lastTransitionTime: text }))
  .catch([]);

/** Yields an object's full detail whenever it changes. The object may be created or deleted meanwhile. */
export async function* streamDetails({ kube, cluster, id }: ApiRequest): AsyncGenerator<Detail> {
  const events = new LiveEvents(kube);
  const rights = new Map<string, Promise<boolean>>();
  // This only disables buttons. If the access review fails, the action itself reports any error.
  const mayPatch = (ref: ObjectRef) =>
    getOrInsert(rights, formatRef(ref), () => canI(kube, 'patch', ref).catch(() => true));
  let sent = '';
  for await (const _ of throttledChanges([cluster, events], kube.signal)) {
    const { graph } = cluster;
    const object = objectAt(graph, id);
    const actions = object ? actionsFor(object, graph.snapshot) : [];
    if (object) events.follow(object);
    const targets = object && actions.length > 0 ? targetsOf(object, graph.snapshot) : [];
    const mayAct = (await Promise.all(targets.map(mayPatch))).includes(true);
    const cause = causeOf(graph, id);
    const detail = {
      facts: object ? factsOf(object) : [],
      cause,
      followed: followedImagesOf(graph, id, cause),
      conditions: conditionsOf(object),
      ...events.current,
      actions,
      mayAct,
    };
    if (JSON.stringify(detail) !== sent) yield detail;
    sent = JSON.stringify(detail);
  }
}

function causeOf(graph: ObjectGraph, id: string): DetailCause | undefined {
  const node = graph.node(id);
  const cause = node && findOwnCause(graph, node);
  if (!cause) return undefined;
  const { chain, reason, message, fix, grant } = cause;
  return { chain: chain.map((link) => link.id), reason, message, fix, grant: grant && stringifyYaml(grant) };
}

function conditionsOf(object: KubeObject | undefined): DetailCondition[] {
  return storedConditions
    .parse(valueAt(object, 'status', 'conditions'))
    .filter(({ type }) => type !== GRANT_SUGGESTED && type !== CHECKED)
    .sort((a, b) => Number(b.type === 'Ready') - Number(a.type === 'Ready'))
    .map(({ lastTransitionTime, message, ...rest }) => ({
      ...rest,
      message: redact(message),
      time: lastTransitionTime,
    }));
}
