/** Fields that mean the same in the specs of many kinds. */
import { valueAt } from '../base/json.ts';
import { choice, flag, object, text, textMap } from './fields.ts';

export const suspend = flag('Stops all work on this object until it is unset.');

export function isSuspended(resource: object | undefined): boolean {
  return valueAt(resource, 'spec', 'suspend') === true;
}

export const ignore = text('Files to leave out of the artifact, in the syntax of .gitignore.').optional();

export const cloudProvider = choice(
  ['generic', 'aws', 'azure', 'gcp'],
  'Where credentials come from: Secrets (generic), or an identity in that cloud.',
).default('generic');

export const commonMetadata = object('Metadata to set on every object that this one produces.', {
  labels: textMap('Labels to set, over any of the same key.').optional(),
  annotations: textMap('Annotations to set, over any of the same key.').optional(),
}).optional();
