import { describe, expect, test } from 'vitest';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import type { UpdateSettings } from '../../../src/api/image-updater.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { sha256 } from '../../../src/base/digest.ts';
import { describeError } from '../../../src/base/failure.ts';
import { RegistryRepository } from '../../../src/clients/oci/repository.ts';
import { chooseVersion } from '../../../src/engine/argocd/choose-version.ts';
import { imagesOf, parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import type { ChoiceExplanation, TagLookup } from '../../../src/engine/argocd/tag-lookup.ts';

const { signal } = new AbortController();
const architecture = process.arch === 'x64' ? 'amd64' : process.arch;

interface Case extends UpdateSettings {
  constraint?: string;
  current?: string[];
  order?: TagLookup['order'];
}

/** Each key is the tags of one image, and its value the build time, or more of the image's config. */
async function choose(images: Record<string, string | object>, options: Case) {
  await using registry = await StandInRegistry.start();
  // Builds are cached by address, and a port can come again.
  const name = `cart-${sha256(JSON.stringify([images, options]))}`;
  for (const [tags, build] of Object.entries(images)) {
    const fields = typeof build === 'string' ? { created: build } : build;
    const config = JSON.stringify({ os: 'linux', architecture, tags, ...fields });
    const digest = `sha256:${sha256(config)}`;
    const manifest = JSON.stringify({ schemaVersion: 2, config: { digest, size: config.length } });
    registry.contents.set(digest, config).set(registry.push(name, tags.split(' ')), manifest);
  }
  const { constraint, current = [], order, ...commonUpdateSettings } = options;
  const imageName = [`${registry.host}/${name}`, constraint].filter(Boolean).join(':');
  const followed = parseFollowedImage({ alias: '', imageName, commonUpdateSettings });
  const repository = new RegistryRepository(followed.image, { guard: UNGUARDED });
  let explained: ChoiceExplanation = { passedOver: [], warnings: [] };
  const onExplained = (explanation: ChoiceExplanation) => {
    explained = explanation;
  };
  const lookup = { repository, order, since: Infinity, current, onExplained, signal };
  const outcome = await chooseVersion(followed, lookup).then(({ tag }) => tag, describeError);
  const short = (text: string) => text.replaceAll(followed.image.name, 'cart');
  return {
    outcome: short(outcome),
    passedOver: explained.passedOver.map(({ tag, why }) => `${tag} ${why}`),
    warnings: explained.warnings.map(({ reason, message }) => short(`${reason}: ${message}`)),
    requests: registry.requests,
  };
}

const tagged = (...tags: string[]) => Object.fromEntries(tags.map((tag) => [tag, {}]));
const [JAN, FEB, MAR] = ['2026-01-01T00:00:00Z', '2026-02-01T00:00:00Z', '2026-03-01T00:00:00Z'];
const EPOCH = '1970-01-01T00:00:00Z';

describe('newest-build', () => {
  const newest = (images: Parameters<typeof choose>[0], options: Case = {}) =>
    choose(images, { updateStrategy: 'newest-build', ...options });

  test.each([
    [EPOCH, EPOCH],
    ['1970-01-01T00:00:01Z', '1980-01-01T00:00:01Z'],
    ['0001-01-01T00:00:00Z', '2000-01-01T00:00:00Z'],
    [{}, 'yesterday'],
  ])('chooses nothing between builds of %j and %j, and says why', async (a, z) => {
    for (const current of [['a'], ['z'], []]) {
      const { outcome } = await newest({ a, z }, { current });
      expect(outcome).toMatch(/^[az] and [az] have no build time.*SOURCE_DATE_EPOCH/);
    }
  });

  test('chooses nothing between two images of one time, until a later one comes', async () => {
    const tied = { old: JAN, a: FEB, z: FEB };
    for (const current of [['old'], ['a']])
      expect((await newest(tied, { current })).outcome).toMatch(/different images with the same build time/);
    expect((await newest({ ...tied, b: MAR }, { current: ['a'] })).outcome).toBe('b');
    expect((await newest(tied, { current: ['old'], ignoreTags: ['z'] })).outcome).toBe('a');
  });

  test.each([FEB, EPOCH])(
    'the tags of one image of %s are no tie, and the one in use stays',
    async (time) => {
      expect(await newest({ 'abc latest': time }, { current: ['abc'] })).toMatchObject({
        outcome: 'abc',
        warnings: [],
      });
      expect((await newest({ 'abc latest': time })).outcome).toBe('latest');
    },
  );

  test('an undated image in use is not left for a dated one, until it is ignored', async () => {
    const images = { dated: JAN, reproducible: EPOCH };
    const current = ['reproducible'];
    expect((await newest(images, { current })).outcome).toMatch(
      /^reproducible, which is in use, has no build time.*add reproducible to ignore-tags/,
    );
    // Someone has just set it, and the dated image still runs.
    expect((await newest(images, { current: [...current, 'dated'] })).outcome).toMatch(/has no build time/);
    expect((await newest(images, { current, ignoreTags: current })).outcome).toBe('dated');
  });

  test('an undated image beside dated ones is passed over with a warning', async () => {
    expect(await newest({ a: JAN, b: FEB, c: EPOCH }, { current: ['a'] })).toMatchObject({
      outcome: 'b',
      passedOver: ['c has no build time, so it may be newer'],
      warnings: ['TagPassedOver: Passed over cart:c: it has no build time, so it may be newer'],
    });
  });

  test('a build from the future, which holds back later ones, is named with the way out', async () => {
    const images = { wrong: '2999-01-01T00:00:00Z', later: FEB };
    expect((await newest(images, { current: ['wrong'] })).warnings).toEqual([
      expect.stringMatching(/^FutureBuildTime: cart:wrong .* 2999-01-01.*ignore-tags$/),
    ]);
    expect((await newest(images, { current: ['wrong'], ignoreTags: ['wrong'] })).outcome).toBe('later');
  });

  test("Fairlead's own platform never takes an Application back", async () => {
    const images = { old: JAN, new: { created: FEB, architecture: 'riscv64' } };
    const current = ['new'];
    expect((await newest(images, { current })).outcome).toMatch(
      /no image for Fairlead's own platform.*Set platforms/,
    );
    expect((await newest(images, { current, platforms: ['linux/riscv64'] })).outcome).toBe('new');
  });
});

test.each<[string, Record<string, object>, Case, string]>([
  ['an equal version', tagged('1.2', '1.2.0', 'v1.2.0'), { current: ['1.2.0', 'v1.2.0'] }, '1.2.0'],
  ['a commit hash of digits', tagged('1.2.0', '1.3.0', '4820193'), { current: ['1.2.0'] }, '1.3.0'],
  ['a commit hash, from a major version', tagged('16', '17', '4820193'), { current: ['16'] }, '17'],
  [
    'nothing, where a counter gets a sixth digit',
    tagged('7', '99999', '100000'),
    { current: ['99999'] },
    '100000',
  ],
  [
    'nothing, where dates are in use',
    tagged('1.2.0', '20260101', '20260201'),
    { current: ['20260101'] },
    '20260201',
  ],
  [
    'nothing, where the constraint asks for dates',
    tagged('1.2.0', '20260101'),
    { current: ['1.2.0'], constraint: '>2000' },
    '20260101',
  ],
  [
    'a lower number',
    tagged('build-9', 'build-10', 'build-11'),
    { current: ['build-10'], updateStrategy: 'alphabetical' },
    'build-11',
  ],
])('the tag in use is not left for %s', async (_, images, options, outcome) => {
  expect(await choose(images, options)).toMatchObject({ outcome, warnings: [] });
});

test.each<[Case, string | undefined]>([
  [
    { current: ['1.9.0'] },
    '1.9.0 is in use, but is no longer in the registry. 1.2.0 was chosen, which is older',
  ],
  [
    { current: ['2.0.0-rc.1'] },
    '2.0.0-rc.1 is in use, but is a prerelease, which * leaves out. 1.2.0 was chosen, which is older',
  ],
  [
    { current: ['1.2.0'], constraint: '1.1.x' },
    '1.2.0 is in use, but is outside 1.1.x. 1.1.0 was chosen, which is older',
  ],
  [
    { current: ['1.10.0'], updateStrategy: 'alphabetical', allowTags: 'regexp:^1' },
    '1.10.0 is in use, but is no longer in the registry. 1.2.0 was chosen, which is older',
  ],
  [
    { current: ['gone'], updateStrategy: 'newest-build' },
    'gone is in use, but has no image that can be pulled for the platforms. 2.0.0-rc.1 was chosen, which may be older',
  ],
  [
    { current: ['1.2.0'], updateStrategy: 'newest-build', allowTags: 'regexp:^1.1' },
    '1.2.0 is in use, but is left out by allow-tags or ignore-tags. 1.1.0 was chosen, which is older',
  ],
  [
    { current: ['1.2.0'], updateStrategy: 'newest-build', order: 'latest-last', ignoreTags: ['1.2*', '2*'] },
    '1.2.0 is in use, but is left out by allow-tags or ignore-tags. 1.1.0 was chosen, which is older',
  ],
  [{ current: ['1.0.0'] }, undefined],
  [{ current: ['latest'] }, undefined],
  [{ current: ['1.1.0', '2.0.0-rc.1'] }, undefined],
])('with %j, the warning of a rollback is %j', async (options, message) => {
  const { warnings } = await choose({ '1.1.0': JAN, '1.2.0': FEB, '2.0.0-rc.1': MAR }, options);
  expect(warnings).toEqual(message ? [`RollingBack: cart:${message}`] : []);
});

test('a rollback by ignore-tags leads to the version before, and not to a commit hash of digits', async () => {
  const images = tagged('1.2.0', '1.3.0', '4820193');
  expect((await choose(images, { current: ['1.3.0'], ignoreTags: ['1.3.0'] })).outcome).toBe('1.2.0');
});

test('the better tags are explained from the one list of tags', async () => {
  const images = tagged('0.9.0', '1.0.0', '1.1.0', '1.2.0', '1.3.0-rc.1', '2.0.0', 'latest', '7310562');
  const { requests, ...choice } = await choose(images, { constraint: '1.x', ignoreTags: ['1.2.*', '1.0.*'] });
  expect(choice).toMatchObject({
    outcome: '1.1.0',
    passedOver: [
      '2.0.0 is outside 1.x',
      '1.3.0-rc.1 is a prerelease, which 1.x leaves out',
      '1.2.0 is left out by allow-tags or ignore-tags',
    ],
  });
  expect(requests.filter((request) => !/^GET \/v2\/(?:$|.*\/tags\/list)/.test(request))).toEqual([]);
});

test('where no tag qualifies, the highest few are explained', async () => {
  const images = tagged(...Array.from({ length: 30 }, (_, minor) => `1.${minor}.0`));
  const { outcome, passedOver } = await choose(images, { constraint: '2.x' });
  expect(outcome).toMatch(/^no tag of cart matches/);
  expect(passedOver).toEqual([29, 28, 27, 26, 25].map((minor) => `1.${minor}.0 is outside 2.x`));
});

test('the nearest imagesVerification holds, and none is skipped for want of its key', async () => {
  const by = (secretName: string) => ({
    imagesVerification: { enabled: true, cosignKey: { secretName, key: 'k' } },
  });
  const off = { imagesVerification: { enabled: false } };
  const keyOf = (spec: object, entry: object, image: object) =>
    imagesOf(
      { applicationRefs: [], ...spec },
      {
        namePattern: '*',
        useAnnotations: false,
        images: [{ alias: 'cart', imageName: 'cart', ...image }],
        ...entry,
      },
    ).map(parseFollowedImage)[0]?.cosignKey?.secretName;
  expect([
    keyOf({}, {}, {}),
    keyOf(by('all'), {}, {}),
    keyOf(by('all'), by('entry'), {}),
    keyOf(by('all'), off, {}),
    keyOf(by('all'), off, by('own')),
    keyOf(by('all'), off, { imagesVerification: { enabled: true } }),
  ]).toEqual([undefined, 'all', 'entry', undefined, 'own', 'all']);

  await using registry = await StandInRegistry.start();
  registry.push('cart', '1.0.0');
  const followed = parseFollowedImage({ alias: '', imageName: `${registry.host}/cart`, ...by('all') });
  const repository = new RegistryRepository(followed.image, { guard: UNGUARDED });
  const lookup = { repository, order: undefined, since: Infinity, current: [], signal };
  await expect(chooseVersion(followed, lookup)).rejects.toThrow('its key is not at hand');
});
