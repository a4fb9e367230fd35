import { getOrInsert } from '../../base/collections.ts';

export interface RequestLabels {
  host: string;
  method: string;
  /** The HTTP status or, as in client-go, `<error>` if no answer came. */
  code: string;
}

const counts = new Map<string, { labels: RequestLabels; count: number }>();

export function countRequest(labels: RequestLabels): void {
  const key = `${labels.host} ${labels.method} ${labels.code}`;
  getOrInsert(counts, key, () => ({ labels, count: 0 })).count += 1;
}

/** The requests that this process has sent to any API server. Each attempt counts. */
export function requestCounts(): Iterable<Readonly<{ labels: RequestLabels; count: number }>> {
  return counts.values();
}
