/** Spec fields that Kustomization and HelmRelease share. */
import { z } from 'zod';
import { list, object, rules, text, texts } from './fields.ts';
import { localRef, referentName, referentNamespace } from './reference-fields.ts';

const target = object('The objects that this applies to. They must match every field that is set.', {
  group: text('A regular expression for the API group.').optional(),
  version: text('A regular expression for the API version.').optional(),
  kind: text('A regular expression for the kind.').optional(),
  name: text('A regular expression for the name.').optional(),
  namespace: text('A regular expression for the namespace.').optional(),
  labelSelector: text('A selector on labels, as kubectl takes it.').optional(),
  annotationSelector: text('A selector on annotations, in the syntax of a label selector.').optional(),
});
export type TargetSelector = z.infer<typeof target>;

const patch = z.object({
  patch: text('A strategic merge patch or a JSON patch, as YAML or JSON.'),
  target: target.optional(),
});
export type Patch = z.infer<typeof patch>;
export const patches = list('Patches to apply to the objects, in order.', patch).optional();

const imageOverride = z.object({
  name: text('The image to replace, without a tag.'),
  newName: text('The name to use instead.').optional(),
  newTag: text('The tag to use instead.').optional(),
  digest: text('The digest to pin the image to.').optional(),
});
export type ImageOverrideSpec = z.infer<typeof imageOverride>;
export const images = list('Container images to rename, retag or pin.', imageOverride).optional();

const ignoreRule = z.object({
  paths: texts('JSON pointers to the fields, such as /spec/replicas.'),
  target: target.optional(),
});
export type IgnoreRule = z.infer<typeof ignoreRule>;
export const ignoreRules = list(
  'Fields that others may change without it counting as drift.',
  ignoreRule,
).optional();

const dependency = z.object({
  name: referentName,
  namespace: referentNamespace.optional(),
  readyExpr: text('A CEL expression over dep and self that replaces the usual test of readiness.').optional(),
});
export type Dependency = z.infer<typeof dependency>;
export const dependsOn = list('Objects of this same kind that must be ready first.', dependency).optional();

const healthCheckExpr = z.object({
  apiVersion: text('The API group and version of the objects to judge.'),
  kind: text('Their kind. Default: every kind in the group.').optional(),
  inProgress: text(
    'A CEL expression that is true while the object is still changing. Tried first.',
  ).optional(),
  failed: text('A CEL expression that is true when the object has failed. Tried second.').optional(),
  current: text('A CEL expression that is true when the object is healthy. Tried last.'),
});
export type HealthCheckExpr = z.infer<typeof healthCheckExpr>;
export const healthCheckExprs = list(
  'How to judge the health of custom resources.',
  healthCheckExpr,
).optional();

export const kubeConfig = object('Another cluster to apply to.', {
  secretRef: object('A Secret that holds a kubeconfig.', {
    name: referentName,
    key: text('The key of the kubeconfig. Default: value, then value.yaml.').optional(),
  }).optional(),
  configMapRef: localRef(
    'A ConfigMap that says how to reach the cluster with a workload identity.',
  ).optional(),
})
  .meta(
    rules({
      'set spec.kubeConfig.secretRef or spec.kubeConfig.configMapRef':
        'has(self.configMapRef) || has(self.secretRef)',
      'set only one of spec.kubeConfig.secretRef and spec.kubeConfig.configMapRef':
        '!has(self.configMapRef) || !has(self.secretRef)',
    }),
  )
  .optional();
export type KubeConfigRef = NonNullable<z.infer<typeof kubeConfig>>;
