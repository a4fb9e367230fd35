import { z } from 'zod';
import { conditions } from './conditions.ts';
import type { PrinterColumn } from './define-kind.ts';
import { int64, list, object, text, textMap, time } from './fields.ts';

export const lastHandledReconcileAt = text(
  'The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted on.',
).optional();

export const observedGeneration = int64('The generation of the spec that was last acted on.').optional();

/** The default tells tools that wait on a new object that no controller has seen it yet. */
export const reconciledStatus = <Shape extends z.ZodRawShape>(shape: Shape) =>
  object('What Fairlead last saw and did.', {
    conditions: conditions.optional(),
    observedGeneration,
    lastHandledReconcileAt,
    ...shape,
  }).meta({ default: { observedGeneration: -1 } });

export const artifact = object('The files of one revision of the source.', {
  revision: text('What was fetched, such as main@sha1:<commit>.'),
  digest: text('The checksum of the archive, as <algorithm>:<hex>.').meta({
    pattern: '^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$',
  }),
  path: text('The path of the archive, relative to the storage folder.'),
  url: text('Where the archive can be downloaded inside the cluster.'),
  size: int64('The size of the archive in bytes.').optional(),
  lastUpdateTime: time('When the archive was stored.'),
  metadata: textMap('Facts from the origin, such as OCI annotations.').optional(),
});
export type Artifact = z.infer<typeof artifact>;

export const observedIgnore = text('The spec.ignore that the artifact was made with.').optional();

const inventoryEntry = z.object({
  id: text('The object, as <namespace>_<name>_<group>_<kind>.'),
  v: text('Its API version, without the group.'),
});
export type InventoryEntry = z.infer<typeof inventoryEntry>;

export const inventory = object('The objects that were applied, and so may be pruned.', {
  entries: list('One entry per object.', inventoryEntry),
});
export type Inventory = z.infer<typeof inventory>;

export const column = (name: string, jsonPath: string): PrinterColumn => ({ name, type: 'string', jsonPath });

export const ageColumn: PrinterColumn = {
  name: 'Age',
  type: 'date',
  jsonPath: '.metadata.creationTimestamp',
};

export const readyColumn = column('Ready', '.status.conditions[?(@.type=="Ready")].status');

export const readyColumns = [readyColumn, column('Status', '.status.conditions[?(@.type=="Ready")].message')];
