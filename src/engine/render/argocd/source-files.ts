import type { FileTree } from '../../../base/file-tree.ts';
import type { ArgoSource } from '../../argocd/application.ts';

/** The files of an Application's source: its whole repository, or its chart with Chart.yaml at the root. */
export interface SourceFiles {
  tree: FileTree;
  /** Equal ids mean equal files, whoever read them. */
  id: string;
}

/** Throws a Failure if the source can't be read. */
export type SourceReader = (source: ArgoSource) => Promise<SourceFiles>;
