import { onTestFinished } from 'vitest';
import { installCrds } from '../../lab/controller.ts';
import { crdOf } from '../../src/api/crd.ts';
import { Failure } from '../../src/base/failure.ts';
import { silentLogger as log } from '../../src/base/log.ts';
import { Patterns } from '../../src/dialects/patterns.ts';
import { tenancySettings } from '../../src/runtime/access/settings.ts';
import { Caches } from '../../src/runtime/caches.ts';
import { EventRecorder } from '../../src/runtime/events.ts';
import { Manager } from '../../src/runtime/manager.ts';
import { ready, waiting } from '../../src/runtime/outcome.ts';
import { Queues } from '../../src/runtime/queues.ts';
import { defineReconciler } from '../../src/runtime/reconciler.ts';
import { Standby } from '../../src/runtime/standby.ts';
import { connect, connectThroughProxy } from '../clients/kube/connect.ts';
import { conditionIn, expect, labTest, manifest, secret } from '../support/index.ts';
import { Widget, widget } from './widget.ts';

const test = labTest({ controller: false });

async function manage(cluster, reconciler, { client, flags } = {}) {
  await installCrds(cluster.kube, [crdOf(Widget)]);
  const working = new AbortController();
  const kube = (client ?? (await connect(cluster))).withSignal(working.signal);
  const namespaces = Patterns.parse(`${cluster.namespace},${cluster.name('other')}`);
  const settings = {
    namespaces,
    shard: {},
    standby: new Standby(),
    concurrency: 4,
    minRetryMs: 20,
    maxRetryMs: 200,
  };
  const caches = new Caches(kube, namespaces, log);
  const events = new EventRecorder(kube, log);
  const manager = new Manager(
    { kube, caches, queues: new Queues(), events, log, settings, tenancy: tenancySettings(flags) },
    working,
  );
  onTestFinished(() => manager.stop(0));
  await manager.start(
    [defineReconciler(Widget, { controller: 'test', validate: () => [], ...reconciler })],
    working.signal,
  );
  return manager;
}

const colourOf = (object) => object?.spec.colour;

test('a reconcile that changes nothing writes no status and triggers no other reconcile', async ({
  cluster,
  proxy,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const runs = { calm: 0, busy: 0, once: 0 };
  const reconcile = async ({ metadata }) => {
    runs[metadata.name] += 1;
    return ready('Fine');
  };
  await manage(cluster, { reconcile }, { client: kube });
  await cluster.apply(
    widget('calm'),
    widget('busy', { interval: '100ms' }),
    widget('once', { interval: '0s' }),
  );
  await cluster.untilEvent(widget('once'), 'Fine');
  await cluster.untilEvent(widget('calm'), 'Fine');
  await cluster.untilEvent(widget('busy'), 'Fine');

  const writes = () => faults.requests.filter(({ method }) => method !== 'GET').length;
  const [writesBefore, runsBefore] = [writes(), runs.busy];
  await expect.poll(() => runs.busy).toBeGreaterThan(runsBefore + 3);
  expect([writes(), runs.calm, runs.once]).toEqual([writesBefore, 1, 1]);
});

test('a reconcile request triggers exactly one reconcile', async ({ cluster }) => {
  let runs = 0;
  await manage(cluster, { reconcile: async () => ready(`Run ${++runs}`) });
  await cluster.apply(widget('calm'));
  await cluster.untilReady(widget('calm'));

  await cluster.reconcile(widget('calm'));
  expect(runs).toBe(2);
});

test("a status keeps others' conditions and carries the generation that was read", async ({ cluster }) => {
  const app = widget('app', { colour: 'red' });
  const seenBySecondRun = [];
  await manage(cluster, {
    async reconcile({ spec, status }, ctx) {
      ctx.record({ notes: { [spec.colour]: 'yes' } });
      if (spec.colour === 'blue') seenBySecondRun.push(status);
      else {
        const foreign = {
          type: 'Audited',
          status: 'True',
          reason: 'Done',
          message: '',
          lastTransitionTime: '2031-03-09T00:00:00Z',
        };
        await cluster.patch(app, { status: { conditions: [foreign] } }, { subresource: 'status' });
        await cluster.patch(app, { spec: { colour: 'blue' } });
      }
      return ready(spec.colour);
    },
  });
  await cluster.apply(app);

  const done = await cluster.until(app, (object) => conditionIn(object, 'Ready')?.message === 'blue');
  expect(seenBySecondRun).toMatchObject([{ observedGeneration: 1 }]);
  expect(done.status.notes).toEqual({ blue: 'yes' });
  expect(done.status.conditions.map(({ type }) => type)).toEqual(['Ready', 'Audited']);
});

test('a status write whose answer was lost is not made twice', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  faults.inject('lose-reply', { when: /^PATCH .*\/status/, times: 1 });
  await manage(cluster, { reconcile: async () => ready('Fine') }, { client: kube });
  await cluster.apply(widget('app'));
  const { metadata } = await cluster.untilReady(widget('app'));
  await cluster.untilEvent(widget('app'), 'Fine');
  expect((await cluster.get(widget('app'))).metadata.resourceVersion).toBe(metadata.resourceVersion);
});

test('a status that the server refuses is reported as StatusNotStored, by an event if no status can be written', async ({
  cluster,
  proxy,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  faults.inject({ status: 403, body: '{"message":"not yours"}' }, { when: /^PATCH .*\/locked\/status/ });
  faults.inject({ status: 500 }, { when: /^PATCH .*\/unlucky\/status/, times: 1 });
  const reconcile = async ({ spec }, ctx) => {
    if (spec.colour) ctx.record({ notes: 'not a map' });
    return ready('Fine');
  };
  await manage(cluster, { reconcile }, { client: kube });
  await cluster.apply(widget('app'), widget('locked'), widget('unlucky'));
  await cluster.untilReady(widget('app'));

  await cluster.apply(widget('app', { colour: 'red' }));
  expect(await cluster.untilFailed(widget('app'), 'StatusNotStored')).toMatch('notes');
  await cluster.untilEvent(widget('locked'), /StatusNotStored: .*not yours.*right to patch/);
  await cluster.untilEvent(widget('unlucky'), /StatusNotStored: .*health of the API server/);
  const attempts = () => faults.requests.filter(({ path }) => path.includes('locked/status')).length;
  await expect.poll(attempts).toBeGreaterThan(attempts() + 4);
  expect(await cluster.events(widget('locked'))).toHaveLength(1);
});

test('the finalizer comes before any work, and goes only after clean-up has succeeded', async ({
  cluster,
}) => {
  const app = widget('app', {}, { finalizers: ['lab.test/other'] });
  let finalizersAtWork: unknown;
  let blocked = true;
  await manage(cluster, {
    async reconcile() {
      finalizersAtWork = (await cluster.get(app)).metadata.finalizers;
      return ready('Fine');
    },
    async finalize() {
      if (blocked) throw new Failure('PruneFailed', 'not yet', { terminal: true });
    },
  });
  await cluster.apply(app);
  await cluster.untilReady(app);
  expect(finalizersAtWork).toEqual(['lab.test/other', 'finalizers.fluxcd.io']);

  await cluster.delete(app);
  await cluster.untilFailed(app, 'PruneFailed');
  blocked = false;
  const released = await cluster.until(app, ({ metadata }) => metadata.finalizers.length === 1);
  expect(released.metadata.finalizers).toEqual(['lab.test/other']);
});

test('a suspended object is neither reconciled nor cleaned up', async ({ cluster }) => {
  const calls = [];
  await manage(cluster, {
    reconcile: async ({ spec }) => ready(`${calls.push(spec.colour)}`),
    finalize: async () => void calls.push('finalize'),
  });
  await cluster.apply(widget('app', { colour: 'red' }));
  await cluster.untilReady(widget('app'));
  await cluster.apply(widget('app', { colour: 'blue', suspend: true }));
  await cluster.delete(widget('app'));
  await cluster.untilGone(widget('app'));
  expect(calls).toEqual(['red']);
});

test('a transient failure is retried with one event, while a terminal one stalls only its own object', async ({
  cluster,
}) => {
  const runs = { flaky: 0, stuck: 0, fine: 0 };
  await manage(cluster, {
    async reconcile({ metadata: { name } }) {
      runs[name] += 1;
      if (name === 'stuck')
        throw new Failure('InvalidPolicy', 'no range', { fix: 'Set one', terminal: true });
      if (name === 'flaky' && runs.flaky < 4) throw new TypeError('a bug');
      return ready('Fine');
    },
  });
  await cluster.apply(widget('stuck'), widget('flaky'), widget('fine'));

  expect(await cluster.untilFailed(widget('stuck'), 'InvalidPolicy')).toBe('no range. Set one');
  await cluster.untilReady(widget('fine'));
  await cluster.untilEvent(widget('flaky'), 'Fine');
  expect((await cluster.events(widget('flaky'))).map(({ message }) => message).sort()).toEqual([
    'Fine',
    'a bug',
  ]);
  expect(runs).toEqual({ flaky: 4, stuck: 1, fine: 1 });
});

test('a misspelt annotation fails the object before it is reconciled', async ({ cluster }) => {
  let runs = 0;
  await manage(cluster, { reconcile: async () => ready(`Run ${++runs}`) });
  const typo = widget('typo', {}, { annotations: { 'fairlead.dev/adpot': 'true' } });
  await cluster.apply(typo);
  expect(await cluster.untilFailed(typo, 'InvalidAnnotation')).toMatch('fairlead.dev/adopt');
  expect(runs).toBe(0);
  expect((await cluster.get(typo)).metadata.finalizers).toBeUndefined();
});

test('an object is reconciled again when something that it read changes, a missing Secret included', async ({
  cluster,
}) => {
  await manage(cluster, {
    async reconcile({ metadata }, ctx) {
      if (metadata.name === 'source') return ready('Fine');
      const colour = await ctx.observe(Widget, { name: 'source' }, colourOf);
      if (!colour) return waiting('NoColour', 'there is no source');
      const { password } = await ctx.secret('login').catch((error) => {
        throw new Failure(error.reason, error.message, { terminal: true });
      });
      throw new Failure('Refused', `${colour} refused ${password}`, { terminal: true });
    },
  });
  const app = widget('app');
  await cluster.apply(app);
  await cluster.untilFailed(app, 'NoColour');
  await cluster.apply(widget('source', { colour: 'red' }));
  await cluster.untilFailed(app, 'SecretNotFound');
  await cluster.apply(secret('login', { password: 'correct horse' }));
  expect(await cluster.untilFailed(app, 'Refused')).toBe('red refused ***');
});

test("a Secret's value is redacted from the status and from events", async ({ cluster }) => {
  await manage(cluster, {
    async reconcile(_, ctx) {
      const { password } = await ctx.secret('login');
      throw new Failure('Refused', `red refused ${password}`, { terminal: true });
    },
  });
  const app = widget('app');
  await cluster.apply(secret('login', { password: 'correct horse' }), app);
  expect(await cluster.untilFailed(app, 'Refused')).toBe('red refused ***');
  expect((await cluster.untilEvent(app, 'Refused')).message).toBe('red refused ***');
});

test('a Grant takes effect at once, in both directions, and so does a label that it selects', async ({
  cluster,
}) => {
  const other = await cluster.addNamespace('other');
  const target = { kind: 'GitRepository', name: 'fleet', namespace: other };
  const reconcile = async (_, ctx) => ready(`${(await ctx.access(target, { paths: [''] })).paths}`);
  await manage(cluster, { reconcile }, { flags: { multiTenant: true } });
  const app = widget('app');
  await cluster.apply(app);

  const suggested = await cluster.untilGrantSuggested(app);
  await cluster.apply(suggested);
  await cluster.untilReady(app);
  await cluster.delete(suggested);
  await cluster.untilFailed(app, 'AccessDenied');

  const spec = { ...suggested.spec, to: { namespaceSelector: { matchLabels: { tier: 'gold' } } } };
  await cluster.apply({ ...suggested, spec });
  await cluster.apply(manifest('v1', 'Namespace', cluster.namespace, {}, { labels: { tier: 'gold' } }));
  await cluster.untilReady(app);
});

test('the Grants that refusals suggest can all be applied, and none replaces another', async ({
  cluster,
}) => {
  const namespace = await cluster.addNamespace('other');
  const needs = [
    [{ kind: 'GitRepository', name: 'shop' }, 'read'],
    [{ kind: 'ImagePolicy', name: 'shop' }, 'read'],
    [{ kind: 'Application', name: '*' }, 'write'],
  ];
  const reconcile = async (_, ctx) => {
    for (const [target, use] of needs) await ctx.access({ ...target, namespace }, { use, paths: [''] });
    return ready('Fine');
  };
  await manage(cluster, { reconcile }, { flags: { multiTenant: true } });
  await cluster.apply(widget('app'));
  for (const [{ kind }] of needs)
    await cluster.apply(await cluster.untilGrantSuggested(widget('app'), new RegExp(`${kind}/`)));
  await cluster.untilReady(widget('app'));
});

test('nothing is deleted on a stale read', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  await installCrds(cluster.kube, [crdOf(Widget)]);
  await cluster.apply(widget('app'), widget('source', { colour: 'red' }));
  faults.inject('hang', { when: /watch=true/ });
  const [read, actedOn] = [[], []];
  const reconcile = async ({ metadata }, ctx) => {
    if (metadata.name === 'source') return ready('Fine');
    const colour = await ctx.observe(Widget, { name: 'source' }, colourOf);
    if (read.push(colour) === 1) await cluster.apply(widget('source', { colour: 'blue' }));
    await ctx.confirmCurrent();
    return ready(`${actedOn.push(colour)}`);
  };
  await manage(cluster, { reconcile }, { client: kube });

  await expect.poll(() => read.length).toBeGreaterThan(1);
  faults.clearFaults();
  faults.dropConnections();
  await cluster.untilReady(widget('app'));
  expect([read[0], new Set(actedOn)]).toEqual(['red', new Set(['blue'])]);
});

test('stopping lets a run finish and write its status', async ({ cluster }) => {
  let stopped: Promise<void>;
  const manager = await manage(cluster, {
    async reconcile() {
      stopped = manager.stop(60_000);
      return ready('Finished');
    },
  });
  await cluster.apply(widget('app'));
  await expect.poll(() => stopped !== undefined).toBe(true);
  await stopped;
  expect(conditionIn(await cluster.get(widget('app')), 'Ready')?.message).toBe('Finished');
});
