import type { WriteBackConfig } from '../../api/image-updater.ts';
import { parseWriteBackTarget } from './git-destination.ts';
import { pushTemplateOf } from './git-templates.ts';
import { parseWriteBackMethod } from './write-back-method.ts';

export type WriteBack = ReturnType<typeof parseWriteBack>;

/** Throws for the faults that show without an Application. Only the Git methods read `gitConfig`. */
export function parseWriteBack({ method: name, gitConfig: config = {} }: WriteBackConfig) {
  const method = parseWriteBackMethod(name);
  if (method.type === 'git') {
    parseWriteBackTarget(config.writeBackTarget);
    pushTemplateOf(config);
  }
  return { method, config };
}
