/** Helm reads every number in a values file as a double. Only `--set` can give a chart an integer. */
import { Failure } from '../../../../base/failure.ts';
import { isRecord } from '../../../../base/json.ts';
import type { Values } from './merge.ts';

/** Well below what any system allows a program's arguments. */
const MAX_FLAG_BYTES = 64 * 1024;

/** The flags that turn the integers of `values` back into integers, once Helm has read them all as a file. */
export function integerFlags(values: Values): string[] {
  const flags: string[] = [];
  let bytes = 0;
  const visit = (value: unknown, path: string): void => {
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, `${path}[${index}]`);
    else if (isRecord(value))
      for (const [key, item] of Object.entries(value))
        visit(item, `${path}.${key.replace(/[\\.[,=]/g, '\\$&')}`);
    else if (typeof value === 'bigint') {
      const flag = `--set=${path.slice(1)}=${value}`;
      bytes += Buffer.byteLength(flag);
      if (bytes > MAX_FLAG_BYTES) throw tooMany();
      // An argument can't hold a NUL.
      if (!flag.includes('\0')) flags.push(flag);
    }
  };
  visit(values, '');
  return flags;
}

/** Whether Helm's record of these values, which is read as doubles, may have lost the last digits of an integer. */
export function mayHoldRoundedInteger(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) >= 2 ** 53 && Math.abs(value) <= 2 ** 63;
  return (Array.isArray(value) || isRecord(value)) && Object.values(value).some(mayHoldRoundedInteger);
}

function tooMany(): Failure {
  const message = `the integers at a targetPath take more than ${MAX_FLAG_BYTES / 1024} KiB with their paths`;
  return new Failure('LimitExceeded', message, {
    fix: 'Put long lists in a values file, with no targetPath',
  });
}
