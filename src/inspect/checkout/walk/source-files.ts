import type { FileTree } from '../../../base/file-tree.ts';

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
