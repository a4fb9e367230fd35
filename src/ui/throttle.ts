import { once } from 'node:events';
import { sleep } from '../base/concurrency.ts';

const PAUSE_MS = { min: 100, max: 3000 };
/** The pause as a multiple of the last iteration's duration, so that a busy cluster can't occupy a core. */
const PAUSE_FACTOR = 4;

/**
 * Yields at once, and again whenever a source dispatches `change`, until the signal aborts.
 * Changes during an iteration or the pause after it are coalesced into one more iteration.
 */
export async function* throttledChanges(
  sources: readonly EventTarget[],
  signal: AbortSignal,
): AsyncGenerator<void> {
  const own = new EventTarget();
  let isDue = true;
  const wake = () => {
    isDue = true;
    dispatchChange(own);
  };
  for (const source of sources) source.addEventListener('change', wake, { signal });
  for (;;) {
    if (!isDue) await once(own, 'change', { signal });
    isDue = false;
    const started = performance.now();
    yield;
    const pauseMs = (performance.now() - started) * PAUSE_FACTOR;
    await sleep(Math.min(Math.max(pauseMs, PAUSE_MS.min), PAUSE_MS.max), signal);
  }
}

export function dispatchChange(source: EventTarget): void {
  source.dispatchEvent(new Event('change'));
}
