/** What a chart's values say about the key that an image is followed with. */
import { type Failure, failuresOf } from '../../../base/failure.ts';
import { isRecord, listAt, textAt } from '../../../base/json.ts';
import { splitImage } from '../../../clients/oci/name.ts';
import { checkListItems } from '../../images/fields/helm-key.ts';
import { helmKeys, isNameOf, overrideLists } from '../../images/fields/manifest-targets.ts';
import type { FollowedImage } from '../followed-image.ts';
import type { ImageLocation } from '../image-location.ts';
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
export function keyFix(
  { layers }: SourceView,
  followed: FollowedImage,
  rendered: string | undefined,
): string {
  const tag = splitImage(rendered ?? '').tag;
  let budget = MAX_NODES;
  function* settingsIn(node: unknown, path: Array<string | number>): Generator<string> {
    budget -= 1;
    if (path.length > MAX_DEPTH || budget < 0) return;
    if (typeof node === 'string' && splitImage(node).tag && isNameOf(splitImage(node).name, followed))
      yield `helm.image-spec to ${keyOf(path)}`;
    if (
      isRecord(node) &&
      Object.values(node).some((one) => typeof one === 'string' && isNameOf(one, followed))
    ) {
      const key = Object.keys(node).find((one) => String(node[one]) === tag) ?? ('tag' in node && 'tag');
      if (key) yield `helm.image-tag to ${keyOf([...path, key])}`;
    }
    if (Array.isArray(node))
      for (const [index, item] of node.entries()) yield* settingsIn(item, [...path, index]);
    else if (isRecord(node))
      for (const [key, item] of Object.entries(node)) yield* settingsIn(item, [...path, key]);
  }
  const keys = helmKeys(followed);
  const inUse = 'spec' in keys ? `helm.image-spec to ${keys.spec}` : `helm.image-tag to ${keys.tag}`;
  const found = layers.all
    .flatMap(({ layout, content }) => (layout === 'values' ? [...settingsIn(content, [])] : []))
    .findLast((setting) => setting !== inUse);
  return found
    ? `Set the image's ${found}`
    : 'Name the key that the chart takes its version from, with helm.image-tag or helm.image-spec';
}

function keyOf(path: ReadonlyArray<string | number>): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replaceAll('.', '\\.')}`))
    .join('')
    .slice(1);
}
