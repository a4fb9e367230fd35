/** Faults that make the leader give way to the other replica. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Replica, untilLeader } from './replica.ts';
import { type Scene, type Server, setTrap, type Trap, WRITE } from './traps.ts';

/** Beyond the Lease's duration. A replica that is starting may have to sit out a request that hangs. */
const SUCCESSION_MS = 120_000;
const MAX_AMBUSH_MS = 4000;
const EXIT_MS = 20_000;
const WORKLOAD = /\/(?:configmaps|deployments|kustomizations)\//;

function nextLeader({ leaseMs }: Scene, candidates: readonly Replica[]): Promise<Replica | undefined> {
  return untilLeader(candidates, leaseMs + SUCCESSION_MS);
}

export async function signalLeader(scene: Scene, signal: NodeJS.Signals): Promise<void> {
  const leader = await nextLeader(scene, scene.replicas);
  if (await leader?.kill(signal)) scene.struck();
}

export function killOn(scene: Scene, server: Server, trap: Trap): void {
  const kill = (sender?: Replica) => ({
    async before() {
      const victim = sender ?? (await untilLeader(scene.replicas, 0));
      if (await victim?.kill('SIGKILL')) scene.struck();
    },
  });
  setTrap(scene, server, kill, trap);
}

/** Disables the leader, in the midst of its work if any comes, until the other leads. It must then write nothing. */
export async function depose(scene: Scene, disable: (leader: Replica) => () => void): Promise<void> {
  const leader = await nextLeader(scene, scene.replicas);
  if (!leader) return;
  const { daemon, link, offences } = leader;
  const { pid } = daemon;
  await new Promise<void>((sprung) => {
    setTrap(scene, 'API server', { delayMs: 0 }, { on: WORKLOAD, skip: scene.random.below(12), sprung });
    setTimeout(sprung, MAX_AMBUSH_MS);
  });
  if (daemon.pid !== pid) return;

  const restore = disable(leader);
  const others = scene.replicas.filter((replica) => replica !== leader);
  if (!(await nextLeader(scene, others))) offences.leaders.push(`nobody took over from ${leader.name}`);
  const sentBefore = link.requests.length;
  restore();
  for (const deadline = Date.now() + EXIT_MS; daemon.pid === pid && Date.now() < deadline; ) await sleep(50);
  const sent = link.requests.slice(sentBefore).map(({ method, path }) => `${method} ${path}`);
  const write = sent.find((request) => WRITE.test(request));
  if (write) offences.leaders.push(`${leader.name} sent ${write} while another led`);
  // If another fault killed it meanwhile, it never had the chance to do harm.
  if (!leader.wasKilled(pid)) scene.struck();
  if (daemon.pid === pid) {
    offences.leaders.push(`${leader.name} went on without the Lease`);
    await leader.kill('SIGKILL');
  }
}
