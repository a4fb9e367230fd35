import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { withTempDir } from '../../src/base/temp-dir.ts';
import { runProgram } from '../../src/clients/exec/run.ts';

const CHART = 'apiVersion: v2\nname: oracle\nversion: 1.0.0\n';

async function helm(args: string[], files: Array<[string, string]>): Promise<string> {
  return withTempDir('oracle', async (cwd) => {
    for (const [path, text] of files) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), text);
    }
    const { stdout, stderr } = await runProgram('helm', args, {
      cwd,
      signal: new AbortController().signal,
      timeoutMs: 240_000,
      okCodes: args[0] === 'lint' ? [0, 1] : [0],
    });
    return `${stdout}${stderr}`;
  });
}

/** What Go makes of each template, from one run of `helm template`. It throws if any of them fails. */
export async function renderInHelm(templates: readonly string[]): Promise<string[]> {
  // A define takes a body verbatim, and a file of its own each would make helm far slower.
  const definitions = templates.map((template, index) => `{{ define "case${index}" }}${template}{{ end }}`);
  const results = `{{ range $index := until ${templates.length} }}
result{{ $index }}: "{{ include (print "case" $index) dict | b64enc }}"{{ end }}`;
  const output = await helm(
    ['template', '.'],
    [
      ['Chart.yaml', CHART],
      ['templates/_cases.tpl', definitions.join('\n')],
      ['templates/results.yaml', results],
    ],
  );
  return [...output.matchAll(/^result\d+: "(.*)"$/gm)].map(([, text = '']) =>
    Buffer.from(text, 'base64').toString(),
  );
}

/** The templates that Go renders without an error. `helm lint` judges many charts in one run. */
export async function acceptedByHelm(templates: readonly string[]): Promise<string[]> {
  const charts = templates.map((_, index) => `chart${index}`);
  const files = templates.flatMap(
    (template, index): Array<[string, string]> => [
      [`chart${index}/Chart.yaml`, CHART],
      [`chart${index}/templates/_case.tpl`, template],
      [`chart${index}/templates/result.yaml`, '{{ $_ := include "oracle/templates/_case.tpl" dict }}'],
    ],
  );
  const reports = (await helm(['lint', ...charts], files)).split('==> Linting').slice(1);
  if (reports.length !== templates.length)
    throw new Error(`helm judged ${reports.length} of ${templates.length} charts`);
  return templates.filter((_, index) => !reports[index]?.includes('[ERROR]'));
}
