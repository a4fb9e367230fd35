import { expect, test } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import type { Finding } from '../../../src/inspect/checkout/check/findings.ts';
import { fairlead } from '../../support/cli.ts';
import { automation, checkoutOf, fleet, grant, marker, OWN_SOURCE, podWith } from '../fleet.ts';

const FLAGS = ['--multi-tenant', '--admin-namespaces=flux-system', '--json'];

test("check and update refuse a marker outside its policy's write Grant, as the controller does", async () => {
  await using registry = await StandInRegistry.start();
  registry.push('shop/cart', '1.2.0');
  const cwd = await checkoutOf({
    ...fleet,
    'clusters/prod/pod.yaml': podWith(`hub.test/shop/cart:1.0.0 ${marker('shop:cart')}`, 'copy'),
    'clusters/prod/automation.yaml': automation(
      'flux-system/all',
      OWN_SOURCE,
      'interval: 1h',
      'git: {commit: {author: {email: bot@example.com}}}',
    ).replace('name: all,', 'name: all, annotations: {fairlead.dev/policy-namespaces: shop},'),
    'clusters/prod/grant.yaml': grant(
      'flux-system/teams',
      'to: {namespaces: [shop]}',
      'resources: [{kind: GitRepository, name: flux-system, access: write, paths: ["{namespace}"]}]',
    ),
  });
  const run = async (...args: string[]) => JSON.parse((await fairlead(args, { cwd })).stdout);
  const update = ['update', '.', '--dry-run', `--mirror=hub.test=${registry.host}`];
  const [checked, confined, open] = await Promise.all([
    run('check', '.', ...FLAGS),
    run(...update, ...FLAGS),
    run(...update, '--json'),
  ]);

  const errors = checked.findings.filter(({ severity }: Finding) => severity === 'error');
  expect(errors).toMatchObject([
    {
      file: 'clusters/prod/pod.yaml',
      line: 7,
      reason: 'AccessDenied',
      grant: { spec: { resources: [{ access: 'write', paths: ['clusters/prod/pod.yaml'] }] } },
    },
  ]);
  expect(confined.findings).toEqual(errors);
  const filesOf = ({ changes }: { changes: Finding[] }) => changes.map(({ file }) => file).sort();
  expect([filesOf(confined), filesOf(open)]).toEqual([
    ['shop/base/pod.yaml'],
    ['clusters/prod/pod.yaml', 'shop/base/pod.yaml'],
  ]);
});
