import { expect, test } from 'vitest';
import type { Fault, ImagePhase, ImageStatus, UpdateStep } from '../../../src/api/application-report.ts';
import { requestHoldersOf } from '../../../src/api/application-requests.ts';
import { redact } from '../../../src/base/redact.ts';
import { bounded, redacted } from '../../../src/controllers/argocd/report-bounds.ts';
import {
  type Findings,
  type FoundFault,
  mergeFindings,
  withReady,
} from '../../../src/controllers/argocd/report-status.ts';
import { UpdateResult } from '../../../src/controllers/argocd/update-result.ts';

const cart = { name: 'cart', image: 'registry.test/cart' };
const fault = (reason: string, step: UpdateStep): Fault => ({ reason, message: reason, step });
const found = (reason: string, step: UpdateStep, more?: Partial<FoundFault>): FoundFault => ({
  ...fault(reason, step),
  image: 'cart',
  isPassing: true,
  ...more,
});
const passedOver = [{ tag: '2.0.0', why: 'is outside the range' }];
const refused: ImageStatus = {
  ...cart,
  phase: 'Failed',
  chosen: '1.1.0',
  passedOver,
  location: 'values.yaml',
  faults: [fault('AccessDenied', 'Write')],
};

test.each([
  ['the registry is down', cart, found('Down', 'Choose'), true, ['Down', 'AccessDenied'], '1.1.0'],
  [
    'the repository is down',
    { ...cart, chosen: '1.1.0' },
    found('Down', 'Place'),
    true,
    ['Down', 'AccessDenied'],
    '1.1.0',
  ],
  [
    'all images are stopped',
    cart,
    found('Down', 'Choose', { image: undefined }),
    true,
    ['AccessDenied'],
    '1.1.0',
  ],
  [
    'the write itself fails another way',
    { ...cart, chosen: '1.1.0', location: 'values.yaml' },
    found('Down', 'Write'),
    true,
    ['Down'],
    '1.1.0',
  ],
  [
    'another version is chosen',
    { ...cart, chosen: '1.2.0' },
    found('Down', 'Place'),
    true,
    ['Down'],
    '1.2.0',
  ],
  ['the settings have changed', cart, found('Down', 'Choose'), false, ['Down'], undefined],
  ['no tag matches any more', cart, found('None', 'Choose', { isPassing: false }), true, ['None'], undefined],
])('after a refused write, %s', (_, state, now, isSameSettings, reasons, chosen) => {
  const [image] =
    mergeFindings({ images: [state], faults: [now] }, { images: [refused] }, isSameSettings).images ?? [];
  expect([image?.phase, image?.faults?.map(({ reason }) => reason), image?.chosen]).toEqual([
    'Failed',
    reasons,
    chosen,
  ]);
});

test("a fault that is kept stays once, and so does the whole Application's", () => {
  const outage = { images: [cart], faults: [found('Down', 'Choose')] };
  const first = mergeFindings(outage, { images: [refused], faults: [fault('NoLogin', 'Write')] }, true);
  expect(first).toMatchObject({
    faults: [{ reason: 'NoLogin' }],
    images: [{ passedOver, location: 'values.yaml' }],
  });
  expect(mergeFindings(outage, first, true)).toEqual(first);
  expect(mergeFindings({ images: [{ ...cart, phase: 'Current' }], faults: [] }, first, true)).toEqual({
    images: [{ ...cart, phase: 'Current' }],
  });
});

const mail = { name: 'mail', image: 'registry.test/mail' };
const placed = { chosen: '1.1.0', location: 'values.yaml' };
const down = found('Down', 'Choose');

test.each<[string, ImageStatus[], Findings, string[]]>([
  [
    'stays while the image that met it is stopped, though another gets further',
    [
      { ...cart, ...placed, phase: 'Failed' },
      { ...mail, ...placed, phase: 'Current' },
    ],
    { images: [cart, { ...mail, ...placed, phase: 'Current' }], faults: [down] },
    ['NoLogin'],
  ],
  [
    'ends once the image that met it runs, though another still fails',
    [
      { ...cart, phase: 'Failed' },
      { ...mail, ...placed, phase: 'Failed' },
    ],
    { images: [cart, { ...mail, chosen: '1.1.0', phase: 'Current' }], faults: [down] },
    [],
  ],
  [
    'is there once when another image meets it',
    [{ ...cart, ...placed, phase: 'Failed' }],
    {
      images: [cart, { ...mail, ...placed }],
      faults: [down, found('NoLogin', 'Write', { image: undefined })],
    },
    ['NoLogin'],
  ],
])("an Application's fault %s", (_, images, now, reasons) => {
  const { faults = [] } = mergeFindings(now, { images, faults: [fault('NoLogin', 'Write')] }, true);
  expect(faults.map(({ reason }) => reason)).toEqual(reasons);
});

test('a value of a Secret that is also in a name is masked in prose alone, so the count of writes goes on', () => {
  const hide = (text: unknown) => redact(String(text), ['registry.test', 'release']);
  const write = { version: 'release-2', location: 'values.yaml', time: '2026-01-01T00:00:00Z', attempts: 2 };
  const image: ImageStatus = { ...cart, phase: 'Deploying', write, message: 'Waiting for registry.test' };
  const next = new UpdateResult(redacted({ images: [image] }, { describe: hide, redactInfo: hide }));
  next.follow([{ alias: 'cart', imageName: cart.image }], []);
  expect([next.image('cart').write, next.previous('cart')?.message]).toEqual([write, 'Waiting for ***']);
});

test.each<[ImagePhase[], string, string]>([
  [['Current', 'Skipped'], 'True', 'Succeeded'],
  [['Current', 'Proposed'], 'True', 'Proposed'],
  [['WouldUpdate'], 'True', 'WouldUpdate'],
  [['Proposed', 'Deploying'], 'Unknown', 'Progressing'],
  [['Current', 'Pending'], 'Unknown', 'Progressing'],
])('images that are %j make Ready %s', (phases, status, reason) => {
  const { conditions } = withReady({ images: phases.map((phase) => ({ ...cart, phase })) }, undefined);
  expect(conditions).toMatchObject([{ type: 'Ready', status, reason }]);
});

test('a report stays small, holds no secret, and keeps the images that have a fault', () => {
  const hide = (text: unknown) => redact(String(text), ['open-sesame']);
  const long = `open-sesame ${'é'.repeat(50_000)}`;
  const images = Array.from(
    { length: 1000 },
    (_, index): ImageStatus => ({
      ...cart,
      phase: 'Current',
      passedOver: Array(20).fill({ tag: '2.0.0', why: index === 0 ? long : 'why' }),
      faults:
        index < 999 ? undefined : Array(50).fill({ ...fault('Last', 'Choose'), message: long, fix: long }),
    }),
  );
  const stored = bounded(withReady(redacted({ images }, { describe: hide, redactInfo: hide }), undefined));
  expect(Buffer.byteLength(JSON.stringify(stored))).toBeLessThan(300_000);
  expect(JSON.stringify(stored)).not.toContain('open-sesame');
  expect(stored.images?.at(-1)?.faults?.[0]?.reason).toBe('Last');
  expect(stored.imagesOmitted).toBe(1000 - (stored.images?.length ?? 0));
});

test.each([
  [{}, ['Application']],
  [{ annotations: { 'argocd.argoproj.io/tracking-id': 'root' } }, ['ApplicationReport', 'Application']],
  [
    {
      ownerReferences: [
        { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', name: 'shops', uid: '1' },
      ],
    },
    ['ApplicationReport'],
  ],
])('a request for an Application with %j goes on %j', (metadata, kinds) => {
  const app = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop', ...metadata },
  };
  expect(requestHoldersOf(app).map(({ kind }) => kind)).toEqual(kinds);
});
