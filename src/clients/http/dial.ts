import type { LookupAddress } from 'node:dns';
import { connect, type Socket } from 'node:net';

/** Go's delay, within the range of RFC 8305. */
const NEXT_ATTEMPT_MS = 300;

/**
 * Connects to the address that answers first. Node's own `autoSelectFamily` gives up an attempt when it starts the
 * next, so it never connects over a slow network if the other family has no route. Here attempts overlap, as in Go.
 */
export function dialFirst(
  addresses: readonly LookupAddress[],
  port: number,
  signal: AbortSignal,
): Promise<Socket> {
  signal.throwIfAborted();
  const waiting = alternateFamilies(addresses);
  const attempts = new Set<Socket>();
  const errors: Error[] = [];
  let timer: NodeJS.Timeout | undefined;
  return new Promise((resolve, reject) => {
    const settle = (result: () => void) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      for (const socket of attempts) socket.destroy();
      attempts.clear();
      result();
    };
    const abort = () => settle(() => reject(signal.reason));
    const attemptNext = () => {
      clearTimeout(timer);
      const host = waiting.shift();
      if (host === undefined) {
        if (attempts.size === 0) settle(() => reject(errors[1] ? new AggregateError(errors, '') : errors[0]));
        return;
      }
      const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
      attempts.add(socket);
      timer = setTimeout(attemptNext, NEXT_ATTEMPT_MS);
      socket.once('connect', () => {
        attempts.delete(socket);
        settle(() => resolve(socket));
      });
      // It stays, so that an error before the next owner listens can't end the process.
      socket.on('error', (error) => {
        if (!attempts.delete(socket)) return;
        errors.push(error);
        attemptNext();
      });
    };
    signal.addEventListener('abort', abort, { once: true });
    attemptNext();
  });
}

/** The resolver's first choice, then the families in turn. */
function alternateFamilies(addresses: readonly LookupAddress[]): string[] {
  const preferred = addresses.filter(({ family }) => family === addresses[0]?.family);
  const others = addresses.filter((address) => !preferred.includes(address));
  return addresses
    .flatMap((_, index) => [preferred[index], others[index]])
    .flatMap((entry) => entry?.address ?? []);
}
