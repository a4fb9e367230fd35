/** Faults that make the other replica take over from the leader. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Replica, untilLeader } from './replica.ts';
import { type FaultContext, injectOnRequest, type Server, type Trigger, WRITE } from './request-faults.ts';

/** Beyond the Lease's duration. A replica that is starting may have to wait for a request that hangs. */
const FAILOVER_MS = 120_000;
const MAX_TRIGGER_WAIT_MS = 4000;
const EXIT_MS = 20_000;
const WORKLOAD = /\/(?:configmaps|deployments|kustomizations)\//;

function nextLeader({ leaseMs }: FaultContext, candidates: readonly Replica[]): Promise<Replica | undefined> {
  return untilLeader(candidates, leaseMs + FAILOVER_MS);
}

export async function signalLeader(ctx: FaultContext, signal: NodeJS.Signals): Promise<void> {
  const leader = await nextLeader(ctx, ctx.replicas);
  if (await leader?.kill(signal)) ctx.struck();
}

export function killOn(ctx: FaultContext, server: Server, trigger: Trigger): void {
  const kill = (sender?: Replica) => ({
    async before() {
      const victim = sender ?? (await untilLeader(ctx.replicas, 0));
      if (await victim?.kill('SIGKILL')) ctx.struck();
    },
  });
  injectOnRequest(ctx, server, kill, trigger);
}

/** Disables the leader, in the middle of a reconcile if one starts, until the other leads. It must then write nothing. */
export async function forceFailover(
  ctx: FaultContext,
  disable: (leader: Replica) => () => void,
): Promise<void> {
  const leader = await nextLeader(ctx, ctx.replicas);
  if (!leader) return;
  const { daemon, apiProxy, violations } = leader;
  const { pid } = daemon;
  await new Promise<void>((onTriggered) => {
    injectOnRequest(
      ctx,
      'API server',
      { delayMs: 0 },
      { on: WORKLOAD, skip: ctx.random.below(12), onTriggered },
    );
    setTimeout(onTriggered, MAX_TRIGGER_WAIT_MS);
  });
  if (daemon.pid !== pid) return;

  const restore = disable(leader);
  const others = ctx.replicas.filter((replica) => replica !== leader);
  if (!(await nextLeader(ctx, others))) violations.leaders.push(`nobody took over from ${leader.name}`);
  const sentBefore = apiProxy.requests.length;
  restore();
  for (const deadline = Date.now() + EXIT_MS; daemon.pid === pid && Date.now() < deadline; ) await sleep(50);
  const sent = apiProxy.requests.slice(sentBefore).map(({ method, path }) => `${method} ${path}`);
  const write = sent.find((request) => WRITE.test(request));
  if (write) violations.leaders.push(`${leader.name} sent ${write} while another led`);
  // If another fault killed it meanwhile, it never had the chance to do harm.
  if (!leader.wasKilled(pid)) ctx.struck();
  if (daemon.pid === pid) {
    violations.leaders.push(`${leader.name} went on without the Lease`);
    await leader.kill('SIGKILL');
  }
}
