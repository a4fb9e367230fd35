/** Faults that strike one refactoring while it rolls out. Those of watches and of the process hit its neighbours too. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy, Fault as ProxyFault } from '../../lab/fault-proxy.ts';
import type { Random } from '../random.ts';
import type { Replica } from '../replica.ts';
import { READ, type Server, WRITE } from '../request-faults.ts';

const FAULTS_PER_STEP = 2;
/** About as long as a rollout takes to get going. */
const FAULT_WINDOW_MS = 1500;
const MAX_LAG_MS = 2000;
const INPUTS = ['configmaps', 'secrets', 'kustomizations', 'helmreleases'];
const SOURCES = [
  'gitrepositories',
  'ocirepositories',
  'helmcharts',
  'artifactgenerators',
  'externalartifacts',
];
const RESOURCES = [...INPUTS, ...INPUTS, ...SOURCES, 'persistentvolumeclaims'];

export interface Targets {
  replica: Replica;
  proxies: Record<Server, FaultProxy>;
}

interface StepFaultContext extends Targets {
  namespace: string;
  random: Random;
  /** Aborted when the step is over. */
  signal: AbortSignal;
  /** Only a fault that calls this is counted. */
  struck(detail: string): void;
}

interface Fault {
  name: string;
  weight: number;
  inject(ctx: StepFaultContext): Promise<void> | void;
}

/** Injects the fault into some of this world's requests, after letting up to `maxSkip` pass. */
function injectOnRequest(
  ctx: StepFaultContext,
  server: Server,
  fault: ProxyFault,
  on: RegExp,
  maxSkip: number,
  times: number,
): void {
  let skip = ctx.random.below(maxSkip + 1);
  ctx.proxies[server].inject(fault, {
    times,
    when({ method, path }) {
      if (ctx.signal.aborted || !path.includes(`/${ctx.namespace}`)) return false;
      if (!on.test(`${method} ${path}`) || skip-- > 0) return false;
      if (skip === -1) ctx.struck(`${method} ${path}`);
      return true;
    },
  });
}

const replies = {
  resets: 'reset',
  'loses a reply': 'lose-reply',
  'answers 429': { status: 429, headers: { 'retry-after': '1' } },
  'answers 500': { status: 500 },
} satisfies Record<string, ProxyFault>;

function badReplies(server: Server, on: RegExp, weight: number, maxSkip: number, request = ''): Fault[] {
  return Object.entries(replies).map(([what, reply]) => ({
    name: `${server} ${what}${request}`,
    weight,
    inject: (ctx) => injectOnRequest(ctx, server, reply, on, maxSkip, 1 + ctx.random.below(3)),
  }));
}

function delay(request: string, on: RegExp): Fault {
  return {
    name: `API server is slow (${request})`,
    weight: 5,
    inject(ctx) {
      const { random } = ctx;
      const pattern = new RegExp(`${on.source}.*/${random.pick(INPUTS)}`);
      injectOnRequest(ctx, 'API server', { delayMs: random.below(MAX_LAG_MS) }, pattern, 1, 2);
    },
  };
}

function watchOf({ random }: StepFaultContext): { resource: string; pattern: RegExp } {
  const resource = random.pick(RESOURCES);
  return { resource, pattern: new RegExp(`/${resource}\\?(?:.*&)?watch=`) };
}

function signalController(signal: NodeJS.Signals): Fault {
  return {
    name: signal,
    weight: 1,
    async inject({ replica, random, signal: over, struck }) {
      await sleep(random.below(FAULT_WINDOW_MS));
      if (over.aborted || !replica.isReady) return;
      struck('');
      await replica.kill(signal);
    },
  };
}

const faults: readonly Fault[] = [
  ...badReplies('API server', WRITE, 4, 10, ' (write)'),
  ...badReplies('API server', READ, 4, 15, ' (read)'),
  ...badReplies('Git', /./, 1, 1),
  ...badReplies('registry', /./, 1, 1),
  delay('read', READ),
  delay('write', WRITE),
  {
    name: 'a watch lags',
    weight: 12,
    async inject(ctx) {
      const [{ resource, pattern }, ms] = [watchOf(ctx), 500 + ctx.random.below(MAX_LAG_MS)];
      await sleep(ctx.random.below(FAULT_WINDOW_MS / 3));
      if (ctx.proxies['API server'].stallReplies(pattern, ms) > 0) ctx.struck(`${resource}, ${ms} ms`);
    },
  },
  {
    name: 'a watch is cut',
    weight: 5,
    async inject(ctx) {
      const { resource, pattern } = watchOf(ctx);
      await sleep(ctx.random.below(FAULT_WINDOW_MS));
      if (ctx.proxies['API server'].cutReplies(pattern) > 0) ctx.struck(resource);
    },
  },
  signalController('SIGKILL'),
  signalController('SIGTERM'),
  {
    name: 'SIGKILL at a write',
    weight: 1,
    inject: (ctx) =>
      injectOnRequest(ctx, 'API server', { before: () => ctx.replica.kill('SIGKILL') }, WRITE, 20, 1),
  },
];

const pool = faults.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));

/** Injects one step's faults. Returns a function that cancels those still pending. */
export function injectFaults(
  targets: Targets,
  namespace: string,
  random: Random,
  struck: (name: string, detail: string) => void,
): () => void {
  const over = new AbortController();
  for (let drawn = 0; drawn < FAULTS_PER_STEP; drawn++) {
    const { name, inject } = random.pick(pool);
    const own = { namespace, random: random.fork(`fault ${drawn}`), signal: over.signal };
    void inject({ ...targets, ...own, struck: (detail) => struck(name, detail) });
  }
  return () => {
    over.abort();
    for (const proxy of Object.values(targets.proxies)) proxy.requests.length = 0;
  };
}
