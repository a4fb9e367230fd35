/** What Argo CD's calls of `kustomize edit` do to a kustomization, without a process for each. */
import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../base/json.ts';
import { compareText } from '../../../base/text.ts';
import type { KustomizeOptions } from './source-options.ts';

type Fields = Record<string, unknown>;

/** `options.components` must hold only those that are to be added. */
export function editKustomization(
  fields: Fields,
  options: KustomizeOptions,
  substitute: (text: string) => string,
): Fields {
  const { images = [], replicas = [], patches = [], components = [] } = options;
  const substituted = (map: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [key, substitute(value)]));
  const annotations = options.commonAnnotationsEnvsubst
    ? substituted(options.commonAnnotations)
    : options.commonAnnotations;
  const counts = replicas.map(({ name, count }) => ({ name, count: Number(count) }));
  return {
    ...fields,
    namePrefix: options.namePrefix || fields.namePrefix,
    nameSuffix: options.nameSuffix || fields.nameSuffix,
    namespace: options.namespace || fields.namespace,
    ...(images.length > 0 && {
      images: setImages([...listAt(fields.images), ...listAt(fields.imageTags)], images.map(substitute)),
      imageTags: undefined,
    }),
    ...(counts.length > 0 && { replicas: onePerName([...counts.reverse(), ...listAt(fields.replicas)]) }),
    ...addLabels(fields, substituted(options.commonLabels), options),
    commonAnnotations: addTo(fields.commonAnnotations, annotations, options.forceCommonAnnotations),
    ...(patches.length > 0 && { patches: [...listAt(fields.patches), ...patches] }),
    ...(components.length > 0 && { components: [...new Set([...listAt(fields.components), ...components])] }),
  };
}

/**
 * `kustomize edit set image`. An argument replaces the whole entry of its name, but `*` keeps that part of it. The
 * list ends up sorted by name, which matters where one entry renames an image to the name of another.
 */
function setImages(written: readonly unknown[], args: readonly string[]): unknown[] {
  const byName = groupBy(written, (entry) => textAt(entry, 'name'));
  const set = args.map(parseImageArgument).map(({ name, ...parts }) => {
    const old = byName.get(name)?.[0];
    const kept = Object.entries(parts).map(([key, part]) => [key, part === '*' ? valueAt(old, key) : part]);
    return { name, ...Object.fromEntries(kept.filter(([, part]) => part)) };
  });
  return onePerName([...set.reverse(), ...written]);
}

/** `[NAME=]IMAGE[:TAG][@DIGEST]`. */
function parseImageArgument(argument: string) {
  const sides = argument.split('=');
  const [old, image = ''] = sides.length === 2 ? sides : [undefined, argument];
  // A colon before the first slash starts a port.
  const [, name = '', newTag = '', digest = ''] =
    /^((?:[^/]+\/)?[^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(image) ?? [];
  if (old !== undefined) return { name: old, newName: name, newTag, digest };
  if (name !== image) return { name, newName: '', newTag, digest };
  throw new Failure('InvalidSpec', `kustomize.images has ${JSON.stringify(argument)}, which sets nothing`, {
    fix: 'Write IMAGE:TAG, IMAGE@DIGEST or NAME=IMAGE',
  });
}

/** The first entry of each name, sorted. */
function onePerName(entries: readonly unknown[]): unknown[] {
  return [...groupBy(entries, (entry) => textAt(entry, 'name'))]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, [first]]) => first);
}

function addLabels(fields: Fields, labels: Record<string, string>, options: KustomizeOptions): Fields {
  if (Object.keys(labels).length === 0) return {};
  if (!options.labelWithoutSelector)
    return { commonLabels: addTo(fields.commonLabels, labels, options.forceCommonLabels) };
  const entry = { pairs: labels, includeTemplates: options.labelIncludeTemplates };
  return { labels: [...listAt(fields.labels), entry] };
}

function addTo(written: unknown, added: Record<string, string> = {}, force = false): unknown {
  if (Object.keys(added).length === 0) return written;
  const old = isRecord(written) ? written : {};
  const taken = Object.keys(added).find((key) => Object.hasOwn(old, key));
  if (force || taken === undefined) return { ...old, ...added };
  throw new Failure('BuildFailed', `the kustomization already sets ${JSON.stringify(taken)}`, {
    fix: 'Set it in one place, or set forceCommonLabels or forceCommonAnnotations',
  });
}
