import { z } from 'zod';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { anyObject, flag, list, object, text, time } from './fields.ts';
import { ageColumn } from './status.ts';

/** Each namespace has at most one, under this name. */
export const TENANT_REPORT_NAME = 'fairlead';

const objectId = z.object({
  kind: text('The kind of the object.'),
  namespace: text('Its namespace.'),
  name: text('Its name.'),
});

export const TenantReport = defineKind({
  group: 'fairlead.dev',
  version: 'v1',
  kind: 'TenantReport',
  plural: 'tenantreports',
  columns: [ageColumn],
  hasStatus: false,
  spec: object(
    'What Grants share with this namespace. Fairlead writes it for people, and takes no right from it.',
    {
      tenancy: object('The tenancy flags of the instance that reconciles this namespace.', {
        multiTenant: flag('Whether it runs with --multi-tenant.'),
        noCrossNamespaceRefs: flag('Whether a reference to another namespace needs a Grant.'),
        noRemoteBases: flag('Whether builds may load nothing from a URL.'),
        defaultServiceAccount: text('The account that applies an object which names none.').optional(),
      }),
      featureGates: text("That instance's --feature-gates, unless they are the defaults.").optional(),
      objects: list(
        'The Grants to this namespace, and the objects that they share, without credentials.',
        anyObject('The part of an object that this namespace may know.'),
      ),
      missing: list("The shared objects that don't exist.", objectId),
      grantsOmittedFrom: list('The namespaces whose Grants did not all fit.', z.string()).optional(),
      expires: time('When commands stop trusting the report, unless Fairlead has renewed it.'),
    },
  ),
  status: z.object({}),
});
export type TenantReport = ResourceOf<typeof TenantReport>;
export type ReportContent = Omit<TenantReport['spec'], 'expires'>;
