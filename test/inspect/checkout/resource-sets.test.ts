import { test } from 'vitest';
import { type Files, kustomization, manifest, OWN_SOURCE, ROUTINE } from '../fleet.ts';
import { expectFindings } from './findings.ts';

const SET = 'clusters/prod/teams.yaml';
const operator = (kind: string, key: string, spec: string) =>
  manifest('fluxcd.controlplane.io/v1', kind, key, `spec:\n${spec}`);
const provider = (spec: string) => operator('ResourceSetInputProvider', 'flux-system/teams', `  ${spec}`);
const TEAM_A = provider('{type: Static, defaultValues: {team: a}}');

/** The lines of `more` start at line 15. */
const teams = (inputs: string, ...more: string[]) =>
  operator(
    'ResourceSet',
    'flux-system/teams',
    `  ${inputs}
  resources:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: 'team-<< inputs.team >>', namespace: flux-system}
      spec:
        path: ./teams/<< inputs.team >>
        ${[OWN_SOURCE, ...ROUTINE, ...more].join('\n        ')}`,
  );
const layer = (name: string, ...more: string[]) =>
  kustomization(`flux-system/${name}`, `path: ./${name}`, OWN_SOURCE, ...ROUTINE, ...more);
const pod = manifest('v1', 'Pod', 'a/web', '');
const faulty = { 'teams/a/kustomization.yaml': 'resources: [gone.yaml]\n' };
const FAULT = 'teams/a/kustomization.yaml:1 error: teams/a/gone.yaml is not in the source';
const later = { 'clusters/prod/inputs.yaml': layer('inputs'), 'inputs/a.yaml': TEAM_A };

test.each<[string, Files]>([
  ['its own inputs', { [SET]: teams('inputs: [{team: a}]') }],
  ['a provider that a later build declares', { [SET]: teams('inputsFrom: [{name: teams}]'), ...later }],
  ['a selector', { [SET]: teams('inputsFrom: [{selector: {}}]'), ...later }],
])('what a ResourceSet makes from %s is built', (_, files) =>
  expectFindings({ ...files, ...faulty }, [FAULT]),
);

test.each<[string, Files, string[]]>([
  [
    'others may depend on what it makes, and on nothing else',
    {
      [SET]: teams('inputs: [{team: a}]'),
      'clusters/prod/after.yaml': layer('after', 'dependsOn: [{name: team-a}, {name: team-b}]'),
      'after/pod.yaml': pod,
    },
    ['clusters/prod/after.yaml:9 error: there is no Kustomization/flux-system/team-b'],
  ],
  [
    'a fault is shown at its line in the template',
    { [SET]: teams('inputs: [{team: a}]', 'wiat: true') },
    [`${SET}:15 error: a Kustomization has no field spec.wiat`],
  ],
  [
    'a template that fails is an error',
    { [SET]: teams('inputs: [{tean: a}]') },
    [`${SET}:7 error: its template fails: line 4: map has no entry for key "team"`],
  ],
  [
    'a dynamic provider gives placeholders, so the template is still checked',
    {
      [SET]: teams('inputsFrom: [{name: teams}]', 'targetNamespace: pr-<< inputs.id >>', 'wiat: true'),
      'clusters/prod/a.yaml': provider('{type: GitHubPullRequest, defaultValues: {team: a}}'),
    },
    [
      `${SET}:5 note: only the cluster has the inputs from ResourceSetInputProvider/flux-system/teams`,
      `${SET}:16 error: a Kustomization has no field spec.wiat`,
    ],
  ],
  [
    'a template that fails on placeholders is only a note',
    {
      [SET]: teams('inputsFrom: [{name: teams}]'),
      'clusters/prod/a.yaml': provider('type: ExternalService'),
    },
    [`${SET}:7 note: what it makes was not checked, because its template fails`],
  ],
  [
    'with a provider that is declared elsewhere, it may make what others refer to',
    {
      [SET]: teams('inputsFrom: [{name: teams}]'),
      'clusters/prod/after.yaml': layer('after', 'dependsOn: [{name: team-a}]'),
      'after/pod.yaml': pod,
    },
    ['clusters/prod/after.yaml:9 note', `${SET}:5 note: what it makes was not checked, because this entry`],
  ],
])('%s', (_, files, expected) => expectFindings({ 'teams/a/pod.yaml': pod, ...files }, expected));

test('a ConfigMap that the operator copies supplies variables', () => {
  const copy = `    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: copy, namespace: flux-system, annotations: {fluxcd.controlplane.io/copyFrom: infra/info}}\n`;
  return expectFindings(
    {
      [SET]:
        teams('inputs: [{team: a}]', 'postBuild: {substituteFrom: [{kind: ConfigMap, name: copy}]}') + copy,
      'clusters/prod/info.yaml': manifest('v1', 'ConfigMap', 'infra/info', 'data: {ZONE: a}'),
      'teams/a/pod.yaml': manifest('v1', 'Pod', 'a/web', `spec: {nodeName: "\${ZONE}-\${RACK}"}`),
    },
    ['teams/a/pod.yaml:4 error: Pod/a/web: variable RACK is not set'],
  );
});
