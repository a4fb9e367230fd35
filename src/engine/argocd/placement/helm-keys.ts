/** What a chart's values say about the key that an image is followed with. */
import { type Failure, failuresOf } from '../../../base/failure.ts';
import { isRecord, listAt, textAt } from '../../../base/json.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { checkListItems } from '../../images/fields/helm-key.ts';
import { helmKeys, isNameOf, overrideLists } from '../../images/fields/manifest-targets.ts';
import type { FollowedImage } from '../followed-image.ts';
import type { ImageLocation } from '../image-location.ts';
import type { Layer } from './layers.ts';
import type { SourceView } from './source-view.ts';

const MAX_DEPTH = 8;
const MAX_NODES = 20_000;

/** No image shows that a list item has lost its other fields, so this is checked on the values. */
export function whyListIsLost(
  { layout, followed }: ImageLocation,
  { layers }: SourceView,
): Failure | undefined {
  if (layout !== 'Helm' || !layers.isComplete) return undefined;
  const keys = helmKeys(followed);
  const key = 'spec' in keys ? keys.spec : keys.tag;
  const [defaults, ...supplied] = layers.all
    .filter((one) => one.layout === 'values')
    .map(({ content }) => content);
  const parameters = layers.all
    .flatMap((one) => (one.layout === 'Helm' ? listAt(one.content, ...overrideLists.Helm) : []))
    .map((parameter) => textAt(parameter, 'name'));
  return failuresOf(() => checkListItems(key, { defaults, supplied, parameters, written: [key] }))[0];
}

/** Names the key that seems to hold the image, if the values show one. `rendered` is the image as it is now. */
export function keyFix(view: SourceView, followed: FollowedImage, rendered: string | undefined): string {
  const { tag } = splitImage(rendered ?? '');
  const besideName = nodesIn(view).flatMap(({ node, path }) => {
    if (typeof node === 'string' && splitImage(node).tag && isNameOf(splitImage(node).name, followed))
      return `helm.image-spec to ${keyOf(path)}`;
    if (
      !isRecord(node) ||
      !Object.values(node).some((one) => typeof one === 'string' && isNameOf(one, followed))
    )
      return [];
    const key = Object.keys(node).find((one) => String(node[one]) === tag) ?? ('tag' in node && 'tag');
    return key ? `helm.image-tag to ${keyOf([...path, key])}` : [];
  });
  // Such as a global value, which the chart prefers.
  const withTag = new Set(keysWithValue(view, tag ? [tag] : []).map(({ key }) => `helm.image-tag to ${key}`));
  const keys = helmKeys(followed);
  const inUse = 'spec' in keys ? `helm.image-spec to ${keys.spec}` : `helm.image-tag to ${keys.tag}`;
  const found = [...(withTag.size === 1 ? withTag : []), ...besideName].findLast(
    (setting) => setting !== inUse,
  );
  return found
    ? `Set the image's ${found}`
    : 'Name the key that the chart takes its version from, with helm.image-tag or helm.image-spec';
}

/** The lowest layer's come first. */
export function keysWithValue(
  view: SourceView,
  values: readonly string[],
): Array<{ key: string; layer: Layer }> {
  return nodesIn(view)
    .filter(({ node }) => typeof node === 'string' && values.includes(node))
    .map(({ path, layer }) => ({ key: keyOf(path), layer }));
}

function nodesIn({ layers }: SourceView) {
  const nodes: Array<{ node: unknown; path: Array<string | number>; layer: Layer }> = [];
  const visit = (node: unknown, path: Array<string | number>, layer: Layer): void => {
    if (path.length > MAX_DEPTH || nodes.length >= MAX_NODES) return;
    nodes.push({ node, path, layer });
    const children = Array.isArray(node) ? node.entries() : isRecord(node) ? Object.entries(node) : [];
    for (const [step, child] of children) visit(child, [...path, step], layer);
  };
  for (const layer of layers.all) if (layer.layout === 'values') visit(layer.content, [], layer);
  return nodes;
}

function keyOf(path: ReadonlyArray<string | number>): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replaceAll('.', '\\.')}`))
    .join('')
    .slice(1);
}
