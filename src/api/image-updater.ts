import { z } from 'zod';
import { conditions } from './conditions.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import {
  atomicList,
  flag,
  int64,
  integer,
  keyedBy,
  list,
  matching,
  object,
  rules,
  text,
  texts,
  time,
} from './fields.ts';
import { labelSelector } from './selectors.ts';
import { readyColumn } from './status.ts';

const commonUpdateSettings = object('How to choose a tag. Each field overrides that of an outer level.', {
  updateStrategy: text('semver (the default), newest-build, alphabetical or digest.').optional(),
  allowTags: text('The tags to consider: any, or regexp:<expression>.').optional(),
  ignoreTags: texts('Globs for tags to leave out.').meta(atomicList).optional(),
  platforms: texts('The platforms to consider, such as linux/arm64.').meta(atomicList).optional(),
  forceUpdate: flag("Also updates an image that the Application's status doesn't list."),
  pullSecret: text(
    'Where the credentials for the registry are, such as pullsecret:<namespace>/<name>.',
  ).optional(),
}).optional();
export type UpdateSettings = NonNullable<z.infer<typeof commonUpdateSettings>>;

const imagesVerification = object('Requires a trusted signature on a new image.', {
  enabled: flag('False turns off a requirement from an outer level.').default(true),
  cosignKey: object('The public key to trust.', {
    secretName: text('The Secret that holds it.'),
    key: text('Its key in that Secret.'),
  }).optional(),
})
  .meta(rules({ 'set cosignKey unless enabled is false': 'self.enabled == false || has(self.cosignKey)' }))
  .optional();

const pullRequest = object('Opens a pull request instead of pushing to the branch.', {
  github: object('Opens it on GitHub.', {}).optional(),
  gitlab: object('Opens it on GitLab.', {}).optional(),
  labels: list('Labels for the pull request.', z.string().min(1).max(255))
    .max(100)
    .meta(atomicList)
    .optional(),
}).meta(
  rules({
    'set exactly one of github and gitlab': '(has(self.github) ? 1 : 0) + (has(self.gitlab) ? 1 : 0) == 1',
  }),
);

const writeBackConfig = object('Where to write a new image.', {
  method: matching(
    '^(argocd|git|git:[a-zA-Z0-9][a-zA-Z0-9-._/:]*)$',
    'To the Application (argocd, the default), or to its repository (git, git:secret:<name>).',
    'argocd, git or git:<credentials>',
  ).optional(),
  gitConfig: object('How to write to Git.', {
    repository: text("The repository. Default: the Application's.").optional(),
    branch: text('The branch, or <base>:<branch to push>.').optional(),
    writeBackTarget: text('The file to edit: kustomization[:<folder>] or helmvalues[:<file>].').optional(),
    pullRequest: pullRequest.optional(),
  }).optional(),
}).optional();
export type WriteBackConfig = NonNullable<z.infer<typeof writeBackConfig>>;

const variable = (description: string) => text(description).min(1).max(253).optional();

const manifestTargets = object('Where the Application names the image.', {
  helm: object('In Helm values.', {
    name: text('The dotted path of the name of the image.').optional(),
    tag: text('The dotted path of its tag.').optional(),
    spec: text('The dotted path of one value that holds both.').optional(),
  }).optional(),
  kustomize: object('In the images of a kustomization.', { name: text('The image to replace.') }).optional(),
  plugin: object('In the environment of a plugin.', {
    name: variable('The variable for the name of the image.'),
    tag: variable('The variable for its tag.'),
    spec: variable('One variable that holds both.'),
  })
    .meta(rules({ 'set spec or name': 'has(self.spec) || has(self.name)' }))
    .optional(),
}).meta(
  rules({
    'set exactly one of helm, kustomize and plugin':
      '(has(self.helm) ? 1 : 0) + (has(self.kustomize) ? 1 : 0) + (has(self.plugin) ? 1 : 0) == 1',
  }),
);

const image = z.object({
  alias: matching('^[a-zA-Z0-9][a-zA-Z0-9-._]*$', 'A name for this entry.'),
  imageName: text('The image, optionally with a constraint after a colon.'),
  manifestTargets: manifestTargets.optional(),
  commonUpdateSettings,
  imagesVerification,
});
export type UpdaterImage = z.infer<typeof image>;

const applicationRef = z
  .object({
    namePattern: text('A glob for the names of the Applications.'),
    labelSelectors: labelSelector('The labels that they must have.').optional(),
    useAnnotations: flag(
      "Takes images and settings from each Application's annotations instead of from here.",
    ).default(false),
    images: list('The images to update.', image).meta(keyedBy('alias')).optional(),
    commonUpdateSettings,
    imagesVerification,
    writeBackConfig,
  })
  .meta(
    rules({
      'list at least one image unless useAnnotations is true':
        '!(has(self.useAnnotations) && self.useAnnotations == true) ? (has(self.images) && size(self.images) > 0) : true',
    }),
  );
export type ApplicationRef = z.infer<typeof applicationRef>;

const counter = (description: string) => integer(description).min(0).meta({ format: 'int32' });

const recentUpdate = z.object({
  alias: text('The alias of the image.'),
  image: text('The image.'),
  newVersion: text('Its new tag or digest.'),
  applicationsUpdated: counter('How many Applications got it.'),
  updatedAt: time('When they got it.'),
  message: text('What was done, for people.').optional(),
});

export const ImageUpdater = defineKind({
  group: 'argocd-image-updater.argoproj.io',
  version: 'v1alpha1',
  kind: 'ImageUpdater',
  plural: 'imageupdaters',
  columns: [
    { name: 'Apps', type: 'integer', jsonPath: '.status.applicationsMatched' },
    { name: 'Images', type: 'integer', jsonPath: '.status.imagesManaged' },
    { name: 'Last Checked', type: 'date', jsonPath: '.status.lastCheckedAt' },
    readyColumn,
  ],
  spec: object('Keeps the images of Argo CD Applications up to date.', {
    // The CRDs of Image Updater 1.0 and 1.1 have this field, and some of them require it.
    namespace: text("The namespace of the Applications. Default: the ImageUpdater's.").optional(),
    applicationRefs: list('The Applications. Only the most specific entry applies to each.', applicationRef)
      .min(1)
      .meta(keyedBy('namePattern')),
    commonUpdateSettings,
    imagesVerification,
    writeBackConfig,
  }),
  status: object('What Fairlead last saw and did.', {
    conditions: conditions.meta(keyedBy('type')).optional(),
    observedGeneration: int64('The generation of the spec that was last acted on.').min(0).optional(),
    applicationsMatched: counter('How many Applications are selected.').optional(),
    imagesManaged: counter('How many images are followed.').optional(),
    lastCheckedAt: time('When the registries were last asked.').optional(),
    lastUpdatedAt: time('When an image was last updated.').optional(),
    recentUpdates: list('The updates of the last run that made any.', recentUpdate)
      .meta(atomicList)
      .optional(),
  }),
});
export type ImageUpdater = ResourceOf<typeof ImageUpdater>;
