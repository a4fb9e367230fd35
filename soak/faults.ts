import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault as ProxyFault, SeenRequest } from '../lab/fault-proxy.ts';
import { configMap } from '../test/support/builders.ts';
import type { Random } from './random.ts';
import type { Server, Stage } from './stage.ts';
import { CONTROL } from './world.ts';

interface Scene extends Stage {
  random: Random;
  /** Only a fault that calls this is counted: a trap that no request meets proves nothing. */
  struck(): void;
}

export interface Fault {
  name: string;
  /** How many of it a deck holds. */
  copies: number;
  /** Faults of one lane take turns. */
  lane?: 'cluster' | 'disk';
  inject(scene: Scene): Promise<void> | void;
}

const ANY = /./;
const PUSH = /^POST .*git-receive-pack$/;
const WRITE = /^(?:POST|PUT|PATCH|DELETE) (?!.*\/events)/;
const RELEASE_RECORD = /^(?:POST|PUT) .*\/secrets/;
const WATCH = /[?&]watch=/;

const replies = {
  hangs: 'hang',
  resets: 'reset',
  'loses a reply': 'lose-reply',
  'answers 429': { status: 429, headers: { 'retry-after': '1' } },
  'answers 500': { status: 500 },
} satisfies Record<string, ProxyFault>;

interface Trap {
  on: RegExp;
  /** Matching requests that pass first, so that each step of an exchange gets its turn. */
  skip?: number;
  times?: number;
  sprung?(): void;
}

function setTrap({ proxies }: Stage, server: Server, fault: ProxyFault, trap: Trap): void {
  const { on, skip = 0, times = 1, sprung } = trap;
  let seen = 0;
  const when = ({ method, path }: SeenRequest) => {
    if (!on.test(`${method} ${path}`) || seen++ < skip) return false;
    if (seen === skip + 1) sprung?.();
    return true;
  };
  proxies[server].inject(fault, { when, times });
}

function badReplies(server: Server, on: RegExp, kinds: Record<string, ProxyFault>): Fault[] {
  return Object.entries(kinds).map(([what, reply]) => ({
    name: `${server} ${what}`,
    copies: 2,
    inject(scene) {
      const times = reply === 'hang' ? 1 : 1 + scene.random.below(3);
      setTrap(scene, server, reply, { on, skip: scene.random.below(8), times, sprung: scene.struck });
    },
  }));
}

function killOn(scene: Scene, server: Server, trap: Trap): void {
  const before = async () => (await scene.supervisor.kill('SIGKILL')) && scene.struck();
  setTrap(scene, server, { before }, trap);
}

function signalling(signal: NodeJS.Signals): Fault['inject'] {
  return async ({ supervisor, struck }) => {
    if (await supervisor.kill(signal)) struck();
  };
}

const { hangs: _, ...promptReplies } = replies;

const faults: readonly Fault[] = [
  ...badReplies('Git', ANY, replies),
  ...badReplies('registry', ANY, replies),
  // The deadline of a request to the API server is longer than a round.
  ...badReplies('API server', WRITE, promptReplies),
  {
    name: 'Git loses the reply to a push',
    copies: 2,
    inject: (scene) => setTrap(scene, 'Git', 'lose-reply', { on: PUSH, sprung: scene.struck }),
  },
  {
    name: 'a person pushes first',
    copies: 2,
    inject(scene) {
      const before = async () => scene.pushed.push(await scene.git.commit({}, { message: 'Push first' }));
      setTrap(scene, 'Git', { before }, { on: PUSH, sprung: scene.struck });
    },
  },
  { name: 'SIGKILL', copies: 1, inject: signalling('SIGKILL') },
  { name: 'SIGTERM', copies: 1, inject: signalling('SIGTERM') },
  {
    name: 'SIGKILL at a write to the cluster',
    copies: 2,
    inject: (scene) => killOn(scene, 'API server', { on: WRITE, skip: scene.random.below(25) }),
  },
  {
    name: 'SIGKILL in a Helm action',
    copies: 2,
    inject: (scene) => killOn(scene, 'API server', { on: RELEASE_RECORD, skip: scene.random.below(3) }),
  },
  {
    name: 'SIGKILL after an unanswered push',
    copies: 1,
    inject: (scene) =>
      setTrap(scene, 'Git', 'lose-reply', { on: PUSH, sprung: () => killOn(scene, 'Git', { on: ANY }) }),
  },
  {
    name: 'API server restarts',
    copies: 1,
    lane: 'cluster',
    async inject({ cluster, struck }) {
      await cluster.apiServer.restart();
      struck();
    },
  },
  {
    name: 'etcd is compacted',
    copies: 2,
    lane: 'cluster',
    async inject({ cluster, proxies, struck }) {
      // Watches are kept away meanwhile, so that they come back for a version that is gone.
      let isCutOff = true;
      proxies['API server'].inject('reset', { when: ({ path }) => isCutOff && WATCH.test(path) });
      proxies['API server'].dropConnections();
      await sleep(2000);
      // There must be something new to compact.
      await cluster.kube.apply(configMap('clock', { now: String(Date.now()) }, { namespace: CONTROL }));
      await cluster.compact();
      isCutOff = false;
      struck();
    },
  },
  {
    name: 'cache is wiped',
    copies: 3,
    lane: 'disk',
    async inject({ disk, struck }) {
      await disk.wipeCache();
      struck();
    },
  },
];

const fullDisk: Fault = {
  name: 'disk is full',
  copies: 3,
  lane: 'disk',
  async inject({ disk, random, struck }) {
    // With a little room, some writes succeed and others stop halfway.
    const spareBytes = random.pick([0, 16, 32, 64]) * 1024;
    for (let topUps = 0; topUps < 20; topUps++) {
      await disk.fill(spareBytes);
      await sleep(200);
    }
    await disk.free();
    struck();
  },
};

/** Deals from shuffled decks, so that even a short run meets most kinds. */
export function* dealFaults({ disk }: Stage, random: Random): Generator<Fault, never> {
  const kinds = disk.canFill ? [...faults, fullDisk] : faults;
  for (;;) yield* random.shuffled(kinds.flatMap((fault) => Array<Fault>(fault.copies).fill(fault)));
}
