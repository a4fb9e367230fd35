import { once } from 'node:events';
import { sleep } from '../base/concurrency.ts';

const PAUSE_MS = { least: 100, most: 3000 };
/** Rests this many times as long as a turn took, so that a busy cluster can't keep a core busy. */
const REST = 4;

/**
 * Yields at once, and again whenever a source has sent `change`, until the signal aborts.
 * All the changes during one turn, and the pause after it, make one more turn.
 */
export async function* turns(sources: readonly EventTarget[], signal: AbortSignal): AsyncGenerator<void> {
  const own = new EventTarget();
  let isDue = true;
  const wake = () => {
    isDue = true;
    own.dispatchEvent(new Event('change'));
  };
  for (const source of sources) source.addEventListener('change', wake, { signal });
  for (;;) {
    if (!isDue) await once(own, 'change', { signal });
    isDue = false;
    const started = performance.now();
    yield;
    await sleep(
      Math.min(Math.max((performance.now() - started) * REST, PAUSE_MS.least), PAUSE_MS.most),
      signal,
    );
  }
}

export function announceChange(source: EventTarget): void {
  source.dispatchEvent(new Event('change'));
}
