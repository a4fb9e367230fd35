import { Failure } from '../../base/failure.ts';
import { type FieldPath, formatFieldPath } from '../../base/field-path.ts';
import { pluralize } from '../../base/text.ts';

export function cannotEdit(why: string, fix = 'Write the value out as a plain or quoted string'): Failure {
  return new Failure('UpdateFailed', why, { fix });
}

export function missingListItem(list: FieldPath, index: number, length: number): Failure {
  const name = formatFieldPath(list);
  const [cause, fix] =
    length > 0
      ? [
          `${name} has ${pluralize(length, 'item')}`,
          'Correct the position, which counts from 0, or add the item',
        ]
      : [
          `there is no list ${name} with items`,
          "Correct the key, or write out the whole list, since Helm doesn't merge lists",
        ];
  return cannotEdit(`${name}[${index}] doesn't exist: ${cause}`, fix).with({ terminal: true });
}
