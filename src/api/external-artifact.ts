import { z } from 'zod';
import { conditions } from './conditions.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { object } from './fields.ts';
import { typedRef } from './reference-fields.ts';
import { ageColumn, artifact, column, readyColumns } from './status.ts';

export const ExternalArtifact = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'ExternalArtifact',
  plural: 'externalartifacts',
  shortNames: ['ea'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [ageColumn, ...readyColumns, column('Source', '.spec.sourceRef.name')],
  spec: object('An artifact that an ArtifactGenerator or another controller makes.', {
    sourceRef: typedRef('The object that it is made for.', z.string()).optional(),
  }),
  status: object('What its controller last wrote.', {
    conditions: conditions.optional(),
    artifact: artifact.optional(),
  }),
});
export type ExternalArtifact = ResourceOf<typeof ExternalArtifact>;
