import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault as ProxyFault } from '../lab/fault-proxy.ts';
import { configMap } from '../test/support/builders.ts';
import type { Random } from './random.ts';
import type { Stage } from './stage.ts';
import { depose, killOn, signalLeader } from './takeovers.ts';
import { READ, RENEWAL, type Scene, type Server, setTrap, WATCH, WRITE } from './traps.ts';
import { CONTROL } from './world.ts';

export interface Fault {
  name: string;
  /** How many of it a deck holds. */
  copies: number;
  /** Faults of one lane take turns. */
  lane?: 'cluster' | 'disk' | 'leader';
  /** It may cost over a minute, so the first rounds do without. */
  slow?: boolean;
  inject(scene: Scene): Promise<void> | void;
}

const ANY = /./;
const PUSH = /^POST .*git-receive-pack$/;
const RELEASE_RECORD = /^(?:POST|PUT) .*\/secrets/;
const CLEAN_UP = /^DELETE /;

const replies = {
  hangs: 'hang',
  resets: 'reset',
  'loses a reply': 'lose-reply',
  'answers 429': { status: 429, headers: { 'retry-after': '1' } },
  'answers 500': { status: 500 },
} satisfies Record<string, ProxyFault>;

function badReplies(server: Server, on: RegExp, kinds: Record<string, ProxyFault>, request = ''): Fault[] {
  return Object.entries(kinds).map(([what, reply]) => ({
    name: `${server} ${what}${request && ` (${request})`}`,
    copies: on === ANY || (on === WRITE && reply !== 'hang') ? 2 : 1,
    slow: reply === 'hang' && (on === READ || on === WRITE),
    inject(scene) {
      const times = reply === 'hang' ? 1 : 1 + scene.random.below(3);
      setTrap(scene, server, reply, { on, skip: scene.random.below(8), times, sprung: scene.struck });
    },
  }));
}

const { hangs, resets, 'loses a reply': lost, 'answers 500': error } = replies;

const faults: readonly Fault[] = [
  ...badReplies('Git', ANY, replies),
  ...badReplies('registry', ANY, replies),
  ...badReplies('API server', WRITE, replies, 'write'),
  ...badReplies('API server', READ, replies, 'read'),
  ...badReplies('API server', WATCH, { resets, 'answers 500': error }, 'watch'),
  ...badReplies('API server', RENEWAL, { hangs, 'loses a reply': lost }, 'Lease'),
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
  { name: 'SIGKILL', copies: 1, lane: 'leader', inject: (scene) => signalLeader(scene, 'SIGKILL') },
  { name: 'SIGTERM', copies: 1, lane: 'leader', inject: (scene) => signalLeader(scene, 'SIGTERM') },
  {
    name: 'leader is frozen',
    copies: 2,
    lane: 'leader',
    inject: (scene) => depose(scene, (leader) => leader.freeze()),
  },
  {
    name: 'leader is cut off',
    copies: 1,
    lane: 'leader',
    inject: (scene) => depose(scene, (leader) => leader.cutOff()),
  },
  {
    name: 'SIGKILL at a deletion',
    copies: 1,
    inject: (scene) => killOn(scene, 'API server', { on: CLEAN_UP, skip: scene.random.below(3) }),
  },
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
    async inject({ cluster, replicas, struck }) {
      // Watches are kept away meanwhile, so that they come back for a version that is gone.
      let isCutOff = true;
      for (const { link } of replicas) {
        link.inject('reset', { when: ({ path }) => isCutOff && WATCH.test(path) });
        link.dropConnections();
      }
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

export const FAULTS_A_ROUND = 25;
const QUICK_ROUNDS = 2;

/** Deals from shuffled decks, so that even a short run meets most kinds. */
export function* dealFaults({ disk }: Stage, random: Random, only?: string): Generator<Fault, never> {
  const kinds = (disk.canFill ? [...faults, fullDisk] : faults).filter(({ name }) => name.match(only ?? ''));
  if (kinds.length === 0) throw new Error(`No fault's name matches ${only}: see soak/faults.ts`);
  for (let dealt = 0; ; ) {
    for (const fault of random.shuffled(kinds.flatMap((kind) => Array<Fault>(kind.copies).fill(kind)))) {
      if (fault.slow && !only && dealt < QUICK_ROUNDS * FAULTS_A_ROUND) continue;
      dealt++;
      yield fault;
    }
  }
}
