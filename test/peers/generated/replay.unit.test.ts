import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { mapLimited } from '../../../src/base/concurrency.ts';
import { Failure } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import type { GitCache } from '../../../src/clients/git/cache.ts';
import { resolveRef } from '../../../src/clients/git/refs.ts';
import type { GitRemote } from '../../../src/clients/git/remote.ts';
import { valuesDigest } from '../../../src/controllers/helm/digests.ts';
import { isRange, parseStrictVersion } from '../../../src/dialects/semver.ts';
import { CHART_LAYER, imageOf, resolveOciRef } from '../../../src/engine/artifacts/oci.ts';
import { openRepository, type RegistryContext } from '../../../src/engine/credentials/registry.ts';
import { chooseTag } from '../../../src/engine/images/select/policy-selector.ts';
import {
  type ChartRepositorySpec,
  openChartRepository,
} from '../../../src/engine/render/helm/charts/repository.ts';
import { composeValues } from '../../../src/engine/render/helm/values/compose.ts';
import { type Chooser, gitTags, type RangeCase, registryTags } from './range-cases.ts';
import { FAILS, fluxAnswers, generated, shortDigest } from './recording.ts';
import { type Remotes, serveTagLists } from './remotes.ts';
import type { ValuesCase } from './values-cases.ts';

const { signal } = new AbortController();

/** A crash is no way to fail. */
function asAnswer(error: unknown): string {
  if (error instanceof Failure) return FAILS;
  throw error;
}

function digestOf(one: ValuesCase): Promise<string> {
  const sharedData = async (kind: keyof ValuesCase['data']) =>
    Object.fromEntries(
      Object.entries(one.data[kind]).map(([key, text]) => [key, Buffer.from(text, 'base64')]),
    );
  return composeValues(one, { sharedData, conceal: () => {} }).then(
    (values) => shortDigest(valuesDigest(values)),
    asAnswer,
  );
}

/** The listed difference `unreadable-inline-values`: a control character anywhere, or U+0085 in a key. */
function fluxDropsInlineValues({ values = {} }: ValuesCase): boolean {
  let hasBadKey = false;
  const json = JSON.stringify(values, (key, value: unknown) => {
    hasBadKey ||= key.includes('\u0085');
    return value;
  });
  return hasBadKey || /[\x7f-\x84\x86-\x9f\ufffe\uffff]/.test(json);
}

async function mismatches<T>(
  cases: readonly T[],
  answers: readonly string[],
  answer: (one: T) => Promise<string>,
) {
  const own = await mapLimited(cases, 8, answer);
  return cases.flatMap((one, index) => {
    const [flux, fairlead] = [answers[index], own[index]];
    return flux === fairlead ? [] : { flux, fairlead, case: JSON.stringify(one) };
  });
}

test("generated values have Flux's digest, or fail as they do in Flux", async () => {
  const cases = generated.values();
  const answers = fluxAnswers('values', cases);
  const asFluxSees = cases.map((one) => (fluxDropsInlineValues(one) ? { ...one, values: undefined } : one));
  expect(await mismatches(asFluxSees, answers, digestOf)).toEqual([]);
  const whole = answers.filter((answer, index) => answer !== FAILS && asFluxSees[index] === cases[index]);
  expect(new Set(whole).size).toBeGreaterThanOrEqual(1000);
});

const unused = () => Promise.reject(new Error('no case has credentials'));
const context: RegistryContext = {
  signal,
  mirrors: new Mirrors(),
  guard: UNGUARDED,
  secret: unused,
  pullSecretsOf: unused,
  cloudLogin: unused,
};

const imageAt = (image: string) => openRepository(imageOf(`oci://${image}`), { insecure: true }, context);

async function chartVersion(spec: ChartRepositorySpec, range: string): Promise<string> {
  const { version, download } = await openChartRepository(spec, context).find('web', range);
  // A registry's tags aren't listed for an exact version, so only this shows whether it exists.
  if (version === range) await download();
  return version;
}

async function artifactTag(
  { range, list }: RangeCase,
  remotes: Remotes,
  mediaType?: string,
): Promise<string> {
  const spec = { ref: { semver: range }, layerSelector: { mediaType } };
  return (await resolveOciRef(await imageAt(remotes.image(list)), spec, signal)).revision.replace(/@.*/, '');
}

const choosers: Record<Chooser, (one: RangeCase, remotes: Remotes) => Promise<string>> = {
  index: ({ range, list }, remotes) => chartVersion(remotes.index(list), range),
  ociChart: ({ range, list }, remotes) => chartVersion(remotes.ociCharts(list), range),
  ociRepository: artifactTag,
  ociRepositoryOfChart: (one, remotes) => artifactTag(one, remotes, CHART_LAYER),
  async imagePolicy({ range, list }, remotes) {
    const tags = await (await imageAt(remotes.image(list))).tags(signal);
    return (await chooseTag({ policy: { semver: { range } } }, { tags })).tag;
  },
  async git({ range, list }) {
    const refs = new Map(gitTags(list).map((tag) => [`refs/tags/${tag}`, 'a'.repeat(40)]));
    const listing: Pick<GitCache, 'listRefs'> = { listRefs: async () => refs };
    const remote: GitRemote = { guard: UNGUARDED, url: 'http://127.0.0.1/unused.git' };
    return (
      (await resolveRef(listing as GitCache, remote, { semver: range }, { signal, timeoutMs: 60_000 }))
        .label ?? ''
    );
  },
};

/** The listed difference `named-chart-version`. */
function exactChartName({ chooser, range, list }: RangeCase): string | undefined {
  const listed =
    chooser === 'index'
      ? list.versions.map(({ version }) => version)
      : chooser === 'ociChart'
        ? registryTags(list)
        : [];
  return listed.includes(range) && !isRange(range) ? range : undefined;
}

/** The listed difference `unlisted-chart-tag`. */
function isUnlistedTag({ chooser, list }: RangeCase, answer: string): boolean {
  const isTag = list.versions.some(({ version }) => version === answer);
  return chooser === 'ociChart' && isTag && !parseStrictVersion(answer);
}

test.each([
  ['*', '1.1.0'],
  ['2.x', 'v2.1.0'],
  ['3.x', FAILS],
])('the range %s takes a tag with a v only if no plain tag is in it', async (range, expected) => {
  const versions = ['1.1.0', 'v1.2.0', 'v2.0.0', 'v2.1.0'].map((version) => ({ version }));
  const list = { name: 'mixed', versions };
  await using remotes = await serveTagLists([list]);
  expect(await chartVersion(remotes.ociCharts(list), range).catch(asAnswer)).toBe(expected);
});

test("generated ranges choose Flux's version, or none where Flux chooses none", async () => {
  const cases = generated.ranges();
  const answers = fluxAnswers('ranges', cases);
  await using remotes = await serveTagLists(cases.map(({ list }) => list));
  const names = cases.map(exactChartName);
  expect(new Set(answers.filter((_, index) => names[index]))).toEqual(new Set([FAILS]));
  const expected = answers.map((answer, index) => names[index] ?? answer);
  const failing = new Set(cases.filter((_, index) => expected[index] === FAILS));
  const choiceOf = async (one: RangeCase) => {
    const answer = await choosers[one.chooser](one, remotes).catch(asAnswer);
    return failing.has(one) && isUnlistedTag(one, answer) ? FAILS : answer;
  };
  expect(await mismatches(cases, expected, choiceOf)).toEqual([]);
  expect(answers.filter((answer) => answer !== FAILS).length).toBeGreaterThanOrEqual(1000);
});
