import type { ImageRef } from '../../../api/image-policy.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { Finding } from '../check/findings.ts';
import type { WalkOptions } from '../walk/walk.ts';

export interface UpdateOptions extends WalkOptions {
  dryRun: boolean;
  mirrors: Mirrors;
  /** The registries.conf for Applications' images. */
  registriesConfPath?: string | undefined;
  /** Called before the first scan, and after each policy. */
  onProgress(progress: { done: number; total: number; last?: PolicyChoice }): void;
}

export interface PolicyChoice {
  /** `namespace:name`, or `namespace/application:alias` for an Application's image. */
  policy: string;
  /** Absent if the policy failed. */
  image?: ImageRef;
}

export interface ValueChange {
  file: string;
  line: number;
  policy: string;
  from: string;
  to: string;
}

export interface UpdateReport {
  choices: PolicyChoice[];
  changes: ValueChange[];
  /** A unified diff, which `git apply` takes. */
  diff: string;
  findings: Finding[];
}
