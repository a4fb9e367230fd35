import { Failure } from '../base/failure.ts';
import type { ObjectMeta, ObjectName } from '../base/objects.ts';
import { closestMatch, editDistance } from '../base/text.ts';
import { annotationKey, annotationOf } from './annotations.ts';
import type { UpdaterImage, UpdateSettings, WriteBackConfig } from './image-updater.ts';

export const ANNOTATION_PREFIX = 'argocd-image-updater.argoproj.io/';

/** An Application's images and write-back settings, in ImageUpdater form, with inherited settings merged. */
export interface UpdateConfig {
  images: UpdaterImage[];
  writeBack: Omit<WriteBackConfig, 'gitConfig'> & { gitConfig?: WriteBackGitConfig | undefined };
}

type UpdaterGitConfig = NonNullable<WriteBackConfig['gitConfig']>;

export type PullRequestSettings = NonNullable<UpdaterGitConfig['pullRequest']> & {
  gitea?: object | undefined;
  /** Holds a token for the forge's API, in place of the Git credentials. */
  secret?: Required<ObjectName> | undefined;
};

export interface WriteBackGitConfig extends Omit<UpdaterGitConfig, 'pullRequest'> {
  pullRequest?: PullRequestSettings | undefined;
}

/** What the annotations of an Application or an ImageUpdater say of pull requests. */
export interface PullRequestAnnotations {
  forge?: string;
  secret?: Required<ObjectName>;
}

const MAX_IMAGES = 200;
const MAX_WARNINGS = 5;
/** A comma before an operator is part of a constraint. Splitting `>=1, <2` there would allow version 2. */
const IMAGE_SEPARATOR = /,(?!\s*=?[<>!~^])/;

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

export function pullRequestAnnotationsOf({ metadata }: { metadata: ObjectMeta }): PullRequestAnnotations {
  const forge = annotationOf({ metadata }, 'pull-request');
  const name = annotationOf({ metadata }, 'pull-request-secret');
  return { ...(forge && { forge }), ...(name && { secret: { namespace: metadata.namespace ?? '', name } }) };
}

/** A request for review is never ignored, so it counts also where an ImageUpdater gives the other settings. */
export function withPullRequest<Config extends UpdateConfig>(
  config: Config,
  { forge, secret }: PullRequestAnnotations,
): Config {
  if (!forge && !secret) return config;
  const { method = 'argocd', gitConfig } = config.writeBack;
  const key = annotationKey(forge ? 'pull-request' : 'pull-request-secret');
  const refuse = (problem: string, fix: string) =>
    new Failure('InvalidAnnotation', `the annotation ${key} ${problem}`, {
      field: ['metadata', 'annotations', key],
      fix,
      terminal: true,
    });
  if (method === 'argocd')
    throw refuse('needs a write to Git', 'Set the write-back method to git, or remove it');
  const chosen = forge ? { [forge]: {}, labels: gitConfig?.pullRequest?.labels } : gitConfig?.pullRequest;
  if (!chosen) throw refuse('does nothing by itself', `Add ${annotationKey('pull-request')}, or remove it`);
  return {
    ...config,
    writeBack: { method, gitConfig: { ...gitConfig, pullRequest: { ...chosen, secret } } },
  };
}

function invalid(key: string, problem: string, fix: string): Failure {
  return new Failure('InvalidAnnotation', `the annotation ${ANNOTATION_PREFIX}${key} ${problem}`, {
    field: ['metadata', 'annotations', ANNOTATION_PREFIX + key],
    fix,
    terminal: true,
  });
}

/** `warnings` are about annotations that could not change which tag is chosen, such as those of an unlisted alias. */
export function readAnnotations(annotations: Annotations = {}): UpdateConfig & { warnings: Failure[] } {
  const read = (key: string) => annotations[ANNOTATION_PREFIX + key]?.trim() || undefined;
  const entries = (splitList(read('image-list'), IMAGE_SEPARATOR) ?? []).map((entry) => {
    if (/^[\w./-]{64,}\s*=/.test(entry))
      throw invalid('image-list', 'has an alias of over 63 characters', 'Shorten it');
    const [, alias = '', imageName = entry] = /^([\w./-]{0,63})\s*=\s*(.*)$/s.exec(entry) ?? [];
    return { alias, imageName, prefix: `${alias.replaceAll('/', '_')}.` };
  });
  if (entries.length === 0)
    throw invalid('image-list', 'lists no image', 'Write it like cart=ghcr.io/shop/cart:1.x');

  if (entries.length > MAX_IMAGES)
    throw invalid('image-list', `lists over ${MAX_IMAGES} images`, 'Split the Application');

  const images = entries.map(({ alias, imageName, prefix }) => {
    const own = (key: string) => read(prefix + key);
    const helm = { name: own('helm.image-name'), tag: own('helm.image-tag'), spec: own('helm.image-spec') };
    const kustomizeName = own('kustomize.image-name');
    return {
      alias,
      imageName,
      commonUpdateSettings: readSettings(read, prefix),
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
  const warnings = checkKeys(
    annotations,
    entries.filter(({ alias }) => alias).map(({ prefix }) => prefix),
  );
  return { images, writeBack: { method: read('write-back-method'), gitConfig }, warnings };
}

function readSettings(readKey: (key: string) => string | undefined, prefix: string): UpdateSettings {
  const read = (key: string) => readKey(prefix + key) ?? readKey(key);
  const force = read('force-update');
  if (force && !/^(?:true|false|[01tf])$/i.test(force)) {
    const key = readKey(`${prefix}force-update`) ? `${prefix}force-update` : 'force-update';
    throw invalid(key, `has the value ${JSON.stringify(force)}`, 'Set it to "true" or "false"');
  }
  return {
    updateStrategy: read('update-strategy'),
    allowTags: read('allow-tags') ?? read('tag-match'),
    ignoreTags: splitList(read('ignore-tags')),
    platforms: splitList(read('platforms')),
    pullSecret: read('pull-secret'),
    forceUpdate: /^[1t]/i.test(force ?? ''),
  };
}

function splitList(text: string | undefined, separator = /,/): string[] | undefined {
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
  const read = (key: string) => annotations[ANNOTATION_PREFIX + key]?.trim() || undefined;
  const warningFor = (key: string) => {
    if (aliasKeys.some((suffix) => key.endsWith(`.${suffix}`)))
      return invalid(key, 'is for an alias that image-list does not have', 'Remove it, or correct the alias');
    const [value = '', strategyKey] = [read(key), `${key}.update-strategy`];
    if (!known.has(strategyKey)) throw invalid(key, 'is unknown', fixForUnknown(key, known));
    const strategy = read(strategyKey) ?? read('update-strategy') ?? 'semver';
    if (value.toLowerCase() !== strategy.toLowerCase())
      throw invalid(key, 'is unknown', fixForAlias(key, value));
    return invalid(key, 'is unknown, and has no effect', `Rename it to ${strategyKey}, or remove it`);
  };
  return Object.keys(annotations)
    .filter((key) => key.startsWith(ANNOTATION_PREFIX))
    .map((key) => key.slice(ANNOTATION_PREFIX.length))
    .filter((key) => !known.has(key))
    .map(warningFor)
    .slice(0, MAX_WARNINGS);
}

/** For a key that is only an alias, the value shows which setting was meant. */
function fixForAlias(alias: string, value: string): string {
  if (/^regexp:/i.test(value)) return `Did you mean ${alias}.allow-tags?`;
  if (/^[a-z-]*$/i.test(value)) return `Did you mean ${alias}.update-strategy?`;
  return `Remove it, and put a constraint after the image in image-list, like ${alias}=ghcr.io/shop/cart:1.x`;
}

function fixForUnknown(key: string, known: ReadonlySet<string>): string {
  const closest = closestMatch(key, known) ?? '';
  return editDistance(key, closest) <= key.length / 2 ? `Did you mean ${closest}?` : 'Remove it';
}
