import { YAMLException } from 'js-yaml';
import { readYamlEvents } from '../../dialects/yaml-events.ts';

/**
 * The text as a build repairs it, such as by indenting a `]`, with a way from its offsets to the original's.
 * Undefined if a repair is impossible or unnecessary.
 */
export function repairYaml(original: string) {
  const text = repairedText(original);
  if (text === undefined || text.length <= original.length) return undefined;
  // If the repair only inserts, any character that doesn't match the original's next one was inserted.
  const origins = new Uint32Array(text.length + 1);
  let matched = 0;
  for (let offset = 0; offset <= text.length; offset++) {
    origins[offset] = matched;
    if (text[offset] === original[matched]) matched += 1;
  }
  // The repair also removed text, so the offsets are unreliable.
  if (matched < original.length) return undefined;
  return { text, originalOffset: (offset: number) => origins[offset] ?? original.length };
}

function repairedText(text: string): string | undefined {
  try {
    return readYamlEvents(text).source;
  } catch (error) {
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}
