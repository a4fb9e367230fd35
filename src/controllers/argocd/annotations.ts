import type { UpdaterImage, UpdateSettings, WriteBackConfig } from '../../api/image-updater.ts';
import { Failure } from '../../base/failure.ts';
import { nearest } from '../../base/text.ts';
import { ANNOTATION_PREFIX } from './application.ts';

/** What an Application is to follow, in the terms of an ImageUpdater, with each image's settings merged. */
export interface Instructions {
  images: UpdaterImage[];
  writeBack: WriteBackConfig;
}

const MOST_IMAGES = 200;
const MOST_LEFTOVERS = 5;
/** A comma before an operator is inside a constraint. Cut there, `>=1, <2` would let version 2 through. */
const BETWEEN_IMAGES = /,(?!\s*=?[<>!~^])/;

type Annotations = Readonly<Record<string, string>>;

const settingKeys = [
  'update-strategy',
  'allow-tags',
  'tag-match',
  'ignore-tags',
  'force-update',
  'pull-secret',
  'platforms',
];
const aliasKeys = [
  ...settingKeys,
  'helm.image-name',
  'helm.image-tag',
  'helm.image-spec',
  'kustomize.image-name',
];
const applicationKeys = [
  ...settingKeys,
  'image-list',
  'write-back-method',
  'write-back-target',
  'git-branch',
  'git-repository',
];

export function hasImageList(annotations: Annotations = {}): boolean {
  return `${ANNOTATION_PREFIX}image-list` in annotations;
}

function invalid(key: string, fault: string, fix: string): Failure {
  return new Failure('InvalidAnnotation', `the annotation ${ANNOTATION_PREFIX}${key} ${fault}`, {
    fix,
    terminal: true,
  });
}

/** `leftovers` are annotations for an alias that isn't listed. They are common and do no harm, so they stop nothing. */
export function readAnnotations(annotations: Annotations = {}): Instructions & { leftovers: Failure[] } {
  const read = (key: string) => annotations[ANNOTATION_PREFIX + key]?.trim() || undefined;
  const entries = (listIn(read('image-list'), BETWEEN_IMAGES) ?? []).map((entry) => {
    if (/^[\w./-]{64,}\s*=/.test(entry))
      throw invalid('image-list', 'has an alias of over 63 characters', 'Shorten it');
    const [, alias = '', imageName = entry] = /^([\w./-]{0,63})\s*=\s*(.*)$/s.exec(entry) ?? [];
    return { alias, imageName, prefix: `${alias.replaceAll('/', '_')}.` };
  });
  if (entries.length === 0)
    throw invalid('image-list', 'lists no image', 'Write it like cart=ghcr.io/shop/cart:1.x');

  if (entries.length > MOST_IMAGES)
    throw invalid('image-list', `lists over ${MOST_IMAGES} images`, 'Split the Application');

  const images = entries.map(({ alias, imageName, prefix }) => {
    const own = (key: string) => read(prefix + key);
    const helm = { name: own('helm.image-name'), tag: own('helm.image-tag'), spec: own('helm.image-spec') };
    const kustomizeName = own('kustomize.image-name');
    return {
      alias,
      imageName,
      commonUpdateSettings: settingsIn((key) => own(key) ?? read(key)),
      manifestTargets: {
        helm: Object.values(helm).some(Boolean) ? helm : undefined,
        kustomize: kustomizeName ? { name: kustomizeName } : undefined,
      },
    };
  });
  const gitConfig = {
    repository: read('git-repository'),
    branch: read('git-branch'),
    writeBackTarget: read('write-back-target'),
  };
  const leftovers = checkKeys(
    annotations,
    entries.filter(({ alias }) => alias).map(({ prefix }) => prefix),
  );
  return { images, writeBack: { method: read('write-back-method'), gitConfig }, leftovers };
}

function settingsIn(read: (key: string) => string | undefined): UpdateSettings {
  const force = read('force-update');
  if (force && !/^(?:true|false|[01tf])$/i.test(force)) {
    throw invalid('force-update', `has the value ${JSON.stringify(force)}`, 'Set it to "true" or "false"');
  }
  return {
    updateStrategy: read('update-strategy'),
    allowTags: read('allow-tags') ?? read('tag-match'),
    ignoreTags: listIn(read('ignore-tags')),
    platforms: listIn(read('platforms')),
    pullSecret: read('pull-secret'),
    forceUpdate: /^[1t]/i.test(force ?? ''),
  };
}

function listIn(text: string | undefined, separator = /,/): string[] | undefined {
  return text
    ?.split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

/** A misspelt filter would let any tag through, so an unknown key stops the Application. */
function checkKeys(annotations: Annotations, prefixes: readonly string[]): Failure[] {
  const known = new Set([
    ...applicationKeys,
    ...prefixes.flatMap((prefix) => aliasKeys.map((key) => prefix + key)),
  ]);
  const strangers = Object.keys(annotations)
    .filter((key) => key.startsWith(ANNOTATION_PREFIX))
    .map((key) => key.slice(ANNOTATION_PREFIX.length))
    .filter((key) => !known.has(key));
  const unknown = strangers.find((key) => !aliasKeys.some((suffix) => key.endsWith(`.${suffix}`)));
  if (unknown) throw invalid(unknown, 'is unknown', `Did you mean ${nearest(unknown, known)}?`);
  return strangers
    .slice(0, MOST_LEFTOVERS)
    .map((key) =>
      invalid(key, 'is for an alias that image-list does not have', 'Remove it, or correct the alias'),
    );
}
