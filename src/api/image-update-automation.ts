import { z } from 'zod';
import { normalizePath } from '../base/paths.ts';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { alsoRequired, choice, duration, map, object, text, textMap, time } from './fields.ts';
import { gitRef } from './git-repository.ts';
import { imageRef } from './image-policy.ts';
import { localRef, typedRef } from './reference-fields.ts';
import { labelSelector } from './selectors.ts';
import { ageColumn, column, readyColumns, reconciledStatus } from './status.ts';

const git = object('How to check out, commit and push.', {
  checkout: object("Where to start from. Default: the GitRepository's ref.", { ref: gitRef }).optional(),
  commit: object('How to make the commit.', {
    author: object('Who the commit is from.', {
      name: text('The name of the author.').optional(),
      email: text('The email address of the author.'),
    }),
    messageTemplate: text(
      'A Go template for the message, over .Changed, .Values and .AutomationObject.',
    ).optional(),
    messageTemplateValues: textMap('What the template reads as .Values.').optional(),
    signingKey: object('Signs the commit.', {
      secretRef: localRef('A Secret with the private key, and its passphrase if it has one.'),
      type: choice(['gpg', 'ssh'], 'The kind of key. Default: gpg.').optional(),
    }).optional(),
  }),
  push: object('Where to push. Default: the branch that was checked out.', {
    branch: text('The branch to push to. It is created if need be.').optional(),
    refspec: text('A refspec to push as well.').optional(),
    options: textMap('Push options to send to the server.').optional(),
  }).optional(),
});

export const ImageUpdateAutomation = defineKind({
  group: 'image.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'ImageUpdateAutomation',
  plural: 'imageupdateautomations',
  shortNames: ['iua', 'imgupd', 'imgauto'],
  categories: ['all', 'fluxcd', 'fluxcd-images'],
  columns: [
    ...readyColumns,
    { ...column('Last run', '.status.lastAutomationRunTime'), priority: 1 },
    ageColumn,
  ],
  spec: object('Writes the images that policies choose to a Git repository.', {
    sourceRef: typedRef(
      'The repository to write to.',
      z.enum(['GitRepository']).default('GitRepository').meta(alsoRequired),
    ),
    git: git.optional(),
    interval: duration('How often to run when nothing changes.'),
    policySelector: labelSelector('The ImagePolicies to follow. Default: all.').optional(),
    update: object('Which files to edit, and how.', {
      path: text('The folder or file to edit. Default: the root of the repository.').optional(),
      strategy: choice(['Setters'], 'Setters edits the values that a comment marks.').default('Setters'),
    }).default({ strategy: 'Setters' }),
    suspend,
  }),
  status: reconciledStatus({
    lastAutomationRunTime: time('When the last complete run ended.').optional(),
    lastPushCommit: text('The hash of the last commit that was pushed.').optional(),
    lastPushTime: time('When it was pushed.').optional(),
    observedPolicies: map('What each policy had chosen at the last run.', imageRef).optional(),
    observedSourceRevision: text('The revision of the repository at the last run.').optional(),
  }),
  references: ({ sourceRef, update, git }) => [
    {
      at: ['sourceRef'],
      to: sourceRef,
      type: 'source',
      use: 'write',
      paths: [normalizePath(update.path ?? '')],
      branch:
        git?.push?.branch ||
        git?.checkout?.ref.name?.replace(/^refs\/heads\//, '') ||
        git?.checkout?.ref.branch,
    },
  ],
});
export type ImageUpdateAutomation = ResourceOf<typeof ImageUpdateAutomation>;
