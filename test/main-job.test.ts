import { playMainJob } from './main-job.ts';
import { expect, test } from './support/index.ts';

test.for(['HTTP', 'SSH'])(
  "a tag that a team's policy allows becomes one commit by the platform's automation, and a rollout: %s",
  (protocol, { cluster, git, registry }) => playMainJob({ cluster, git, registry }, protocol),
);

test('the controller runs on the Node version under test', async ({ controller }) => {
  const major = process.env.FAIRLEAD_NODE_MAJOR ?? process.versions.node.split('.')[0];
  const metrics = await (await fetch(`${controller.urls.metrics}/metrics`)).text();
  expect(metrics).toContain(`nodejs_version_info{version="v${major}.`);
});
