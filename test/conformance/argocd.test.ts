import { applicationStories } from '../controllers/argocd/application-stories.ts';
import { gitStories } from '../controllers/argocd/git-stories.ts';
import { argoTest } from '../controllers/argocd/support.ts';
import { parseManifests, readFolder, sharedPath } from '../support/index.ts';

const test = argoTest(async () =>
  Object.values(await readFolder(sharedPath('upstream/crds/argo'))).flatMap((file) =>
    parseManifests(file.toString()),
  ),
);

applicationStories(test);
gitStories(test);
