import type { KubeObject, ObjectRef } from '../base/objects.ts';
import type { Kind } from './define-kind.ts';
import { type OpenApiSchema, openApiOf } from './openapi.ts';

export function crdRefOf({ plural, group }: Kind): ObjectRef {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    name: `${plural}.${group}`,
  };
}

export function crdOf(kind: Kind): KubeObject {
  const { apiVersion, kind: crdKind, name } = crdRefOf(kind);
  const { group, plural, shortNames, categories, columns } = kind;
  return {
    apiVersion,
    kind: crdKind,
    metadata: {
      name,
      // A Kustomization that applies these must leave the `$` in their patterns alone.
      annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' },
    },
    spec: {
      group,
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames && { shortNames }),
        ...(categories && { categories }),
      },
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      versions: [
        {
          name: kind.version,
          served: true,
          storage: true,
          subresources: kind.hasStatus ? { status: {} } : {},
          ...(columns && { additionalPrinterColumns: columns }),
          schema: { openAPIV3Schema: rootSchema(kind) },
        },
      ],
    },
  };
}

function rootSchema(kind: Kind): OpenApiSchema {
  const spec = openApiOf(kind.spec);
  return {
    description: spec.description,
    type: 'object',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec,
      ...(kind.hasStatus && { status: openApiOf(kind.status) }),
    },
  };
}
