import { Failure } from '../../../base/failure.ts';
import { checkPlainPath } from '../../writeback/commit-tree.ts';
import { replaceValues, whyNotReplaceable } from '../../yaml-edit/replace.ts';
import { setValue } from '../../yaml-edit/set-value.ts';
import { bytesOf, type Leaf, readYamlFile, type YamlFile } from '../../yaml-edit/yaml-file.ts';
import type { MarkerProblem, PolicyChange } from './policy-claims.ts';

/** Each addition parses the file again. */
const MAX_ADDITIONS = 200;

/** Applies one file's changes. A change that fails is reported, and doesn't stop the others. */
export async function editFile(bytes: Buffer, changes: readonly PolicyChange[], signal: AbortSignal) {
  let file = await readYamlFile(bytes);
  const applied: Array<readonly PolicyChange[]> = [];
  const faults: MarkerProblem[] = [];
  const attempt = async (group: readonly PolicyChange[], edit: () => Promise<YamlFile>) => {
    signal.throwIfAborted();
    try {
      for (const change of group.slice(0, 1)) checkPlainPath(change.file);
      file = await edit();
      applied.push(group);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      for (const change of group) faults.push({ file: change.file, line: change.line, failure });
    }
  };

  // Existing values are replaced first, in one edit: adding a key would shift their leaf indexes.
  const existing = new Map<Leaf, PolicyChange>();
  const others: PolicyChange[] = [];
  for (const change of changes) {
    const leaf = file.leaves[change.leaf ?? -1];
    if (leaf && !whyNotReplaceable(leaf.node)) existing.set(leaf, change);
    else others.push(change);
  }
  const values = new Map([...existing].map(([leaf, { wanted }]) => [leaf, wanted]));
  if (values.size > 0) await attempt([...existing.values()], () => replaceValues(file, values));

  for (const change of others.slice(0, MAX_ADDITIONS)) {
    await attempt([change], () => setValue(file, { ...change, value: change.wanted }));
  }
  const tooMany = new Failure('LimitExceeded', `one run adds at most ${MAX_ADDITIONS} values to a file`, {
    fix: 'Run it again for the rest',
  });
  for (const { file, line } of others.slice(MAX_ADDITIONS)) faults.push({ file, line, failure: tooMany });
  return { bytes: bytesOf(file), applied: applied.flat(), faults };
}
