import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import { describeError } from '../../../src/base/failure.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { readSigningKey } from '../../../src/engine/argocd/signing-key.ts';
import { claimOf, updateConfigOf } from '../../../src/engine/argocd/updater-claims.ts';

function orError(compute: () => unknown): unknown {
  try {
    return compute();
  } catch (error) {
    return describeError(error);
  }
}

const armored = (label: string) => `-----BEGIN ${label}-----\nAAAA\n-----END ${label}-----\n`;
const saying = (text: string) => expect.stringContaining(text);

test.each([
  [armored('OPENSSH PRIVATE KEY'), undefined, expect.objectContaining({ type: 'ssh' })],
  [armored('PRIVATE KEY'), 'ssh', expect.objectContaining({ type: 'ssh' })],
  [armored('PGP PRIVATE KEY BLOCK'), undefined, expect.objectContaining({ type: 'gpg' })],
  [armored('RSA PRIVATE KEY'), 'openpgp', saying('holds a key for ssh, not for openpgp')],
  [armored('PGP PUBLIC KEY BLOCK'), undefined, saying('holds no private key')],
  ['ssh-ed25519 AAAA\n', 'ssh', saying('not its .pub file')],
  [undefined, undefined, saying('Name a file with a private key')],
])('the signing key %j with the method %s', (text, gitCommitSigningMethod, expected) =>
  withTempDir('key', async (folder) => {
    const gitCommitSigningKey = join(folder, 'key');
    if (text) await writeFile(gitCommitSigningKey, text);
    expect(orError(() => readSigningKey({ gitCommitSigningKey, gitCommitSigningMethod }))).toEqual(expected);
  }),
);

const [FORGE, SECRET] = ['fairlead.dev/pull-request', 'fairlead.dev/pull-request-secret'];

function appWith(annotations: Record<string, string>, own: Record<string, string> = {}) {
  const app = application('shop', {
    namespace: 'team',
    annotations: { 'image-list': 'cart=cart', ...annotations },
  });
  Object.assign(app.metadata.annotations, own);
  return app;
}

test.each([
  ['git', { [FORGE]: 'github' }, { github: {} }],
  ['git', { [FORGE]: 'gitlab', [SECRET]: 'api' }, { gitlab: {}, secret: { namespace: 'team', name: 'api' } }],
  ['git', { [FORGE]: 'bitbucket' }, saying('"github" or "gitlab" or "gitea"')],
  ['git', { [SECRET]: 'api' }, saying('does nothing by itself')],
  ['argocd', { [FORGE]: 'gitea' }, saying('needs a write to Git')],
])('the method %s with %j', (method, own, expected) => {
  const app = appWith({ 'write-back-method': method }, own);
  expect(orError(() => updateConfigOf(app, undefined).writeBack.gitConfig.pullRequest)).toEqual(expected);
});

test.each([true, false])(
  "an ImageUpdater's request for a pull request counts with useAnnotations %s",
  (useAnnotations) => {
    const app = appWith({ 'write-back-method': 'git' });
    const updater = {
      apiVersion: 'argocd-image-updater.argoproj.io/v1alpha1',
      kind: 'ImageUpdater',
      metadata: { name: 'all', namespace: 'team', annotations: { [FORGE]: 'gitea' } },
      spec: {
        applicationRefs: [
          { namePattern: '*', useAnnotations, images: [{ alias: 'cart', imageName: 'cart' }] },
        ],
        writeBackConfig: { method: 'git' },
      },
    };
    expect(updateConfigOf(app, claimOf(updater, app.metadata)).writeBack.gitConfig.pullRequest).toEqual({
      gitea: {},
    });
  },
);

test.each([
  [{ cart: 'digest' }, 'Did you mean cart.update-strategy?'],
  [{ cart: 'semver', 'update-strategy': 'newest-build' }, 'Did you mean cart.update-strategy?'],
  [{ cart: 'regexp:^1' }, 'Did you mean cart.allow-tags?'],
  [{ cart: '~1.2' }, 'after the image in image-list'],
  [{ 'cart.alow-tags': 'semver' }, 'Did you mean cart.allow-tags?'],
  [{ refresh: 'hard' }, 'Remove it'],
])('the fix for the unknown annotation in %j', (annotations, fix) => {
  expect(orError(() => updateConfigOf(appWith(annotations), undefined))).toEqual(saying(fix));
});

test.each([{ cart: 'semver' }, { cart: 'Digest', 'update-strategy': 'digest' }])(
  'an alias that only repeats its strategy stops nothing: %j',
  (annotations) => {
    const { images, warnings } = updateConfigOf(appWith(annotations), undefined);
    expect(images).toHaveLength(1);
    expect(warnings.map((warning) => describeError(warning))).toEqual([
      saying('Rename it to cart.update-strategy'),
    ]);
  },
);
