import { valueAt } from '../../../base/json.ts';
import { canonicalImageName, splitImage } from '../../../clients/oci/name.ts';
import type { Marker } from '../../../engine/yaml-edit/markers.ts';
import { fieldAt } from '../walk/locate.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { RatedProblem } from './findings.ts';

/** The name of the image that a marked value (an image, a name, a tag or a digest) belongs to. */
function markedImage({ setter, value, path }: Marker, document: unknown): string | undefined {
  if (setter.field === 'image' || setter.field === 'name') return splitImage(value).name;
  const sibling = (key: string) => valueAt(fieldAt(document, path.slice(0, -1)), key);
  // A `name` without a slash may be an alias, or not an image at all.
  const name = ['newName', 'repository', 'image', 'name']
    .map((key) => ({ key, text: sibling(key) }))
    .find(({ key, text }) => typeof text === 'string' && (key !== 'name' || text.includes('/')))?.text;
  if (typeof name !== 'string' || !/tag|digest|version/i.test(String(path.at(-1)))) return undefined;
  return splitImage(typeof sibling('registry') === 'string' ? `${sibling('registry')}/${name}` : name).name;
}

const lastPart = (image: string) => image.slice(image.lastIndexOf('/') + 1);

/**
 * A mismatched image or name marker is an error, since it would rewrite the name. A tag marker may be on a
 * mirror, or on an image with the same versions, so it is an error only if a policy follows that image.
 */
export function checkMarkedImage(
  marker: Marker,
  document: unknown,
  policyImage: string,
  policyFor: (image: string) => string | undefined,
): RatedProblem | undefined {
  const marked = markedImage(marker, document);
  if (!marked || hasUnknownValue(marked) || canonicalImageName(marked) === canonicalImageName(policyImage))
    return undefined;
  const { namespace, name, field } = marker.setter;
  const rewritesName = field === 'image' || field === 'name';
  if (!rewritesName && lastPart(marked) === lastPart(policyImage)) return undefined;
  const better = policyFor(marked);
  const problem = {
    reason: 'WrongImage',
    message: `the marker is on ${marked}, but the policy ${namespace}:${name} follows ${policyImage}`,
    fix: better ? `Did you mean ${better}?` : 'Name a policy for this image, or correct the image',
  };
  return [rewritesName || better ? 'error' : 'warning', problem];
}
