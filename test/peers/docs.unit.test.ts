import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../lab/tools.ts';
import { type Difference, loadSections } from './harness/differences.ts';
import { recordingOf } from './harness/recordings.ts';
import { loadScenarios } from './harness/scenario.ts';

const page = join(projectRoot, 'docs', 'compatibility.md');
const GENERATED = /(?<=<!-- npm run peers:docs writes from here -->\n).*(?=<!-- to here -->)/s;

const row = (...cells: string[]) =>
  `| ${cells.map((cell) => cell.trim().replaceAll('\n', ' ').replaceAll('|', '\\|')).join(' | ')} |`;

function table(differences: Difference[]): string {
  const rows = differences.map(({ when, flux, fairlead, gain, unverified }) =>
    row(when, unverified ? `${flux} †` : flux, fairlead, gain),
  );
  return [row('When', 'Flux', 'Fairlead', 'What you gain'), row('---', '---', '---', '---'), ...rows].join(
    '\n',
  );
}

test('the tables of differences in the docs are made from the list that the scenarios are held to', async () => {
  const text = readFileSync(page, 'utf8');
  const sections = loadSections().map(
    ({ title, differences }) => `\n### ${title}\n\n${table(Object.values(differences))}\n`,
  );
  expect(text).toMatch(GENERATED);
  await expect(text.replace(GENERATED, () => `${sections.join('')}\n`)).toMatchFileSnapshot(page);
});

test('the docs give the number of scenarios, and the versions that were recorded', () => {
  const text = readFileSync(page, 'utf8').replaceAll(/\s+/g, ' ');
  const scenarios = loadScenarios();
  const versions = scenarios.flatMap(({ file }) =>
    Object.entries(recordingOf(file).versions).map(([program, version]) => `${program} ${version}`),
  );
  const statements = [`${scenarios.length} scenarios`, ...new Set(versions)];
  expect(statements.filter((statement) => !text.includes(statement))).toEqual([]);
});
