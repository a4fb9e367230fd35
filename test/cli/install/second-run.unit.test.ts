import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure, orFailure } from '../../../src/base/failure.ts';
import { planExport } from '../../../src/cli/install/plan.ts';
import { seeded } from '../../support/seeded.ts';
import { FakeCluster, requestOf } from './fake-cluster.ts';
import { rightsIn } from './rights.ts';

const installFlags = {
  namespace: ['fairlead-system', 'team-a', 'ops'],
  'multi-tenant': [true],
  'no-cross-namespace-refs': [true],
  'no-remote-bases': [true],
  'default-service-account': ['deployer', 'limited'],
  'admin-namespaces': ['flux-system', 'flux-system,ops', 'team-*', '*,!team-a'],
  'tenant-addresses': ['127.0.0.1/32', '127.0.0.1/32,127.0.0.2/32'],
  'metrics-namespaces': ['ops', 'ops,other', '*', '*,!team-a'],
  'watch-namespaces': ['team-a', 'team-b', 'team-a,team-b', 'team-b,team-a', '*', '*,!team-a', 'team-*'],
  url: ['https://git.test/fleet', 'https://git.test/other'],
  branch: ['main', 'prod'],
  path: ['clusters/a', 'clusters/b'],
  'secret-ref': ['reader', 'writer'],
};
const runFlags = {
  controllers: ['source,kustomize', 'source,kustomize,helm', 'image'],
  'watch-label-selector': ['shard=one', 'shard=two', '!shard'],
  'watch-all-namespaces': ['true', 'false'],
  'storage-open': [true],
  'argocd-allow-credentials': ['env:A', 'env:A,env:B'],
  mirror: ['registry.test=127.0.0.1:5000', 'git.test=127.0.0.1:3000'],
};
const values: Record<string, Array<string | boolean>> = { ...installFlags, ...runFlags };
const ROOT = ['url', 'branch', 'path', 'secret-ref'];
const SCOPE = ['watch-namespaces', 'watch-all-namespaces'];
const TENANCY = ['multi-tenant', 'no-cross-namespace-refs', 'default-service-account', 'admin-namespaces'];

/** The flags that ask for each type of right. Any other type has the name of its flag. */
const askedBy: Record<string, string[]> = {
  bound: SCOPE,
  watches: SCOPE,
  runs: ['controllers'],
  shard: ['watch-label-selector'],
  'cloud-identity': ['multi-tenant'],
  'open-references': ['multi-tenant', 'no-cross-namespace-refs'],
  'remote-bases': ['multi-tenant', 'no-remote-bases'],
  'applies-as': ['multi-tenant', 'default-service-account'],
  admin: ['admin-namespaces'],
  metrics: ['metrics-namespaces', 'admin-namespaces', 'multi-tenant'],
  'edit-writes': [...TENANCY, ...SCOPE, 'controllers'],
  'root-bound': ['url'],
};

type Flags = Record<string, string | boolean>;

const flagsOf = (maxLength: number, names = Object.keys(values)): fc.Arbitrary<Flags> =>
  fc
    .subarray(names, { maxLength })
    .chain((some) =>
      fc.record(Object.fromEntries(some.map((name) => [name, fc.constantFrom(...(values[name] ?? []))]))),
    );

/** The scope decides the most, so it is given more often than the other flags. */
const scopedFlags = (maxLength: number) =>
  fc
    .tuple(flagsOf(1, ['watch-namespaces']), flagsOf(maxLength))
    .map(([scope, rest]): Flags => ({ ...scope, ...rest }));

const firstRun = fc.tuple(scopedFlags(8), fc.boolean(), fc.boolean()).map(
  ([flags, multiTenant, hasRoot]): Flags => ({
    ...(multiTenant && { 'multi-tenant': true }),
    ...((hasRoot || ROOT.some((name) => name in flags)) && { url: 'https://git.test/fleet' }),
    ...flags,
  }),
);
const secondRun = fc.record({
  flags: scopedFlags(3),
  unset: fc.subarray(
    Object.keys(values).filter((name) => !['url', 'namespace'].includes(name)),
    { maxLength: 1 },
  ),
  reset: fc.integer({ min: 0, max: 9 }).map((one) => one === 9),
});

function argsOf(flags: Flags, ...more: string[]): string[] {
  const among = (names: object) =>
    Object.entries(flags).flatMap(([name, value]) =>
      name in names ? [`--${name}${value === true ? '' : `=${value}`}`] : [],
    );
  return ['--image=fairlead:1', ...among(installFlags), ...more, '--', ...among(runFlags)];
}

const typeOf = (right: string) => right.split(' ')[0] ?? '';
const holderOf = (right: string) => right.split(' ')[1] ?? '';
const detailsOf = (rights: Iterable<string>, type: string, holder: string) =>
  [...rights].flatMap((right) => (right.startsWith(`${type} ${holder} `) ? right.split(' ').slice(2) : []));

test('a second install widens only the rights that it was asked to, and says so', async () => {
  const seen = { upgraded: 0, widened: 0, added: 0, refused: 0 };
  const property = fc.asyncProperty(firstRun, secondRun, async (first, { flags, unset, reset }) => {
    const cluster = new FakeCluster();
    const installed = await orFailure(() => cluster.install(argsOf(first)));
    fc.pre(!(installed instanceof Failure));
    const { namespace } = installed.instance;
    const before = rightsIn(cluster.objects.values());

    const more = [...unset.map((name) => `--unset=${name}`), ...(reset ? ['--reset'] : [])];
    const plan = await orFailure(() => cluster.install(argsOf(flags, ...more)));
    if (plan instanceof Failure || plan.findings.length > 0) return void seen.refused++;
    const after = rightsIn(cluster.objects.values());
    const gained = [...after].filter((right) => !before.has(right));
    const isNamed = (name: string) => name in flags || unset.includes(name) || (reset && name !== 'url');
    expectEditorsConfined(after);

    if (plan.instance.namespace !== namespace) {
      seen.added++;
      const shared = detailsOf(after, 'watches', plan.instance.namespace).filter((one) =>
        before.has(`watches ${namespace} ${one}`),
      );
      if (!flags.namespace)
        expect({ shared, asked: SCOPE.some(isNamed) }).toEqual({ shared: [], asked: true });
      return;
    }

    seen.upgraded++;
    const isNewRoot = !first.url && 'url' in flags;
    const isAsked = (type: string) =>
      (isNewRoot && type.startsWith('root-')) ||
      (askedBy[type] ?? [type.replace(/^root-/, '')]).some(isNamed);
    expect(gained.filter((right) => !isAsked(typeOf(right)))).toEqual([]);

    // The instance is the one that the two runs' flags describe together, and nothing of the first is left over.
    const staying = Object.entries(first).filter(([name]) => !isNamed(name));
    const meant = Object.entries({ ...Object.fromEntries(staying), ...flags, namespace });
    const exported = planExport(
      requestOf(argsOf(Object.fromEntries(meant.filter(([name]) => !ROOT.includes(name))))),
    );
    const ofInstance = (rights: Iterable<string>) =>
      [...rights].filter((right) => !right.startsWith('root-')).sort();
    expect(ofInstance(after)).toEqual(ofInstance(rightsIn(exported.manifests)));

    // The instance can act as a root account in its namespaces, so that account has no right that it lacks.
    const rootRights = [...after].filter(
      (right) => typeOf(right) === 'root-bound' && after.has(`watches ${namespace} ${holderOf(right)}`),
    );
    if (after.has(`runs ${namespace} kustomize`))
      expect(
        rootRights.filter((right) => !after.has(right.replace(/^\S+ \S+/, `bound ${namespace}`))),
      ).toEqual([]);

    if (ofInstance(gained).length === 0) return;
    seen.widened++;
    expect(
      plan.warnings.map(({ reason }) => reason),
      `${gained}`,
    ).toContain('RightsWidened');
  });
  await fc.assert(property, seeded(400));
  for (const [outcome, count] of Object.entries(seen)) expect(count, outcome).toBeGreaterThan(10);
});

/** If editors may write Kustomizations, no instance that reaches past its own namespace applies them as itself. */
function expectEditorsConfined(rights: ReadonlySet<string>): void {
  if (!rights.has('edit-writes anyone kustomizations')) return;
  const reachOut = [...rights].filter(
    (right) => typeOf(right) === 'bound' && !right.endsWith(` in ${holderOf(right)}`),
  );
  for (const holder of new Set(reachOut.map(holderOf))) {
    if (!rights.has(`runs ${holder} kustomize`)) continue;
    const lax = [`applies-as ${holder} itself`, `open-references ${holder} on`, `admin ${holder} other`];
    expect(lax.filter((right) => rights.has(right))).toEqual([]);
  }
}

test('an upgrade that gives only the image changes no right, and warns of none', async () => {
  const property = fc.asyncProperty(firstRun, async (first) => {
    const cluster = new FakeCluster();
    fc.pre(!((await orFailure(() => cluster.install(argsOf(first)))) instanceof Failure));
    const before = rightsIn(cluster.objects.values());
    const { diff, findings, warnings } = await cluster.install(['--image=fairlead:2']);
    expect(rightsIn(cluster.objects.values())).toEqual(before);
    expect(diff?.changed.map(({ flag }) => flag)).toEqual(['--image']);
    expect([...findings, ...warnings].filter(({ reason }) => reason !== 'MetricsClosed')).toEqual([]);
  });
  await fc.assert(property, seeded(80));
});
