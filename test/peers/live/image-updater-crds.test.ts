import { imageUpdaterReleases } from '../../../lab/peers/image-updater.ts';
import { updaterCrdStories } from '../../controllers/argocd/updater-crd-stories.ts';

updaterCrdStories(
  imageUpdaterReleases('crd').flatMap(([version, crds]) => crds.map((crd) => [version, crd] as const)),
);
