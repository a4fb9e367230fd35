import { valueAt } from '../../../base/json.ts';
import { canonicalName, splitImage } from '../../../clients/oci/name.ts';
import type { Marker } from '../../../engine/yaml-edit/markers.ts';
import { fieldAt } from '../walk/locate.ts';
import { isUnknown } from '../walk/unknown.ts';
import type { Problem, Severity } from './findings.ts';

/** The image that a marked value is, or is the tag or digest of. */
function markedImage({ setter, value, path }: Marker, document: unknown): string | undefined {
  if (setter.field === 'image' || setter.field === 'name') return splitImage(value).name;
  const beside = (key: string) => valueAt(fieldAt(document, path.slice(0, -1)), key);
  // Without a slash, a `name` is as likely an alias or the name of something else.
  const name = ['newName', 'repository', 'image', 'name']
    .map((key) => ({ key, text: beside(key) }))
    .find(({ key, text }) => typeof text === 'string' && (key !== 'name' || text.includes('/')))?.text;
  if (typeof name !== 'string' || !/tag|digest|version/i.test(String(path.at(-1)))) return undefined;
  return splitImage(typeof beside('registry') === 'string' ? `${beside('registry')}/${name}` : name).name;
}

const lastPart = (image: string) => image.slice(image.lastIndexOf('/') + 1);

/**
 * A marker for a name would rewrite it. A marker for a tag may sit on a mirror of the image, or on another
 * that is released together with it, so that is an error only if some policy follows that other image.
 */
export function wrongImage(
  marker: Marker,
  document: unknown,
  policyImage: string,
  policyFor: (image: string) => string | undefined,
): [Severity, Problem] | undefined {
  const marked = markedImage(marker, document);
  if (!marked || isUnknown(marked) || canonicalName(marked) === canonicalName(policyImage)) return undefined;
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
