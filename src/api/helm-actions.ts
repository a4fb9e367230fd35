/** The parts of a HelmRelease that configure each of Helm's actions. */
import { z } from 'zod';
import { choice, duration, flag, integer, list, object, rules, text } from './fields.ts';

const timeout = duration('How long each step of this action may take. Default: spec.timeout.').optional();

const hooksAndWait = {
  timeout,
  disableHooks: flag("Doesn't run the chart's hooks."),
  disableWait: flag("Doesn't wait for the objects."),
};

const disableWaitForJobs = flag("Doesn't wait for Jobs to complete.");

const deployment = {
  ...hooksAndWait,
  disableWaitForJobs,
  disableOpenAPIValidation: flag("Doesn't check the rendered objects against the cluster's schemas."),
  disableSchemaValidation: flag("Doesn't check the values against the chart's schema."),
  disableTakeOwnership: flag("Fails on an existing object that isn't the release's, instead of taking it."),
  crds: choice(['Skip', 'Create', 'CreateReplace'], "What to do with the chart's crds folder.").optional(),
};

const replacement = {
  cleanupOnFail: flag('On failure, deletes the objects that this action created.'),
  force: flag('Replaces objects instead of patching them. Has no effect under server-side apply.'),
  serverSideApply: choice(
    ['enabled', 'disabled', 'auto'],
    'Whether to apply on the server. auto, the default, does as the release did before.',
  ).optional(),
};

const remediation = {
  retries: integer('How many times to try again. Default: 0; a negative number never gives up.').optional(),
  ignoreTestFailures: flag("Doesn't count a failed test as a failure. Default: spec.test.ignoreFailures."),
  remediateLastFailure: flag('Also undoes the failure that used up the retries.'),
};

const strategy = (retryIntervalRule: string) =>
  object('What to do about a failure.', {
    name: choice(
      ['RemediateOnFailure', 'RetryOnFailure'],
      'Undo it as remediation says, or leave it and try again later.',
    ),
    retryInterval: duration('How long RetryOnFailure waits. Default: 5m.').optional(),
  })
    .meta(rules({ 'retryInterval needs name to be RetryOnFailure': retryIntervalRule }))
    .optional();

export const install = object('How to install.', {
  ...deployment,
  createNamespace: flag('Creates the target namespace if it is missing. It is never deleted.'),
  replace: flag('Reuses the name of an uninstalled release whose history was kept.'),
  serverSideApply: flag('Applies on the server. Default: true.'),
  skipCRDs: flag('The old spelling of crds: Skip.'),
  remediation: object('How to undo a failed install, which is by uninstalling it.', remediation).optional(),
  strategy: strategy("!has(self.retryInterval) || self.name != 'RemediateOnFailure'"),
});

export const upgrade = object('How to upgrade.', {
  ...deployment,
  ...replacement,
  preserveValues: flag('Merges the values over those of the last release, instead of starting afresh.'),
  chartNameChangeStrategy: choice(
    ['InPlaceUpdate', 'Reinstall'],
    'What to do when the chart has another name. Default: Reinstall.',
  ).optional(),
  remediation: object('How to undo a failed upgrade.', {
    ...remediation,
    strategy: choice(['rollback', 'uninstall'], 'The action that undoes it. Default: rollback.').optional(),
  }).optional(),
  strategy: strategy("!has(self.retryInterval) || self.name == 'RetryOnFailure'"),
});

export const rollback = object('How to roll back.', {
  ...hooksAndWait,
  ...replacement,
  disableWaitForJobs,
  recreate: flag('Has no effect, since Helm 4 no longer restarts Pods.'),
});

export const uninstall = object('How to uninstall.', {
  ...hooksAndWait,
  keepHistory: flag("Keeps the release's history in storage."),
  deletionPropagation: choice(
    ['background', 'foreground', 'orphan'],
    'What becomes of the dependents of deleted objects.',
  ).default('background'),
});

export const test = object("How to run the chart's tests.", {
  enable: flag('Runs them after each install and upgrade.'),
  ignoreFailures: flag("Doesn't count a failed test as a failed release."),
  filters: list(
    'The tests to run or to leave out.',
    z.object({
      name: text('The name of the test.').min(1).max(253),
      exclude: flag('Leaves this test out.'),
    }),
  ).optional(),
  timeout,
});
