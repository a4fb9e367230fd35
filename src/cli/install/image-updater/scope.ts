/** The flags that keep an instance to the Applications that Image Updater followed. */
import { servesOnlyArgo } from '../../../api/argo-kinds.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { parseSelector } from '../../../api/selectors.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { flagOf, isBefore, type UpdaterProcess } from '../../../inspect/cluster/image-updater/process.ts';
import type { UpdatedNamespaces } from '../../../inspect/cluster/image-updater/scope.ts';
import type { Instance } from '../instance.ts';

/** A value of `--application-namespaces` that follows annotations nowhere. */
export const NOWHERE = '*,!*';
export const SCOPE_FLAGS = [
  'application-namespace',
  'match-application-label',
  'match-application-name',
  'watch-namespaces',
];

export interface ReplacedUpdater {
  process: UpdaterProcess;
  namespaces: UpdatedNamespaces;
}

export function namePatternsOf({ flags }: UpdaterProcess): string[] {
  return flags.get('match-application-name')?.flatMap((list) => list.split(',')) ?? [];
}

/** `lost` is a restriction that no flag of this instance can express. */
export function adoptScope({ process, namespaces }: ReplacedUpdater, { flags }: Instance) {
  const adopted = new Map<string, string>();
  const notes: string[] = [];
  // Any other instance has more to watch than Applications.
  if (namespaces?.length && servesOnlyArgo(flags.controllers))
    adopted.set('watch-namespaces', namespaces.join(','));
  if (!isBefore(process, 1)) {
    notes.push(
      `Image Updater 1.x follows annotations only through an ImageUpdater, so --application-namespaces is "${NOWHERE}"`,
    );
    return { adopted: adopted.set('application-namespaces', NOWHERE), notes };
  }

  const [names, selector] = [namePatternsOf(process), flagOf(process, 'match-application-label')];
  const isShard = `${flags.controllers}` === 'argocd' && !flags.watchLabelSelector;
  const isUnreadable = SCOPE_FLAGS.some((name) => process.unreadable.has(name));
  if (names.length === 0 && (!selector || isShard) && !isUnreadable) {
    if (selector) adopted.set('watch-label-selector', selector);
    return {
      adopted: adopted.set('application-namespaces', namespaces ? namespaces.join(',') || NOWHERE : '*'),
      notes,
    };
  }
  const labelSelectors = selector ? unlessInvalid(() => parseSelector(selector)) : undefined;
  const applicationRefs = (names.length > 0 ? names : ['*']).map((namePattern) => ({
    namePattern,
    labelSelectors,
    useAnnotations: true,
  }));
  const { apiVersion, kind } = ImageUpdater;
  const updater = JSON.stringify({
    apiVersion,
    kind,
    metadata: { name: 'annotated' },
    spec: { applicationRefs },
  });
  const lost = new Failure(
    'FlagLost',
    'Image Updater follows only some Applications, by their names or labels',
    {
      fix: `Add "-- --application-namespaces='${NOWHERE}'". After the install, apply this in each namespace that has such Applications: ${updater}`,
    },
  );
  return { adopted: adopted.set('application-namespaces', NOWHERE), notes, lost };
}
