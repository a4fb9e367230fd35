import { Failure } from '../../../base/failure.ts';
import { checkPlainPath } from '../../writeback/commit-tree.ts';
import { obstacleTo, replaceValues } from '../../yaml-edit/replace.ts';
import { setValue } from '../../yaml-edit/set-value.ts';
import { bytesOf, type Leaf, readYaml, type YamlFile } from '../../yaml-edit/yaml-file.ts';
import type { Change, Fault } from './claims.ts';

/** Each addition parses the file again. */
const MOST_ADDITIONS = 200;

export interface EditedFile {
  bytes: Buffer;
  made: Change[];
  faults: Fault[];
}

/** Makes the changes of one file. One that can't be made is a fault, and doesn't stop the others. */
export async function editFile(
  bytes: Buffer,
  changes: readonly Change[],
  signal: AbortSignal,
): Promise<EditedFile> {
  let file = await readYaml(bytes);
  const made: Array<readonly Change[]> = [];
  const faults: Fault[] = [];
  const attempt = async (group: readonly Change[], edit: () => Promise<YamlFile>) => {
    signal.throwIfAborted();
    try {
      for (const change of group.slice(0, 1)) checkPlainPath(change.file);
      file = await edit();
      made.push(group);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      for (const change of group) faults.push({ file: change.file, line: change.line, failure });
    }
  };

  // Values that exist go first and together: they are known by position, which an added key would shift.
  const existing = new Map<Leaf, Change>();
  const others: Change[] = [];
  for (const change of changes) {
    const leaf = file.leaves[change.leaf ?? -1];
    if (leaf && !obstacleTo(leaf.node)) existing.set(leaf, change);
    else others.push(change);
  }
  const values = new Map([...existing].map(([leaf, { wanted }]) => [leaf, wanted]));
  if (values.size > 0) await attempt([...existing.values()], () => replaceValues(file, values));

  for (const change of others.slice(0, MOST_ADDITIONS)) {
    await attempt([change], () => setValue(file, { ...change, value: change.wanted }));
  }
  const tooMany = new Failure('LimitExceeded', `one run adds at most ${MOST_ADDITIONS} values to a file`, {
    fix: 'Run it again for the rest',
  });
  for (const { file, line } of others.slice(MOST_ADDITIONS)) faults.push({ file, line, failure: tooMany });
  return { bytes: bytesOf(file), made: made.flat(), faults };
}
