import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { projectRoot } from '../../lab/tools.ts';
import { expect, fairlead, labTest, readFolder } from '../support/index.ts';
import { commandFaults } from './commands.ts';
import { linkFaults } from './links.ts';
import { yamlFaults, yamlIn } from './manifests.ts';
import { parsePage } from './markdown.ts';

const test = labTest({ controller: false });

const read = async (path: string) => parsePage(path, await readFile(join(projectRoot, path), 'utf8'));
const topics = (await readdir(join(projectRoot, 'docs')))
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);
const pages = await Promise.all(['README.md', 'CONTRIBUTING.md', ...topics].map(read));

test('every manifest in the manual and the examples is valid', async ({ cluster, folder }) => {
  const examples = Object.entries(await readFolder(join(projectRoot, 'examples')));
  const texts = [
    ...pages.flatMap((page) => yamlIn(page).map(({ text, line }) => ({ text, at: `${page.path}:${line}` }))),
    ...examples.map(([path, bytes]) => ({ text: bytes.toString(), at: `examples/${path}` })),
  ];
  expect(texts.length).toBeGreaterThan(examples.length + topics.length);
  const faults = await Promise.all(
    texts.map(async ({ text, at }) =>
      (await yamlFaults(text, { cluster, folder })).map((fault) => `${at}: ${fault}`),
    ),
  );
  expect(faults.flat()).toEqual([]);
});

test('every example builds, and its references and markers resolve', async () => {
  for (const name of await readdir(join(projectRoot, 'examples'))) {
    const { stdout } = await fairlead(['check', join(projectRoot, 'examples', name), '--json'], {
      env: { PATH: process.env.PATH ?? '' },
    });
    expect({ name, ...JSON.parse(stdout) }).toMatchObject({ name, findings: [] });
  }
});

test('every link leads somewhere, and the README lists every page', async () => {
  expect(pages.flatMap((page) => linkFaults(page, pages))).toEqual([]);
  const readme = await readFile(join(projectRoot, 'README.md'), 'utf8');
  const listed = readme.match(/(?<=^\| \[[^\]]+\]\()docs\/[^)]+/gm);
  expect(listed?.toSorted()).toEqual(topics.toSorted());
});

test('every command, flag and script that the manual shows exists', () => {
  expect(pages.flatMap(commandFaults)).toEqual([]);
});

test('each kind of mistake in a manifest is found', async ({ cluster, folder }) => {
  const object = (apiVersion: string, kind: string, spec: string, metadata = '') =>
    `{ apiVersion: ${apiVersion}, kind: ${kind}, metadata: { name: a, ${metadata} }, spec: { ${spec} } }`;
  const source = (kind: string, spec: string, metadata?: string) =>
    object('source.toolkit.fluxcd.io/v1', kind, spec, metadata);
  const git = (spec: string, metadata?: string) =>
    source('GitRepository', `url: "https://a.test/a", ${spec}`, metadata);
  const mistakes: [yaml: string, fault: string][] = [
    ['a: [b', 'invalid YAML'],
    [git(''), 'spec.interval'],
    [git('interval: 1m, reff: {}'), 'spec.reff'],
    [git('interval: 1m, provider: aws'), 'CodeCommit'],
    [
      source(
        'HelmChart',
        'chart: a, interval: 1m, sourceRef: { kind: HelmRepository, name: a }, verify: { provider: notation }',
      ),
      'not supported',
    ],
    [git('interval: 1m', 'annotations: { fairlead.dev/adop: "true" }'), 'fairlead.dev/adop is unknown'],
    [object('source.toolkit.fluxcd.io/v1beta2', 'GitRepository', ''), 'has no kind'],
    [object('apps/v1', 'Deployment', 'replica: 1'), 'spec.replica'],
    [
      object('fairlead.dev/v1', 'Grant', 'to: { namespaces: [b] }, resources: [{ kind: Secret, name: "*" }]'),
      'exact',
    ],
    [
      object(
        'argoproj.io/v1alpha1',
        'Application',
        '',
        'annotations: { argocd-image-updater.argoproj.io/images: a }',
      ),
      'image-list',
    ],
    ['{ resources: [a.yaml], namespce: a }', 'no such field'],
    ['registries: [{ nam: a }]', 'registries[0]'],
    ['tag: v1 # {"$imagepolicy": "shop"}', 'namespace:policy'],
    ['verify: { mode: Head, secretRf: { name: a } }', 'secretRf'],
    ['spec: { prune: sometimes }', 'prune'],
    ['messageTemplate: "{{ end }}"', 'end'],
    ['metadata: { annotations: { fairlead.dev/pull-request: svn } }', 'pull-request'],
    ['colour: blue', 'no rule recognises'],
  ];
  for (const [yaml, fault] of mistakes) {
    expect.soft((await yamlFaults(yaml, { cluster, folder })).join('\n'), yaml).toContain(fault);
  }
});

test('each kind of mistake in a page is found', () => {
  const page = parsePage(
    'docs/draft.md',
    [
      '[a](gone.md), [b](cli.md#gone), [c](cli.md#shared-flags), `lab/gone.ts`',
      '`fairlead sync`, `--no-such-flag`, `npm run gone`, `npm start -- --twice`, `kubectl get --their-own`',
      '```sh',
      'true && fairlead install --image a \\',
      '  --port 1 -- --replicas=2',
      "kubectl apply -f - <<'EOF'\nkind: a\nEOF",
      '```',
    ].join('\n'),
  );
  expect([...linkFaults(page, pages), ...commandFaults(page)]).toEqual([
    'docs/draft.md:1: gone.md leads nowhere',
    'docs/draft.md:1: cli.md#gone leads nowhere',
    'docs/draft.md:1: lab/gone.ts leads nowhere',
    'docs/draft.md:2: there is no command sync',
    'docs/draft.md:2: no command takes --no-such-flag',
    'docs/draft.md:2: there is no script gone',
    'docs/draft.md:2: no script takes --twice',
    "docs/draft.md:3: install doesn't take --port",
    "docs/draft.md:3: run doesn't take --replicas",
  ]);
  expect(yamlIn(page)).toEqual([{ text: 'kind: a\n', line: 3 }]);
});
