export interface Readiness {
  /** Unknown if the condition is about an earlier generation. */
  ready: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  /** When `ready` last changed. */
  since?: string | undefined;
}
