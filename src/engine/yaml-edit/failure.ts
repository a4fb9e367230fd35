import { Failure } from '../../base/failure.ts';

export function cannotEdit(why: string, fix = 'Write the value out as a plain or quoted string'): Failure {
  return new Failure('UpdateFailed', why, { fix });
}
