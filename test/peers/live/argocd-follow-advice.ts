/** Does what the fix of a `Reverted` fault says, as a person would, and nothing else. */
import { parse } from 'yaml';
import { isRecord, listAt, textAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { splitImage } from '../../../src/clients/oci/name.ts';
import { withValue } from '../../../src/engine/yaml-edit/json-path.ts';

// biome-ignore lint/suspicious/noExplicitAny: manifests are edited as a person edits YAML.
type Fields = Record<string, any>;

export const VALUE_FILE = 'values/prod.yaml';

/** What a person can edit. */
export interface Declared {
  /** The spec of the parent or the ApplicationSet. */
  owner: Fields;
  /** The Application's manifest, or the set's template. */
  manifest: KubeObject & { spec: Fields };
  /** The entry of the ImageUpdater, if there is one. */
  entry: Record<string, unknown>;
  /** What to add to the value file that the chart reads. */
  values?: object;
  /** The images of the source's kustomization. */
  images?: object[];
}

export function sourceOf({ manifest: { spec } }: Declared): Fields {
  return spec.source ?? spec.sources[0];
}

function moveParameters(declared: Declared, names: string[], into: unknown): object {
  const { helm } = sourceOf(declared);
  const moved = listAt(helm, 'parameters').filter((one) => names.includes(textAt(one, 'name')));
  helm.parameters = listAt(helm, 'parameters').filter((one) => !moved.includes(one));
  return moved.reduce<object>(
    (values, one) =>
      withValue(values, { path: textAt(one, 'name').split('.'), value: textAt(one, 'value') }) as object,
    isRecord(into) ? into : {},
  );
}

const steps: ReadonlyArray<[RegExp, (declared: Declared, ...found: string[]) => unknown]> = [
  [
    /In the (?:parent|ApplicationSet), add (\{.*\}) to spec\.(\w+)/,
    ({ owner }, rule, field) => (owner[field] = [parse(rule)]),
  ],
  [
    /(\S+) to spec\.syncPolicy\.syncOptions/,
    ({ owner }, option) => (owner.syncPolicy.syncOptions = [option]),
  ],
  [
    /(?:in its template|[Ii]n th(?:is|e) Application's manifest,?) move the Helm parameters (\[.*?\]) to helm\.(\w+)/,
    (declared, names, field) => {
      const { helm } = sourceOf(declared);
      helm[field] = moveParameters(declared, parse(names), helm[field]);
    },
  ],
  [/remove helm\.parameters/, (declared) => delete sourceOf(declared).helm.parameters],
  [
    /If no other Application builds \S+ copy kustomize\.images to the images of its kustomization/,
    (declared) => {
      const images = (sourceOf(declared).kustomize.images as string[]).map(splitImage);
      declared.images = images.map(({ name, tag }) => ({ name, newTag: tag }));
    },
  ],
  [
    /then remove kustomize\.images from this Application's manifest/,
    (declared) => delete sourceOf(declared).kustomize,
  ],
  [
    /give the chart a value file from a Git source with a ref/,
    (declared) => (sourceOf(declared).helm.valueFiles = [`$own/${VALUE_FILE}`]),
  ],
  [
    /add the annotations (\{.*?\}) to this Application's manifest/,
    ({ manifest }, annotations) =>
      Object.assign(manifest.metadata.annotations ?? {}, parse(annotations.replace('<file>', VALUE_FILE))),
  ],
  [
    /in the ImageUpdater \S+, give this Application's entry the (\w+) (\{.*\})/,
    ({ entry }, field, value) => (entry[field] = parse(value)),
  ],
  [
    /move the Helm parameters (\[.*?\]) to that file/,
    (declared, names) => (declared.values = moveParameters(declared, parse(names), declared.values)),
  ],
  // These ask for nothing now.
  [/(?:Then write|Write) to Git:/, () => {}],
  [/The parent then leaves \S+ alone, so put nothing else in that list/, () => {}],
  [/Fairlead copies \S+ to \S+, so from then on change \[.*?\] there/, () => {}],
];

/** `way` chooses among a fix's alternatives. */
export function followAdvice(fix: string, declared: Declared, way = 0): void {
  let rest = fix.split('. Or: ')[way] ?? 'no such way';
  for (const [pattern, follow] of steps) {
    const [text, ...found] = pattern.exec(rest) ?? [];
    if (!text) continue;
    follow(declared, ...found);
    rest = rest.replace(text, '');
  }
  if (!/^(?:[,. ]|and)*$/.test(rest)) throw new Error(`No step for "${rest}" in: ${fix}`);
}
