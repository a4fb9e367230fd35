/**
 * Puts files into the Pod. A text is kept in an annotation of the Pod and mounted from there, so a change restarts the
 * Pod, and a rollback brings the old text back.
 */
import { usageError } from '../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import {
  FILE_FLAGS,
  type FileFlag,
  type FileSource,
  fileFlags,
  fileSourceOf,
  settingFor,
} from './file-flags.ts';
import { type Settings, settingOf } from './settings.ts';

const VOLUME = 'fairlead-files';
const FOLDER = '/etc/fairlead-files';

export type MountedFiles = ReadonlyMap<FileFlag, FileSource>;
/** The SHA-256 of each file that comes from a ConfigMap, where `install` could read it. */
export type FileDigests = ReadonlyMap<FileFlag, string>;

const annotationFor = (flag: FileFlag) => `fairlead.dev/${flag}`;

export function mountedFiles(settings: Settings): MountedFiles {
  return new Map(
    FILE_FLAGS.flatMap((flag) => {
      const [setting, { runFlag }] = [settingOf(settings, flag), fileFlags[flag]];
      if (setting === undefined) return [];
      if (!settings.has(runFlag)) return [[flag, fileSourceOf(flag, setting)] as const];
      throw usageError(
        `--${flag} and --${runFlag} exclude each other`,
        `Leave one out, or add --unset=${runFlag}`,
      );
    }),
  );
}

export function fileArgs(files: MountedFiles): string[] {
  return [...files.keys()].map((flag) => `--${fileFlags[flag].runFlag}=${FOLDER}/${flag}`);
}

export function fileAnnotations(files: MountedFiles, digests: FileDigests): Record<string, string> {
  return Object.fromEntries([
    ...[...files].flatMap(([flag, source]) => ('text' in source ? [[annotationFor(flag), source.text]] : [])),
    ...[...digests].map(([flag, digest]) => [`${annotationFor(flag)}-sha256`, digest]),
  ]);
}

export function fileVolumes(files: MountedFiles): { volumes: object[]; mounts: object[] } {
  const sources = [...files].map(([path, source]) => {
    if ('text' in source) {
      const fieldRef = { fieldPath: `metadata.annotations['${annotationFor(path)}']` };
      return { downwardAPI: { items: [{ path, fieldRef }] } };
    }
    const [type, { name, key }] =
      'secret' in source ? ['secret', source.secret] : ['configMap', source.configMap];
    return { [type]: { name, items: [{ key, path }] } };
  });
  if (sources.length === 0) return { volumes: [], mounts: [] };
  return {
    volumes: [{ name: VOLUME, projected: { sources } }],
    mounts: [{ name: VOLUME, mountPath: FOLDER, readOnly: true }],
  };
}

/** The files that an earlier `install` has put into a Deployment. */
export function installedFiles({ spec }: KubeObject): MountedFiles {
  const volume = listAt(spec, 'template', 'spec', 'volumes').find((one) => textAt(one, 'name') === VOLUME);
  const files = new Map<FileFlag, FileSource>();
  for (const source of listAt(volume, 'projected', 'sources')) {
    const type = ['downwardAPI', 'configMap', 'secret'].find((one) => valueAt(source, one)) ?? '';
    const [item] = listAt(source, type, 'items');
    const flag = FILE_FLAGS.find((one) => one === textAt(item, 'path'));
    if (!flag) continue;
    const ref = { name: textAt(source, type, 'name'), key: textAt(item, 'key') };
    const text = textAt(spec, 'template', 'metadata', 'annotations', annotationFor(flag));
    files.set(
      flag,
      type === 'secret' ? { secret: ref } : type === 'configMap' ? { configMap: ref } : { text },
    );
  }
  return files;
}

export function fileSettings(files: MountedFiles): Settings {
  return new Map([...files].map(([flag, source]) => [flag, [settingFor(source)]]));
}
