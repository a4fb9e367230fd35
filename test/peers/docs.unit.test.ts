import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../lab/tools.ts';
import { type Difference, loadSections } from './harness/differences.ts';
import { recordingOf } from './harness/recordings.ts';
import { loadScenarios } from './harness/scenario.ts';

const page = join(projectRoot, 'docs', 'compatibility.md');
const GENERATED = /(?<=<!-- npm run peers:docs writes from here -->\n).*(?=<!-- to here -->)/s;

/** With the columns aligned, as the formatter wants them. */
function table(differences: Difference[]): string {
  const rows = [
    ['When', 'Flux', 'Fairlead', 'What you gain'],
    ...differences.map(({ when, flux, fairlead, gain, unverified }) =>
      [when, unverified ? `${flux} †` : flux, fairlead, gain].map((cell) => cell.replaceAll('|', '\\|')),
    ),
  ];
  const widths = [0, 1, 2, 3].map((column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return lines
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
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
