/** Faults that strike one refactoring while it rolls out. Those of watches and of the process hit its neighbours too. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy, Fault as ProxyFault } from '../../lab/fault-proxy.ts';
import type { Random } from '../random.ts';
import type { Replica } from '../replica.ts';
import { READ, type Server, WRITE } from '../traps.ts';

const FAULTS_A_STEP = 2;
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

interface Scene extends Targets {
  namespace: string;
  random: Random;
  /** Aborted when the step is over. */
  signal: AbortSignal;
  /** Only a fault that calls this is counted. */
  struck(detail: string): void;
}

interface Fault {
  name: string;
  copies: number;
  inject(scene: Scene): Promise<void> | void;
}

/** Meets some of this world's requests, after letting up to `maxSkip` pass. */
function trap(
  scene: Scene,
  server: Server,
  fault: ProxyFault,
  on: RegExp,
  maxSkip: number,
  times: number,
): void {
  let skip = scene.random.below(maxSkip + 1);
  scene.proxies[server].inject(fault, {
    times,
    when({ method, path }) {
      if (scene.signal.aborted || !path.includes(`/${scene.namespace}`)) return false;
      if (!on.test(`${method} ${path}`) || skip-- > 0) return false;
      if (skip === -1) scene.struck(`${method} ${path}`);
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

function badReplies(server: Server, on: RegExp, copies: number, maxSkip: number, request = ''): Fault[] {
  return Object.entries(replies).map(([what, reply]) => ({
    name: `${server} ${what}${request}`,
    copies,
    inject: (scene) => trap(scene, server, reply, on, maxSkip, 1 + scene.random.below(3)),
  }));
}

function delay(request: string, on: RegExp): Fault {
  return {
    name: `API server is slow (${request})`,
    copies: 5,
    inject(scene) {
      const { random } = scene;
      const pattern = new RegExp(`${on.source}.*/${random.pick(INPUTS)}`);
      trap(scene, 'API server', { delayMs: random.below(MAX_LAG_MS) }, pattern, 1, 2);
    },
  };
}

function watchOf({ random }: Scene): { resource: string; pattern: RegExp } {
  const resource = random.pick(RESOURCES);
  return { resource, pattern: new RegExp(`/${resource}\\?(?:.*&)?watch=`) };
}

function signalController(signal: NodeJS.Signals): Fault {
  return {
    name: signal,
    copies: 1,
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
    copies: 12,
    async inject(scene) {
      const [{ resource, pattern }, ms] = [watchOf(scene), 500 + scene.random.below(MAX_LAG_MS)];
      await sleep(scene.random.below(FAULT_WINDOW_MS / 3));
      if (scene.proxies['API server'].stallReplies(pattern, ms) > 0) scene.struck(`${resource}, ${ms} ms`);
    },
  },
  {
    name: 'a watch is cut',
    copies: 5,
    async inject(scene) {
      const { resource, pattern } = watchOf(scene);
      await sleep(scene.random.below(FAULT_WINDOW_MS));
      if (scene.proxies['API server'].cutReplies(pattern) > 0) scene.struck(resource);
    },
  },
  signalController('SIGKILL'),
  signalController('SIGTERM'),
  {
    name: 'SIGKILL at a write',
    copies: 1,
    inject: (scene) =>
      trap(scene, 'API server', { before: () => scene.replica.kill('SIGKILL') }, WRITE, 20, 1),
  },
];

const deck = faults.flatMap((fault) => Array<Fault>(fault.copies).fill(fault));

/** Deals one step's faults. Returns what lifts those that have not struck. */
export function disturb(
  targets: Targets,
  namespace: string,
  random: Random,
  struck: (name: string, detail: string) => void,
): () => void {
  const over = new AbortController();
  for (let dealt = 0; dealt < FAULTS_A_STEP; dealt++) {
    const { name, inject } = random.pick(deck);
    const own = { namespace, random: random.fork(`fault ${dealt}`), signal: over.signal };
    void inject({ ...targets, ...own, struck: (detail) => struck(name, detail) });
  }
  return () => {
    over.abort();
    for (const proxy of Object.values(targets.proxies)) proxy.requests.length = 0;
  };
}
