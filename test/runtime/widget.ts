import { z } from 'zod';
import { defineKind } from '../../src/api/define-kind.ts';
import { reconciledStatus } from '../../src/api/status.ts';
import { manifest } from '../support/builders.ts';

/** A kind with no behaviour of its own, so that tests of the runtime can give it any. */
export const Widget = defineKind({
  group: 'lab.test',
  version: 'v1',
  kind: 'Widget',
  plural: 'widgets',
  spec: z.object({ interval: z.string(), suspend: z.boolean().optional(), colour: z.string().optional() }),
  status: reconciledStatus({ notes: z.record(z.string(), z.string()).optional() }),
});

export const widget = (name, spec?, meta?) =>
  manifest(Widget.apiVersion, 'Widget', name, { spec: { interval: '1h', ...spec } }, meta);
