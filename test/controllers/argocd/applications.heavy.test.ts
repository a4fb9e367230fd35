import { applicationSetCrd, argoCrds } from '../../../lab/argocd.ts';
import { applicationStories } from './application-stories.ts';
import { gitStories } from './git-stories.ts';
import { placementStories } from './placement-stories.ts';
import { rolloutStories } from './rollout-stories.ts';
import { argoTest, ownCrds } from './support.ts';

const test = argoTest(async () => [...argoCrds, applicationSetCrd, ...(await ownCrds('imageupdaters'))]);

applicationStories(test);
gitStories(test);
placementStories(test);
rolloutStories(test);
