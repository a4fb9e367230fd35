import type { AccessMode } from '../../api/spec-references.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';

export interface Denial {
  message: string;
  /** The end of `message`, if it says what to do. */
  fix: string | undefined;
  /** The Grant or NamespaceGrant that would end it, if there is one. */
  grant: KubeObject | undefined;
  /** What was asked for, where a Grant says so. */
  to?: ObjectId;
  use?: AccessMode;
}
