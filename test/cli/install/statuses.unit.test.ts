import { expect, test } from 'vitest';
import { CONDITIONS } from '../../../src/api/annotations.ts';
import { annotationReset, type Leftovers, statusReset } from '../../../src/cli/install/statuses.ts';
import { gitRepository } from '../../support/builders.ts';

const [OURS, FLUX] = ['http://fairlead.fairlead-system.svc', 'http://source-controller.flux-system.svc'];
const PATH = '/gitrepository/shop/fleet/1.tar.gz';
const ready = { type: 'Ready', status: 'True' };
const [stored, fix] = [{ type: 'ArtifactInStorage' }, { type: 'FixSuggested' }];

function reset(origin: string, spec: object, leftovers: Partial<Leftovers> = {}, kind = 'GitRepository') {
  const status = { artifact: { url: origin + PATH }, conditions: [ready, stored, fix] };
  const source = { ...gitRepository('fleet', 'https://git.test', { ...spec }), kind, status };
  return statusReset(source, { origin: OURS, reconciled: () => true, fluxOrigin: FLUX, ...leftovers })
    ?.status;
}

test('a source loses the artifact that went with the instance, and is no longer Ready', () => {
  expect(reset(OURS, {})).toEqual({
    artifact: null,
    url: null,
    conditions: [expect.objectContaining({ type: 'Ready', status: 'Unknown' })],
  });
});

test("a suspended source keeps its revision, at Flux's address if Flux is installed", () => {
  const conditions = [ready, stored];
  expect(reset(OURS, { suspend: true })).toEqual({ artifact: { url: FLUX + PATH }, url: null, conditions });
  expect(reset(OURS, { suspend: true }, { fluxOrigin: undefined })).toEqual({ conditions });
});

test("another controller's artifact stays, and so do another instance's conditions", () => {
  expect(reset(FLUX, {})).toEqual({ conditions: [ready, stored] });
  expect(reset(`${OURS}2`, {}, { reconciled: () => false })).toBeUndefined();
});

test("an ExternalArtifact keeps no field, since Flux's apply would conflict with it", () => {
  expect(reset(OURS, {}, {}, 'ExternalArtifact')).toEqual({ artifact: null, conditions: null });
});

test("an Alert loses the instance's conditions, and keeps another's", () => {
  const alert = (annotations: Record<string, string>) => ({
    apiVersion: 'v1',
    kind: 'Alert',
    metadata: { name: 'chat', annotations },
  });
  const failing = alert({ [CONDITIONS]: '[]' });
  expect(annotationReset(failing, { reconciled: () => true })).toEqual({
    metadata: { annotations: { [CONDITIONS]: null } },
  });
  expect(annotationReset(failing, { reconciled: () => false })).toBeUndefined();
  expect(annotationReset(alert({}), { reconciled: () => true })).toBeUndefined();
});
