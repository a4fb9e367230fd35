import { LRUCache } from 'lru-cache';

/** A tenant's kubeconfig can name any host, and another one at each run. The series used last are kept. */
const MAX_SERIES = 5000;
/** The longest name in DNS, and a port. */
const MAX_HOST_LENGTH = 260;

export interface RequestLabels {
  host: string;
  method: string;
  /** The HTTP status or, as in client-go, `<error>` if no answer came. */
  code: string;
}

const counts = new LRUCache<string, { labels: RequestLabels; count: number }>({ max: MAX_SERIES });

export function countRequest(labels: RequestLabels): void {
  if (labels.host.length > MAX_HOST_LENGTH) return;
  const key = `${labels.host} ${labels.method} ${labels.code}`;
  counts.set(key, { labels, count: (counts.get(key)?.count ?? 0) + 1 });
}

/** The requests that this process has sent to any API server. Each attempt counts. */
export function requestCounts(): Iterable<Readonly<{ labels: RequestLabels; count: number }>> {
  return counts.values();
}
