import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../lab/tools.ts';
import { kinds } from '../../src/api/kinds.ts';
import { loadSections } from './harness/differences.ts';
import { fieldsOf, fieldsSetIn } from './harness/fields.ts';
import { recordingOf } from './harness/recordings.ts';
import { loadScenarios, peersFolder } from './harness/scenario.ts';

const scenarios = loadScenarios();
const differences = loadSections().flatMap((section) => Object.entries(section.differences));
const repeated = (names: string[]) => names.filter((name, index) => names.indexOf(name) !== index);

/** Fields that docs/compatibility.md lists as unsupported, or that need a cloud or Sigstore. Each stands for all below it. */
const notRun = [
  'Bucket',
  'OCIRepository.verify.matchOIDCIdentity',
  'OCIRepository.verify.trustedRootSecretRef',
  'HelmChart.verify.matchOIDCIdentity',
  'HelmRelease.kubeConfig.configMapRef',
  'Provider.serviceAccountName',
];

test('each field of each Flux kind is set in some scenario', () => {
  const set = new Set(scenarios.flatMap(fieldsSetIn));
  const unset = kinds
    .filter(({ group }) => group.endsWith('.fluxcd.io'))
    .flatMap(fieldsOf)
    .filter((field) => !set.has(field));
  const excuses = (excused: string, field: string) => `${field}.`.startsWith(`${excused}.`);
  expect(unset.filter((field) => !notRun.some((excused) => excuses(excused, field)))).toEqual([]);
  expect(notRun.filter((excused) => !unset.some((field) => excuses(excused, field)))).toEqual([]);
});

test('each scenario has its own namespace, and each recording has its scenario', () => {
  expect(repeated(scenarios.map(({ namespace }) => namespace))).toEqual([]);
  const recorded = readdirSync(join(peersFolder, 'recordings'))
    .map((entry) => basename(entry, '.json'))
    .flatMap((file) => Object.keys(recordingOf(file).scenarios).map((name) => `${file}: ${name}`));
  expect(recorded.sort()).toEqual(scenarios.map(({ file, name }) => `${file}: ${name}`).sort());
});

test('a scenario names only listed differences, and each listed one is shown or says why not', () => {
  const listed = differences.map(([name]) => name);
  const named = new Set(
    scenarios.flatMap(({ steps }) => steps.flatMap(({ differs }) => Object.keys(differs ?? {}))),
  );
  expect(repeated(listed)).toEqual([]);
  expect([...named].filter((name) => !listed.includes(name))).toEqual([]);

  const wronglyMarked = differences.filter(([name, { everywhere, test, unverified }]) => {
    const isShown =
      named.has(name) || everywhere.length > 0 || (test !== undefined && existsSync(join(projectRoot, test)));
    return isShown === (unverified !== undefined);
  });
  expect(wronglyMarked.map(([name]) => name)).toEqual([]);
});
