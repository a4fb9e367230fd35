import { otherNamespacesOf, targetNamespaceOf } from '../../api/application-refs.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { matchesSelector } from '../../api/selectors.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { imagesOf, parseFollowedImage } from '../../engine/argocd/followed-image.ts';
import { rulesFor } from '../../runtime/validation.ts';

export const validate = rulesFor(ImageUpdater, (updater, check) => {
  check([], () => otherNamespacesOf(updater));
  check(['namespace'], () => targetNamespaceOf(updater));
  for (const [index, entry] of updater.spec.applicationRefs.entries()) {
    const at = ['applicationRefs', index];
    check([...at, 'namePattern'], () => matchesPattern(entry.namePattern, ''));
    check([...at, 'labelSelectors'], () => matchesSelector({}, entry.labelSelectors ?? {}));
    // Each Application reports a bad image, and still follows the others.
    for (const [position, image] of (entry.useAnnotations ? [] : imagesOf(updater.spec, entry)).entries())
      check([...at, 'images', position], () => parseFollowedImage(image), { blocking: false });
  }
});
