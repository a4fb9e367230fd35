import { expect, test } from 'vitest';
import { annotationOf, checkAnnotations } from '../../src/api/annotations.ts';

const annotated = (kind: string, annotations: Record<string, string>) => ({
  kind,
  metadata: { annotations },
});

test("our annotations pass on their own kinds, and other people's are not looked at", () => {
  const release = annotated('HelmRelease', { 'fairlead.dev/adopt': 'false', 'example.test/adopt': 'maybe' });
  expect(() => checkAnnotations(release)).not.toThrow();
  expect(annotationOf(release, 'adopt')).toBe('false');
});

test.each([
  [
    'ImageUpdateAutomation',
    'policy-namespace',
    'a',
    'is unknown',
    'Did you mean fairlead.dev/policy-namespaces?',
  ],
  [
    'GitRepository',
    'adopt',
    'true',
    'means nothing on this GitRepository',
    'Move it to the Kustomization or HelmRelease',
  ],
  [
    'GitRepository',
    'pull-request-secret',
    'a/b',
    'has the value "a/b"',
    "Name a Secret in this GitRepository's own namespace",
  ],
  [
    'ImageUpdateAutomation',
    'push-options',
    'ci.skip',
    'means nothing on this ImageUpdateAutomation',
    'Move it to the GitRepository',
  ],
  ['Kustomization', 'create-namespace', 'yes', 'has the value "yes"', 'Set it to "true" or "false"'],
  [
    'ImageUpdateAutomation',
    'pull-request',
    '',
    'has the value ""',
    'Set it to "github" or "gitlab" or "gitea"',
  ],
])('on a %s, %s: "%s" %s', (kind, name, value, fault, fix) => {
  const key = `fairlead.dev/${name}`;
  expect(() => checkAnnotations(annotated(kind, { [key]: value }))).toThrow(
    expect.objectContaining({
      reason: 'InvalidAnnotation',
      terminal: true,
      message: `the annotation ${key} ${fault}`,
      fix,
    }),
  );
});
