import { playMainJob } from './main-job.ts';
import { test } from './support/index.ts';

test.for(['HTTP', 'SSH'])(
  "a tag that a team's policy allows becomes one commit by the platform's automation, and a rollout: %s",
  (protocol, { cluster, git, registry }) => playMainJob({ cluster, git, registry }, protocol),
);
