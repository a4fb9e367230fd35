import { z } from 'zod';
import { valueAt } from '../base/json.ts';
import { type KubeObject, refOf } from '../base/objects.ts';
import { redact } from '../base/redact.ts';
import { stringifyYaml } from '../dialects/yaml.ts';
import { may } from '../engine/apply/rights.ts';
import { firstCause } from '../inspect/cluster/cause.ts';
import type { Graph } from '../inspect/cluster/graph.ts';
import { actionsFor, objectAt } from './actions.ts';
import type { Call } from './call.ts';
import { LiveEvents } from './events.ts';
import { factsOf } from './facts.ts';
import { withoutGrant } from './items.ts';
import type { Cause, Condition, Detail } from './protocol.ts';
import { turns } from './turns.ts';

const text = z.string().catch('');
const storedConditions = z
  .array(z.object({ type: text, status: text, reason: text, message: text, lastTransitionTime: text }))
  .catch([]);

/** The whole detail of one object, again whenever it changes. The object may come and go meanwhile. */
export async function* details({ kube, cluster, id }: Call): AsyncGenerator<Detail> {
  const events = new LiveEvents(kube);
  let mayAct: boolean | undefined;
  let sent = '';
  for await (const _ of turns([cluster, events], kube.signal)) {
    const { graph } = cluster;
    const object = objectAt(graph, id);
    const actions = object ? actionsFor(object) : [];
    if (object) events.follow(object);
    // This only greys out buttons. If the question fails, the click will tell.
    if (object && actions.length > 0) mayAct ??= await may(kube, 'patch', refOf(object)).catch(() => true);
    const detail = {
      facts: object ? factsOf(object) : [],
      cause: causeOf(graph, id),
      conditions: conditionsOf(object),
      ...events.current,
      actions,
      mayAct: mayAct ?? false,
    };
    if (JSON.stringify(detail) !== sent) yield detail;
    sent = JSON.stringify(detail);
  }
}

function causeOf(graph: Graph, id: string): Cause | undefined {
  const node = graph.node(id);
  const cause = node && firstCause(graph, node);
  if (!cause) return undefined;
  const { chain, reason, message, fix, grant } = cause;
  return { chain: chain.map((link) => link.id), reason, message, fix, grant: grant && stringifyYaml(grant) };
}

function conditionsOf(object: KubeObject | undefined): Condition[] {
  return storedConditions
    .parse(valueAt(object, 'status', 'conditions'))
    .sort((a, b) => Number(b.type === 'Ready') - Number(a.type === 'Ready'))
    .map(({ lastTransitionTime, message, ...rest }) => ({
      ...rest,
      message: withoutGrant(redact(message)),
      time: lastTransitionTime,
    }));
}
