import { fairleadCrds } from '../../lab/controller.ts';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import {
  expect,
  gitRepository,
  imageOf,
  kustomization,
  labTest,
  namespace,
  parseManifests,
  readFolder,
  ref,
  secret,
  sharedPath,
} from '../support/index.ts';

const IMAGE = 'elifesciences/pattern-library';
const CURRENT = 'HEAD-e1cd1a88-20260216.1108';
const NEWER = 'HEAD-0a1b2c3d-20260301.0915';
const OLDER = 'HEAD-ffffffff-20251130.2359';
const MARKER = '# {"$imagepolicy": "journal--prod:pattern-library-stable:tag"}';

/** What the repository's own messageTemplate describes. Its `end -}}` takes the blank line before "Objects". */
const MESSAGE = `deploy(journal--prod/pattern-library): Automatic deploy

Files:
- app.yaml
Objects:
- Kustomization journal--prod/pattern-library
  Changes:
  - journal--prod:pattern-library-stable:tag: ${CURRENT} -> ${NEWER}`;

async function fluxCrds() {
  const files = await readFolder(sharedPath('upstream/crds/flux'));
  return Object.values(files).flatMap((text) => parseManifests(text.toString()));
}

for (const [owner, crds] of Object.entries({ Fairlead: fairleadCrds, Flux: fluxCrds })) {
  // The repository names its own namespaces, so it gets a cluster to itself.
  const test = labTest({ controller: false, privateCluster: { crds, controllerManager: false } });

  test(`on ${owner}'s CRDs, a newer tag of pattern-library becomes a one-line commit and reaches the Deployment`, async ({
    cluster,
    git,
    startController,
  }) => {
    // A stand-in, because Gitea's registry lists tags in lower case and this policy wants `HEAD`.
    await using registry = await StandInRegistry.start({ auth: 'token' });
    await startController({ args: ['--mirror', `docker.io=${registry.host}`] });
    const first = await git.push(await readFolder(sharedPath('upstream/journal-team-deployment')));
    registry.push(IMAGE, [OLDER, CURRENT, 'latest']);

    // What the repository's owners keep elsewhere: the source, and a Kustomization for this folder.
    const platform = { namespace: 'flux-system' };
    const sourceRef = { kind: 'GitRepository', name: 'journal-team-deployment' };
    const root = kustomization('root', { sourceRef, path: './manifests/prod/pattern-library' }, platform);
    await cluster.apply(
      namespace('flux-system'),
      ...parseManifests(await git.read('manifests/prod/namespace.yaml')),
      secret('git', git.credentials, platform),
      gitRepository(sourceRef.name, git.url, { secretRef: { name: 'git' } }, platform),
      root,
    );
    const inProduction = (kind: string, name = 'pattern-library') => ref(kind, name, 'journal--prod');
    await cluster.untilReady(inProduction('Kustomization'), { revision: first });
    await cluster.untilReady(inProduction('ImagePolicy', 'pattern-library-stable'), { revision: CURRENT });
    await cluster.untilReady(inProduction('ImageUpdateAutomation'));
    expect(imageOf(await cluster.get(inProduction('Deployment')))).toBe(`docker.io/${IMAGE}:${CURRENT}`);

    registry.push(IMAGE, NEWER);
    await cluster.requestReconcile(inProduction('ImageRepository'));
    await cluster.until(
      inProduction('Deployment'),
      (live) => imageOf(live) === `docker.io/${IMAGE}:${NEWER}`,
    );

    await cluster.untilReady(inProduction('Kustomization'), { revision: await git.head() });
    await cluster.reconcile(inProduction('ImageUpdateAutomation'));
    expect(await git.log(`${first}..main`)).toMatchObject([
      { author: 'Fluxbot <flux@elifesciences.org>', message: MESSAGE },
    ]);
    expect(await git.diff()).toEqual({
      'manifests/prod/pattern-library/app.yaml': [
        `-      newTag: ${CURRENT} ${MARKER}`,
        `+      newTag: ${NEWER} ${MARKER}`,
      ],
    });
  });
}
