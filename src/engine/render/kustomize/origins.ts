import { posix } from 'node:path';
import type { KubeObject } from '../../../base/objects.ts';
import type { TreeLocation } from './location.ts';
import { BuildStage } from './stage.ts';

export const ORIGIN = 'config.kubernetes.io/origin';
const TRANSFORMATIONS = 'alpha.config.kubernetes.io/transformations';

/** A line of either annotation that names a staged file. */
const STAGED_PATH =
  /^(?<indent>[ -]*)(?<field>path|configuredIn): (?:\.\.\/(?<folder>fairlead-d\d+)\/)?(?:(?<file>fairlead-f\d+)|kustomization\.yaml)$/gm;

type StagedPathGroups = Partial<Record<string, string>>;

function originOf(
  { folder = BuildStage.root, file }: StagedPathGroups,
  stage: BuildStage,
): TreeLocation | string | undefined {
  if (file) return stage.files.get(file)?.origin;
  const kustomization = stage.folders.get(folder);
  if (!kustomization) return undefined;
  const { source, folder: location } = kustomization;
  return source?.location ?? { ...location, path: posix.join(location.path, 'kustomization.yaml') };
}

/** Makes the annotations of `buildMetadata` name the source's files instead of their staged copies. */
export function unstageAnnotations({ metadata: { annotations } }: KubeObject, stage: BuildStage): void {
  if (!annotations) return;
  const root = `/${stage.folders.get(BuildStage.root)?.folder.path}`;
  for (const name of [ORIGIN, TRANSFORMATIONS]) {
    const text = annotations[name];
    if (typeof text !== 'string') continue;
    annotations[name] = text.replace(
      STAGED_PATH,
      (line, indent: string, field: string, folder?: string, file?: string) => {
        const origin = originOf({ folder, file }, stage);
        if (origin === undefined) return line;
        if (typeof origin === 'string') return `${indent}${field}: ${origin}`;
        const { path, repository } = origin;
        if (!repository) return `${indent}${field}: ${posix.relative(root, `/${path}`)}`;
        const more = [`repo: ${repository.url}`, ...(repository.ref ? [`ref: ${repository.ref}`] : [])];
        return [`${indent}${field}: ${path}`, ...more].join(`\n${' '.repeat(indent.length)}`);
      },
    );
  }
}

/** The file in the build's own source that declares or generates the object. */
export function sourceFileOf({ metadata }: KubeObject, stage: BuildStage): string | undefined {
  const [match] = String(metadata.annotations?.[ORIGIN]).matchAll(STAGED_PATH);
  const origin = match?.groups && originOf(match.groups, stage);
  return typeof origin === 'object' && !origin.repository ? origin.path : undefined;
}
