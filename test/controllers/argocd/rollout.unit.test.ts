import { describe, expect, test } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import type { ImageRollout } from '../../../src/api/application-report.ts';
import { watchedApplications } from '../../../src/controllers/argocd/watched-applications.ts';
import { parseApplication } from '../../../src/engine/argocd/application.ts';
import { mayReadFile } from '../../../src/engine/argocd/file-readers.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { baselineOf, judgeRollout } from '../../../src/engine/argocd/judge-rollout.ts';
import { hasListedImages } from '../../../src/engine/argocd/sync-state.ts';

const NOW = Date.parse('2031-03-01T12:00:00Z');
const ago = (seconds: number) => new Date(NOW - seconds * 1000).toISOString();
const sourceAt = (tag: string) => ({ repoURL: 'git', path: 'shop', kustomize: { images: [`cart:${tag}`] } });
const [source, earlier] = [sourceAt('2'), sourceAt('1')];

interface Scene {
  /** The tags of the Pods. */
  pods?: string[];
  sync?: object | null;
  health?: string | object;
  operation?: object;
  conditions?: Record<string, string>;
  status?: object;
  spec?: object;
  requested?: boolean;
  rollout?: Partial<ImageRollout> | null;
  force?: boolean;
  rendered?: boolean;
  others?: string[];
}

/** By default, Argo CD is Synced and Healthy with a spec that has tag 2, and a Pod has tag 1. */
function appOf({ pods = ['1'], sync, health = 'Healthy', operation, conditions = {}, ...scene }: Scene) {
  const status = {
    summary: pods.length > 0 ? { images: pods.map((tag) => `cart:${tag}`.replace(':@', '@')) } : {},
    sync:
      sync === null ? { status: '' } : { status: 'Synced', revision: 'b', comparedTo: { source }, ...sync },
    health: typeof health === 'string' ? { status: health } : health,
    operationState: operation && { syncResult: { source, revision: 'b' }, startedAt: ago(50), ...operation },
    conditions: Object.entries(conditions).map(([type, message]) => ({ type, message })),
    ...scene.status,
  };
  const spec = { source, syncPolicy: { automated: {} }, ...scene.spec };
  const object = {
    ...application('shop'),
    spec,
    status,
    ...(scene.requested && { operation: { sync: {} } }),
  };
  return parseApplication(watchedApplications.trim?.(object) ?? object);
}

function judge(scene: Scene): string {
  const { rollout, force, rendered = false, others = [] } = scene;
  const judged = judgeRollout({
    app: appOf(scene),
    followed: parseFollowedImage({
      alias: '',
      imageName: 'cart',
      commonUpdateSettings: { forceUpdate: force },
    }),
    version: { tag: '2' },
    otherVersions: others.map((tag) => ({ tag })),
    rendered,
    rollout: rollout === null ? undefined : { version: '2', time: ago(60), ...rollout },
    now: NOW,
  });
  if (judged.state === 'Failed') return `${judged.failure.reason}: ${judged.failure.message}`;
  return judged.state === 'Deploying'
    ? `waits for ${judged.waitsFor}`
    : `runs${judged.note ? ` (${judged.note})` : ''}`;
}

const outOfSync = { status: 'OutOfSync' };
const stale = { comparedTo: { source: earlier } };
const succeeded = { phase: 'Succeeded', finishedAt: ago(40) };
const refused = { phase: 'Failed', message: 'denied by policy' };
const ofEarlier = { syncResult: { source: earlier, revision: 'b' }, startedAt: ago(900) };
const pushed = { commit: 'c', priorComparison: baselineOf(appOf({}), NOW).priorComparison };
const UNTAGGED = `@sha256:${'a'.repeat(64)}`;
const COMPARE = 'waits for Argo CD to compare it';
const hydrating = (currentOperation: object, more = {}) => ({
  spec: { source: undefined, sourceHydrator: { drySource: source, ...more } },
  status: {
    sourceHydrator: { currentOperation: { sourceHydrator: { drySource: source }, ...currentOperation } },
  },
});

describe.each<[string, Array<[string, Scene, string | RegExp]>]>([
  [
    'it runs',
    [
      ['its Pods have replaced the old ones', { pods: ['2'] }, 'runs'],
      ['a finished Job still has the old tag', { pods: ['1', '2'] }, 'runs'],
      ['something else stays OutOfSync', { pods: ['2'], sync: outOfSync }, 'runs'],
      [
        'only something to prune is OutOfSync',
        {
          pods: ['1', '2'],
          sync: outOfSync,
          status: { resources: [{ ...outOfSync, requiresPruning: true }] },
        },
        'runs',
      ],
      ['another resource failed to sync', { pods: ['2'], sync: outOfSync, operation: refused }, 'runs'],
      [
        'something else was Degraded before, and a rolling update has ended',
        { pods: ['2'], health: 'Degraded', rollout: { priorHealth: 'Degraded', hasOverlapped: true } },
        'runs',
      ],
      [
        'its Pods name only a digest',
        { pods: [UNTAGGED], rendered: true, operation: succeeded },
        'runs (no Pod shows it)',
      ],
      ['it breaks after it has run', { pods: ['2'], health: 'Degraded', rollout: { hasRun: true } }, 'runs'],
      ['a CronJob is suspended', { pods: ['2'], health: 'Suspended' }, 'runs'],
      ['another alias has the other tag', { pods: ['1', '2'], others: ['1'], sync: outOfSync }, 'runs'],
      [
        'no Pod shows a forced image',
        { pods: [], force: true, operation: succeeded },
        'runs (no Pod shows it)',
      ],
      ['it is scaled to zero, and was rendered', { pods: [], rendered: true }, 'runs (no Pod shows it)'],
      [
        'the spec spells out empty values',
        { pods: ['1', '2'], spec: { source: { ...source, helm: {}, chart: '' } } },
        'runs',
      ],
    ],
  ],
  [
    'it is deploying',
    [
      ['Argo CD has not reported', { pods: [], sync: null, force: true, rollout: null }, COMPARE],
      ['Synced is about the earlier spec', { sync: stale }, COMPARE],
      [
        'Synced is about the earlier spec, and no Pod shows the image',
        { pods: [], force: true, sync: stale },
        COMPARE,
      ],
      ['only another alias has the tag yet', { pods: ['1', '2'], others: ['2'], sync: stale }, COMPARE],
      [
        'one of several sources has changed',
        { spec: { sources: [earlier, source] }, sync: { comparedTo: { sources: [earlier, earlier] } } },
        COMPARE,
      ],
      [
        'the refresh is under way',
        { rollout: { ...pushed, refresh: 'Requested' }, sync: { revision: 'between' } },
        COMPARE,
      ],
      [
        'a comparison of several sources was under way during the push',
        {
          spec: { sources: [source, earlier] },
          sync: { revisions: ['b', 'c'], comparedTo: { sources: [source, earlier] } },
          rollout: { ...pushed, refresh: 'Due' },
        },
        COMPARE,
      ],
      ['the refresh read a mirror that lags', { rollout: { ...pushed, refresh: 'Done' } }, COMPARE],
      [
        'an earlier comparison failed',
        { sync: { ...stale, status: 'Unknown' }, conditions: { ComparisonError: 'old' } },
        COMPARE,
      ],
      [
        'an earlier sync failed',
        { sync: outOfSync, operation: { ...refused, ...ofEarlier }, requested: true },
        'waits for the sync',
      ],
      [
        'the sync of an earlier commit failed',
        {
          sync: { ...outOfSync, revision: 'c' },
          rollout: { ...pushed, refresh: 'Due' },
          operation: refused,
          spec: { syncPolicy: {} },
        },
        'waits for a manual sync',
      ],
      [
        'an earlier sync that names no source failed',
        {
          sync: outOfSync,
          operation: { ...refused, syncResult: { revision: 'b' }, startedAt: ago(900) },
          spec: { syncPolicy: {} },
        },
        'waits for a manual sync',
      ],
      [
        'an earlier sync is being retried',
        { sync: outOfSync, operation: { phase: 'Running', retryCount: 2, ...ofEarlier } },
        'waits for an earlier sync to end',
      ],
      [
        'automated sync is turned off',
        { sync: outOfSync, spec: { syncPolicy: { automated: { enabled: false } } } },
        'waits for a manual sync',
      ],
      [
        'a window holds it, and an old error stays',
        { sync: outOfSync, operation: { ...refused, ...ofEarlier }, conditions: { SyncError: 'old' } },
        /^waits for a sync window/,
      ],
      [
        'only a hook has the tag yet',
        { pods: ['2'], sync: outOfSync, operation: { phase: 'Running' } },
        'waits for the sync',
      ],
      [
        'Healthy is from before the sync',
        { pods: ['1', '2'], sync: outOfSync, operation: succeeded },
        'waits for the rollout',
      ],
      ['the new Pods are starting', { pods: ['1', '2'], health: 'Progressing' }, 'waits for the rollout'],
      ['the old Pods went first', { pods: ['2'], health: 'Progressing' }, 'waits for the rollout'],
      [
        'Degraded is from before the write',
        { pods: ['1', '2'], health: 'Degraded', rollout: { priorHealth: 'Degraded' } },
        'waits for the rollout',
      ],
      [
        'Degraded is from before the write, and a Recreate has made Pods that may be broken',
        { pods: ['2'], health: 'Degraded', rollout: { priorHealth: 'Degraded' } },
        /^waits for the Application to be Healthy. It was Degraded before/,
      ],
      [
        'Degraded is from before the write, and a Recreate has only removed the old Pods',
        { pods: [], rendered: true, health: 'Degraded', rollout: { priorHealth: 'Degraded' } },
        /^waits for the Application to be Healthy/,
      ],
      [
        "Healthy is from before the sync, and the Pods have a mirror's name",
        { pods: [], force: true, sync: outOfSync, operation: { ...succeeded, finishedAt: ago(1) } },
        'waits for the rollout',
      ],
      [
        'a CronJob that only a plugin renders was synced',
        { operation: succeeded, status: { resources: [{ kind: 'CronJob' }] } },
        'waits for the next Job of a CronJob',
      ],
      [
        'a manual sync has just begun, long after the write',
        { sync: outOfSync, operation: { phase: 'Running' }, rollout: { time: ago(3600) } },
        'waits for the sync',
      ],
      [
        'a canary is paused',
        { pods: ['1', '2'], health: 'Suspended' },
        'waits for the paused rollout to continue',
      ],
      [
        'an operator has yet to make Pods',
        { operation: { ...succeeded, finishedAt: ago(2) } },
        'waits for a Pod that has it',
      ],
      [
        "a CronJob's last Job has the old tag",
        { rendered: true, status: { resources: [{ kind: 'CronJob' }] } },
        'waits for the next Job of a CronJob',
      ],
      [
        'nothing vouches for an image with no Pod',
        { pods: [], operation: succeeded },
        'waits for a Pod that has it',
      ],
      ['the hydrator is at work', hydrating({ phase: 'Hydrating' }), 'waits for Argo CD to hydrate it'],
      [
        'the hydrator has the earlier spec',
        hydrating({ phase: 'Failed', sourceHydrator: { drySource: earlier } }),
        COMPARE,
      ],
      ['the hydrated commit is not compared', hydrating({ phase: 'Hydrated', hydratedSHA: 'h' }), COMPARE],
      [
        'the hydrated commit must be merged',
        hydrating({ phase: 'Hydrated', hydratedSHA: 'h' }, { hydrateTo: { targetBranch: 'next' } }),
        'waits for a merge of the branch next',
      ],
    ],
  ],
  [
    'it has failed',
    [
      [
        'the write cannot be rendered',
        { sync: { status: 'Unknown' }, conditions: { ComparisonError: 'bad tag' } },
        /^ComparisonFailed: .*: bad tag$/,
      ],
      [
        'the commit cannot be rendered',
        {
          sync: { status: 'Unknown' },
          rollout: { ...pushed, refresh: 'Done' },
          conditions: { ComparisonError: 'bad tag' },
        },
        /^ComparisonFailed/,
      ],
      [
        'the project refuses the Application',
        { sync: { ...stale, status: 'Unknown' }, conditions: { InvalidSpecError: 'not permitted' } },
        /^ComparisonFailed: .*not permitted/,
      ],
      [
        'the hydration fails',
        hydrating({ phase: 'Failed', message: 'no push right' }),
        /cannot hydrate .*no push right/,
      ],
      ['the sync fails', { sync: outOfSync, operation: refused }, /^SyncFailed: .*denied by policy/],
      [
        'the sync of a later commit fails',
        {
          sync: { ...outOfSync, revision: 'd' },
          rollout: { ...pushed, refresh: 'Done' },
          operation: { ...refused, syncResult: { revision: 'd' } },
        },
        /^SyncFailed/,
      ],
      [
        'the sync fails before it has a result',
        { sync: outOfSync, operation: { ...refused, phase: 'Error', syncResult: undefined } },
        /^SyncFailed/,
      ],
      [
        'the sync reaches only some workloads',
        { pods: ['1', '2'], sync: outOfSync, operation: refused },
        /^SyncFailed/,
      ],
      [
        'the sync is being retried',
        {
          sync: outOfSync,
          operation: { phase: 'Running', retryCount: 2, message: 'Attempt #2' },
          rollout: { syncError: 'denied' },
        },
        /^SyncFailed: .*denied$/,
      ],
      [
        'Argo CD will not start the sync',
        { sync: outOfSync, conditions: { SyncError: 'will wipe out all' } },
        /^SyncFailed: .*wipe out/,
      ],
      [
        'the new Pods do not come up',
        { pods: ['1', '2'], health: 'Degraded' },
        /^RolloutFailed: .*is Degraded, and Pods still have 1$/,
      ],
      [
        'it is Degraded again',
        {
          pods: ['2'],
          health: { status: 'Degraded', lastTransitionTime: ago(5) },
          rollout: { priorHealth: `Degraded since ${ago(900)}` },
        },
        /^RolloutFailed/,
      ],
      [
        'a StatefulSet is stuck',
        { pods: ['1', '2'], health: 'Progressing', rollout: { time: ago(3600) } },
        /^RolloutFailed: .*over 30 minutes/,
      ],
      [
        'the hydrator skips a change of the spec',
        {
          ...hydrating({ phase: 'Hydrated', hydratedSHA: 'b' }),
          pods: [],
          force: true,
          rendered: true,
          operation: { ...succeeded, startedAt: ago(900) },
        },
        /^ImageNotDeployed: .*only once/,
      ],
      [
        'a hook never ends',
        {
          sync: outOfSync,
          operation: { phase: 'Running', message: 'waiting for hook', startedAt: ago(3600) },
          rollout: { time: ago(3600) },
        },
        /^SyncFailed: .*over 30 minutes: waiting for hook$/,
      ],
      [
        'Argo CD never reads the commit',
        { rollout: { ...pushed, refresh: 'Requested', time: ago(3600) } },
        /^ComparisonFailed: .*has not read that commit$/,
      ],
      [
        'its health stays Unknown',
        { pods: ['1', '2'], health: 'Unknown', rollout: { time: ago(3600) } },
        /^RolloutFailed: .*Unknown for over 30 minutes/,
      ],
      [
        'a wrong target changed no manifest, beside a CronJob',
        {
          force: true,
          operation: { ...succeeded, ...ofEarlier },
          status: { resources: [{ kind: 'CronJob' }] },
        },
        /^ImageNotDeployed/,
      ],
      [
        'its Pods name only a digest, and the image is ignored',
        { pods: [UNTAGGED], rendered: true, operation: { ...succeeded, ...ofEarlier } },
        /^ImageNotDeployed/,
      ],
      ['the image does not appear', { operation: succeeded }, /^ImageNotDeployed: .*still have 1$/],
      [
        'a forced image changed no manifest',
        { pods: [], force: true, operation: { ...succeeded, ...ofEarlier } },
        /^ImageNotDeployed: .*changed no manifest/,
      ],
    ],
  ],
])('%s', (_, rows) => {
  test.each(rows)('%s', (_name, scene, expected) => {
    if (typeof expected === 'string') expect(judge(scene)).toBe(expected);
    else expect(judge(scene)).toMatch(expected);
  });
});

test.each([
  ['Degraded', 5, true],
  ['Progressing', 3600, true],
  ['Progressing', 60, false],
  ['Healthy', 3600, false],
])('%s for %i s before a write makes health say nothing of it: %s', (status, seconds, isPrior) => {
  const { priorHealth } = baselineOf(appOf({ health: { status, lastTransitionTime: ago(seconds) } }), NOW);
  expect(priorHealth !== undefined).toBe(isPrior);
});

test.each<[string, Scene, boolean]>([
  ['an empty status, as an ApplicationSet creates it', { pods: [], sync: null, health: {} }, false],
  ['a first sync that is yet to come', { pods: [], sync: outOfSync, health: 'Missing' }, false],
  ['an early wave', { sync: outOfSync, operation: { phase: 'Running' } }, false],
  ['Pods that are being recreated', { pods: [], health: 'Progressing' }, false],
  ['a comparison that failed', { pods: [], sync: { status: 'Unknown' } }, false],
  ['a synced Application with no Pod', { pods: [] }, true],
  ['a drifted Application', { sync: outOfSync }, true],
])('whether the images are all listed with %s', (_, scene, expected) => {
  expect(hasListedImages(appOf(scene))).toBe(expected);
});

const chart = (...valueFiles: string[]) => ({ path: 'chart', helm: { valueFiles } });
test.each<[string, object[], string, boolean]>([
  ["its chart's values", [chart()], 'chart/values.yaml', true],
  ["another environment's value file", [chart('prod.yaml')], 'chart/stage.yaml', false],
  ['its value file outside the chart', [chart('../env/prod.yaml')], 'env/prod.yaml', true],
  ['a value file that its glob matches', [chart('/env/*.yaml')], 'env/prod.yaml', true],
  [
    "a ref source's file",
    [
      { ...chart('$own/env/prod.yaml'), chart: 'cart' },
      { path: undefined, ref: 'own' },
    ],
    'env/prod.yaml',
    true,
  ],
  ['the general override file', [chart()], 'chart/.argocd-source.yaml', true],
  ["another Application's override file", [chart()], 'chart/.argocd-source-blog.yaml', false],
  ['a kustomization that may be its base', [{ kustomize: {} }], 'base/kustomization.yaml', true],
  ['a kustomization beside a chart', [chart()], 'base/kustomization.yaml', false],
  ['a folder with a longer name', [{ path: 'shop', plugin: {} }], 'shop2/values.yaml', false],
  ['another branch', [{ ...chart(), targetRevision: 'stable' }], 'chart/values.yaml', false],
  ['another repository', [{ ...chart(), repoURL: 'http://127.0.0.1:1/blog' }], 'chart/values.yaml', false],
])('whether a push to %s concerns an Application', (_, sources, path, expected) => {
  const app = parseApplication(application('shop', { namespace: 'argocd', sources, running: ['cart:1'] }));
  const file = { url: 'http://127.0.0.1:1/shop', branch: 'main', path, image: 'cart' };
  expect(mayReadFile(app, file, 'argocd')).toBe(expected);
});
