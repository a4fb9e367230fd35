import { YAMLException } from 'js-yaml';
import { readEvents } from '../../dialects/yaml-events.ts';

export interface Respelled {
  text: string;
  /** Where an offset into `text` lies in the original. */
  originOf(offset: number): number;
}

/** The text as a build would mend it, such as with a `]` indented. Undefined if that can't or needn't be done. */
export function standardSpelling(original: string): Respelled | undefined {
  const text = mended(original);
  if (text === undefined || text.length <= original.length) return undefined;
  // Where mending only inserts, whatever doesn't match the original's next character is new.
  const origins = new Uint32Array(text.length + 1);
  let matched = 0;
  for (let offset = 0; offset <= text.length; offset++) {
    origins[offset] = matched;
    if (text[offset] === original[matched]) matched += 1;
  }
  // It also removed something, so an edit could land in the wrong place.
  if (matched < original.length) return undefined;
  return { text, originOf: (offset) => origins[offset] ?? original.length };
}

function mended(text: string): string | undefined {
  try {
    return readEvents(text).source;
  } catch (error) {
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}
