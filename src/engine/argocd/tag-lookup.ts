import type { CHOICE_WARNINGS } from '../../api/application-report.ts';
import type { TagList } from '../../clients/oci/recent-tags.ts';
import type { RegistryRepository } from '../../clients/oci/repository.ts';
import type { KeyPolicy } from '../verify/signature-policy.ts';

/** What choosing a version needs besides the image's settings. */
export interface TagLookup {
  repository: RegistryRepository;
  /** Set where the registry is known to list tags by age. */
  order: 'latest-first' | 'latest-last' | undefined;
  /** A cached tag list is used only if it was started at or after this `performance.now()` time. */
  since: number;
  /** When a webhook last reported a push of the tag, on the same clock. What is cached about it may be stale. */
  pushedAt?: ((tag: string) => number) | undefined;
  /** A list stays cached only while someone holds it. */
  onListed?(list: TagList): void;
  /**
   * Tags in use, the one that is written down first. One that the list lacks stays a candidate until the registry
   * confirms that it is gone.
   */
  current: readonly string[];
  /** The key of the image's `cosignKey`. */
  signedBy?: KeyPolicy | undefined;
  /** Called once the tags have been listed and ranked, also if none can be chosen. */
  onExplained?(explanation: ChoiceExplanation): void;
  signal: AbortSignal;
}

export interface PassedOverTag {
  tag: string;
  /** Completes a sentence that starts with the tag. */
  why: string;
}

export interface ChoiceExplanation {
  /** The best of the tags that would have won. */
  passedOver: PassedOverTag[];
  /** What the owner may not expect, though it is no fault. */
  warnings: Array<{ reason: (typeof CHOICE_WARNINGS)[number]; message: string }>;
}
