import { argoCrds } from '../../../lab/argocd.ts';
import { dryRunStories } from './dry-run-stories.ts';
import { sharingStories } from './sharing-stories.ts';
import { argoTest, ownCrds } from './support.ts';

const test = argoTest(async () => [...argoCrds, ...(await ownCrds('imageupdaters'))]);

dryRunStories(test);
sharingStories(test);
