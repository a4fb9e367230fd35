import type { FileTree } from '../../../base/file-tree.ts';
import { valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { joinPath } from '../../../engine/artifacts/memory-tree.ts';

/** What a source's artifact would hold. */
export interface SourceFiles {
  tree: FileTree;
  /** The real artifact also holds files of other repositories. */
  partial: boolean;
  /** The file of the checkout that a file of the artifact comes from. */
  checkoutPath(path: string): string | undefined;
}

export function wholeCheckout(tree: FileTree): SourceFiles {
  return { tree, partial: false, checkoutPath: (path) => path };
}

/** An artifact that was published from one folder of the checkout. */
export function checkoutFolder(whole: FileTree, folder: string): SourceFiles {
  const checkoutPath = (path: string) => joinPath(folder, path);
  const tree: FileTree = {
    entry: (path) => whole.entry(checkoutPath(path)),
    read: (path) => whole.read(checkoutPath(path)),
  };
  return { tree, partial: false, checkoutPath };
}

/** The `spec.ignore` of a source of any kind. */
export function ignoreRulesOf(source: KubeObject | undefined): string | undefined {
  const rules = valueAt(source, 'spec', 'ignore');
  return typeof rules === 'string' ? rules : undefined;
}
