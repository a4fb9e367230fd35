import { expect, gitRepository, labTest } from '../../support/index.ts';
import { scrape } from '../../support/metrics.ts';

const test = labTest({ controller: false });

test('the metrics count the requests that the API server gets, and show a run while it lasts', async ({
  cluster,
  git,
  proxy,
  startProxiedController,
}) => {
  const { api, controller } = await startProxiedController({
    args: ['--controllers=source', '--concurrent=3'],
  });
  const now = async (name: string, labels?: Record<string, string>) =>
    (await scrape(controller.urls.metrics)).sum(name, labels);
  const queue = { controller: 'gitrepository' };
  const runs = (result: string) => now('controller_runtime_reconcile_total', { ...queue, result });
  expect([await runs('error'), await now('workqueue_adds_total', queue)]).toEqual([0, 0]);
  expect(await now('controller_runtime_max_concurrent_reconciles', queue)).toBe(3);

  await git.push({ 'README.md': '' });
  const server = await proxy(git.url);
  const source = gitRepository('shop', server.through(git.url));
  const lasted = expect.poll(() => now('workqueue_longest_running_processor_seconds', queue));
  server.inject({ before: () => lasted.toBeGreaterThan(0.3) }, { times: 1 });
  await cluster.apply(source);
  await cluster.untilReady(source);
  await expect.poll(() => now('workqueue_unfinished_work_seconds', queue)).toBe(0);
  const page = await scrape(controller.urls.metrics);
  expect(page.sum('workqueue_work_duration_seconds_sum', queue)).toBeGreaterThan(0.3);
  expect(page.sum('workqueue_adds_total', queue)).toBeGreaterThan(0);
  expect(page.sum('controller_runtime_active_workers', queue)).toBe(0);
  expect(await runs('requeue_after')).toBeGreaterThan(0);

  const patches = () => api.requests.filter(({ method }) => method === 'PATCH').length;
  await expect
    .poll(async () => ((await now('rest_client_requests_total', { method: 'PATCH' })) ?? 0) / patches())
    .toBe(1);

  api.inject({ status: 403 }, { when: /^PATCH .*\/status/, times: 1 });
  await cluster.requestReconcile(source);
  await expect.poll(() => runs('error')).toBe(1);
  expect(await now('rest_client_requests_total', { method: 'PATCH', code: '403', host: api.host })).toBe(1);
});
