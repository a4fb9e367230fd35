import { z } from 'zod';
import { list, object, text, textMap } from './fields.ts';
import { operatorKinds } from './flux-operator.ts';

export const referentName = text('The name of the object.');
export const referentNamespace = text(
  'Its namespace. Default: the namespace of the object that refers to it.',
);

/** Flux's CRDs limit the length of some references, but not of all. */
export const boundedName = referentName.min(1).max(253);
export const boundedNamespace = referentNamespace.min(1).max(63);

/** An object in the same namespace. */
export const localRef = (description: string) => object(description, { name: referentName });

export const typedRef = <KindName extends z.ZodType>(description: string, kind: KindName) =>
  object(description, {
    apiVersion: text('The API group and version of the object.').optional(),
    kind: kind.describe('The kind of the object.'),
    name: referentName,
    namespace: referentNamespace.optional(),
  });

/** The kinds that an Alert can report on, a Receiver can wake, and a Grant can share. */
export const reconciledFluxKinds = [
  'Bucket',
  'GitRepository',
  'Kustomization',
  'HelmRelease',
  'HelmChart',
  'HelmRepository',
  'ImageRepository',
  'ImagePolicy',
  'ImageUpdateAutomation',
  'OCIRepository',
  'ArtifactGenerator',
  'ExternalArtifact',
] as const;

export const certSecretRef = localRef(
  'A Secret with a CA to trust (ca.crt), a client certificate (tls.crt, tls.key), or both.',
).optional();

export const proxySecretRef = localRef(
  'A Secret with the address of a proxy, and optionally its username and password.',
).optional();

export const accessFrom = (description: string) =>
  object(description, {
    namespaceSelectors: list(
      'A namespace needs to match one of these.',
      z.object({
        matchLabels: textMap(
          'Labels that the namespace must all have. Empty matches every namespace.',
        ).optional(),
      }),
    ),
  }).optional();

/** One object by name, or with the name `*` all of a kind. */
export const fluxObjectRef = z.object({
  ...typedRef('', z.enum([...reconciledFluxKinds, ...operatorKinds])).shape,
  name: text('The name of the object, or * for all of that kind.').min(1).max(253),
  namespace: referentNamespace.min(1).max(253).optional(),
  matchLabels: textMap('With the name *, the labels that an object must have.').optional(),
});
