import { expect, test } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import type { ImageWrite } from '../../../src/api/application-report.ts';
import { parseApplication } from '../../../src/engine/argocd/application.ts';
import { parseFollowedImage } from '../../../src/engine/argocd/followed-image.ts';
import { revertAdvice } from '../../../src/engine/argocd/revert-advice.ts';
import { type Owner, undoerOf } from '../../../src/engine/argocd/undoer.ts';
import { undoneWrites, withInputs } from '../../../src/engine/argocd/write-limit.ts';
import { manifestTargetFor } from '../../../src/engine/images/fields/manifest-targets.ts';

const NOW = Date.parse('2031-03-01T12:00:00Z');
const LONG_AGO = '2031-03-01T09:00:00Z';
const stopped = { attempts: 3, undoneBy: 'a parent', inputs: 'same' };

test.each<[string, Partial<ImageWrite>, number]>([
  ['a write that was just undone counts', { attempts: 2 }, 2],
  ['one that held for hours does not', { attempts: 3, time: LONG_AGO }, 0],
  ['nor does one of an older version', { attempts: 3, version: '1' }, 0],
  ['time does not end a stop', { ...stopped, time: LONG_AGO }, 3],
  ['after a stop, a newer version gets one write', { ...stopped, version: '1' }, 2],
  ['other inputs start the count again', { ...stopped, inputs: 'other' }, 0],
])('%s', (_, fields, expected) => {
  const write = { version: '2', location: 'spec', time: '2031-03-01T11:59:00Z', ...fields };
  expect(undoneWrites(withInputs(write, 'same'), '2', NOW)).toBe(expected);
});

const tracked = (id: string) => ({ annotations: { 'argocd.argoproj.io/tracking-id': id } });
const flux = (group: string) => ({
  labels: {
    [`${group}.toolkit.fluxcd.io/name`]: 'apps',
    [`${group}.toolkit.fluxcd.io/namespace`]: 'flux-system',
    'app.kubernetes.io/instance': 'release',
  },
});
const setBy = (manager: string, source: object = { 'f:helm': { 'f:parameters': {} } }) => ({
  managedFields: [{ manager, fieldsV1: { 'f:spec': { 'f:source': source } } }],
});

test.each([
  [tracked('root:argoproj.io/Application:team-a/shop'), 'the parent Application argocd/root'],
  [tracked('ops_root:argoproj.io/Application:team-a/shop'), 'the parent Application ops/root'],
  [tracked('root:argoproj.io/Application:team-a/copied'), 'another writer'],
  [tracked('../secrets/x:argoproj.io/Application:team-a/shop'), 'another writer'],
  [{ labels: { 'app.kubernetes.io/instance': 'root' } }, 'the parent Application argocd/root'],
  [{ labels: { 'app.kubernetes.io/instance': 'release' }, ...setBy('helm') }, 'the field manager helm'],
  [{ ownerReferences: [{ kind: 'ApplicationSet', name: 'shops' }] }, 'the ApplicationSet team-a/shops'],
  [{ ...flux('kustomize'), ...setBy('kustomize-controller') }, 'the Kustomization flux-system/apps'],
  [{ ...flux('helm'), ...setBy('helm-controller') }, 'the HelmRelease flux-system/apps'],
  [{ ...flux('kustomize'), ...setBy('kubectl-edit') }, 'the field manager kubectl-edit'],
  [setBy('terraform', { 'f:path': {} }), 'another writer, likely the field manager terraform,'],
])('%j was undone by %s', (metadata, expected) => {
  const app = application('shop', { namespace: 'team-a' });
  const live = { ...app, metadata: { ...app.metadata, ...metadata } };
  const names = { ownManager: 'argocd-image-updater', argoNamespace: 'argocd' };
  expect(undoerOf(live, ['spec', 'source', 'helm', 'parameters'], names).description).toBe(expected);
});

const pin = { name: 'image.tag', value: '1' };
const color = { name: 'color', value: 'red' };
const helm = (...parameters: object[]) => ({ helm: { parameters } });
const chart = { chart: 'cart', helm: { parameters: [pin], valueFiles: ['$own/prod.yaml'] } };

// Each of these is followed beside the real Argo CD, in test/peers/live/argocd-reverts.test.ts.
test.each<[Owner['kind'] | undefined, object | object[], RegExp]>([
  [
    'Application',
    helm(pin),
    /^In this .* remove helm.parameters. Or: .*"name":"shop","jsonPointers":\["\/spec\/source\/helm\/parameters"\].*RespectIgnoreDifferences=true/,
  ],
  [
    'Application',
    helm(pin, color),
    /^In this .* move the Helm parameters \["image.tag","color"\] to helm.valuesObject, and remove/,
  ],
  ['Application', { helm: { parameters: [color], values: 'a: 1' } }, /to helm.values, and/],
  [
    'Application',
    { kustomize: { images: ['redis:7', 'cart:1'] } },
    /^If no other Application builds .* manifest. Or: Write to Git: .* change \["redis"\] there$/,
  ],
  [
    'Application',
    [{ kustomize: { images: ['redis:7'] } }],
    /^If no other .* Then write to Git: .* Or: Write to Git: .* there$/,
  ],
  ['Application', {}, /^In the parent, add/],
  [
    'Application',
    [helm(pin)],
    /^Write to Git: add the annotations \{"[^"]*write-back-method":"git"\} to this Application's manifest$/,
  ],
  [
    'Application',
    [helm(color)],
    /^Write to Git: .* move the Helm parameters \["color"\] to helm.valuesObject$/,
  ],
  [
    'Application',
    [chart, { ref: 'own' }],
    /"helmvalues:\/prod.yaml".* move the Helm parameters \["image.tag"\] to that file$/,
  ],
  ['Application', [{ chart: 'cart' }], /^Write to Git: give the chart a value file/],
  [
    'ApplicationSet',
    {},
    /parameters \| select\(. == \[\]\)",".spec.source.helm \| select\(. == \{\}\)"\]\} to spec.ignoreApplicationDifferences$/,
  ],
  ['ApplicationSet', { kustomize: {} }, /images\[\]\? \| select\(startswith\(\\"cart:\\"\)/],
  ['ApplicationSet', helm(color), /, and in its template move the Helm parameters \["color"\]/],
  ['ApplicationSet', [{}], /^Write to Git/],
  ['Kustomization', helm(pin), /^In this Application's manifest, move/],
  [undefined, helm(pin), /^Write to Git/],
])('the advice for an owner of kind %s that declares %j', (kind, declared, expected) => {
  const app = parseApplication(
    application('shop', Array.isArray(declared) ? { sources: declared } : { source: declared }),
  );
  const [source] = app.sources;
  const layout = source.kustomize ? 'Kustomize' : 'Helm';
  const fields = [manifestTargetFor(layout, parseFollowedImage({ alias: '', imageName: 'cart' }), [])];
  const owner = kind && { kind, name: 'owner' };
  expect(revertAdvice({ app, owner, source, layout, fields, overrideFile: 'own.yaml' })).toMatch(expected);
});
