import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault as ProxyFault } from '../lab/fault-proxy.ts';
import { configMap } from '../test/support/builders.ts';
import { CONTROL } from './desired-state.ts';
import { forceFailover, killOn, signalLeader } from './failover.ts';
import type { Random } from './random.ts';
import {
  type FaultContext,
  injectOnRequest,
  READ,
  RENEWAL,
  type Server,
  WATCH,
  WRITE,
} from './request-faults.ts';
import type { Testbed } from './testbed.ts';

export interface Fault {
  name: string;
  /** How often it is drawn, against the others. */
  weight: number;
  /** Faults with the same lock run one at a time. */
  lock?: 'cluster' | 'disk' | 'leader';
  /** It may cost over a minute, so the first rounds leave it out. */
  slow?: boolean;
  inject(ctx: FaultContext): Promise<void> | void;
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
    weight: on === ANY || (on === WRITE && reply !== 'hang') ? 2 : 1,
    slow: reply === 'hang' && (on === READ || on === WRITE),
    inject(ctx) {
      const times = reply === 'hang' ? 1 : 1 + ctx.random.below(3);
      injectOnRequest(ctx, server, reply, { on, skip: ctx.random.below(8), times, onTriggered: ctx.struck });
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
    weight: 2,
    inject: (ctx) => injectOnRequest(ctx, 'Git', 'lose-reply', { on: PUSH, onTriggered: ctx.struck }),
  },
  {
    name: 'a person pushes first',
    weight: 2,
    inject(ctx) {
      const before = async () => ctx.pushed.push(await ctx.git.commit({}, { message: 'Push first' }));
      injectOnRequest(ctx, 'Git', { before }, { on: PUSH, onTriggered: ctx.struck });
    },
  },
  { name: 'SIGKILL', weight: 1, lock: 'leader', inject: (ctx) => signalLeader(ctx, 'SIGKILL') },
  { name: 'SIGTERM', weight: 1, lock: 'leader', inject: (ctx) => signalLeader(ctx, 'SIGTERM') },
  {
    name: 'leader is frozen',
    weight: 2,
    lock: 'leader',
    inject: (ctx) => forceFailover(ctx, (leader) => leader.freeze()),
  },
  {
    name: 'leader is cut off',
    weight: 1,
    lock: 'leader',
    inject: (ctx) => forceFailover(ctx, (leader) => leader.cutOff()),
  },
  {
    name: 'SIGKILL at a deletion',
    weight: 1,
    inject: (ctx) => killOn(ctx, 'API server', { on: CLEAN_UP, skip: ctx.random.below(3) }),
  },
  {
    name: 'SIGKILL at a write to the cluster',
    weight: 2,
    inject: (ctx) => killOn(ctx, 'API server', { on: WRITE, skip: ctx.random.below(25) }),
  },
  {
    name: 'SIGKILL in a Helm action',
    weight: 2,
    inject: (ctx) => killOn(ctx, 'API server', { on: RELEASE_RECORD, skip: ctx.random.below(3) }),
  },
  {
    name: 'SIGKILL after an unanswered push',
    weight: 1,
    inject: (ctx) =>
      injectOnRequest(ctx, 'Git', 'lose-reply', {
        on: PUSH,
        onTriggered: () => killOn(ctx, 'Git', { on: ANY }),
      }),
  },
  {
    name: 'API server restarts',
    weight: 1,
    lock: 'cluster',
    async inject({ cluster, struck }) {
      await cluster.apiServer.restart();
      struck();
    },
  },
  {
    name: 'etcd is compacted',
    weight: 2,
    lock: 'cluster',
    async inject({ cluster, replicas, struck }) {
      // Watches are reset meanwhile, so that they resume from a compacted resource version.
      let isCutOff = true;
      for (const { apiProxy } of replicas) {
        apiProxy.inject('reset', { when: ({ path }) => isCutOff && WATCH.test(path) });
        apiProxy.dropConnections();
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
    weight: 3,
    lock: 'disk',
    async inject({ disk, struck }) {
      await disk.wipeCache();
      struck();
    },
  },
];

const fullDisk: Fault = {
  name: 'disk is full',
  weight: 3,
  lock: 'disk',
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

export const FAULTS_PER_ROUND = 25;
const QUICK_ROUNDS = 2;

/** Draws without replacement, so that even a short run has most kinds. */
export function* drawFaults({ disk }: Testbed, random: Random, only?: string): Generator<Fault, never> {
  const kinds = (disk.canFill ? [...faults, fullDisk] : faults).filter(({ name }) => name.match(only ?? ''));
  if (kinds.length === 0) throw new Error(`No fault's name matches ${only}: see soak/faults.ts`);
  for (let drawn = 0; ; ) {
    for (const fault of random.shuffled(kinds.flatMap((kind) => Array<Fault>(kind.weight).fill(kind)))) {
      if (fault.slow && !only && drawn < QUICK_ROUNDS * FAULTS_PER_ROUND) continue;
      drawn++;
      yield fault;
    }
  }
}
