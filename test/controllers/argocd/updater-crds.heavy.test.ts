import { imageUpdaterCrd } from '../../support/image-updater.ts';
import { updaterCrdStories } from './updater-crd-stories.ts';

updaterCrdStories((['1.0.0', '1.1.1', '1.3.0'] as const).map((one) => [one, imageUpdaterCrd(one)]));
