import { Failure } from '../base/failure.ts';
import { truncateMiddle } from '../base/text.ts';

const SECOND = 1_000_000_000n;
const NANOSECONDS: Record<string, bigint> = {
  ns: 1n,
  us: 1_000n,
  µs: 1_000n,
  μs: 1_000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};
const TERM = /(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?(ns|us|µs|μs|ms|s|m|h)/gy;

/** Reads Go's syntax (`1h30m`, `1.5s`, `-2ms`) as milliseconds. */
export function parseDuration(text: string): number {
  return Number(parseNanoseconds(text)) / 1e6;
}

export function parseNanoseconds(text: string): bigint {
  const terms = text.replace(/^[-+]/, '');
  if (terms === '0') return 0n;
  let total = 0n;
  let read = 0;
  for (const [term, whole = '', fraction = '', unit = ''] of terms.matchAll(TERM)) {
    total += (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    read += term.length;
  }
  if (read === 0 || read < terms.length || total >= 2n ** 63n) {
    throw new Failure('InvalidDuration', `${JSON.stringify(truncateMiddle(text, 60))} is not a duration`, {
      fix: 'Write numbers with the units h, m, s or ms, such as "1h30m", up to 290 years',
      terminal: true,
    });
  }
  return text.startsWith('-') ? -total : total;
}

/** Writes milliseconds as Go does: `1h0m0s`, `1.5s`, `250ms`. */
export function formatDuration(ms: number): string {
  if (ms < 0) return `-${formatDuration(-ms)}`;
  const total = BigInt(Math.trunc(ms)) * 1_000_000n + BigInt(Math.round((ms % 1) * 1e6));
  if (total === 0n) return '0s';
  if (total < 1_000n) return `${total}ns`;
  if (total < 1_000_000n) return `${decimal(total, 3)}µs`;
  if (total < SECOND) return `${decimal(total, 6)}ms`;
  const minutes = total / (60n * SECOND);
  const seconds = `${decimal(total % (60n * SECOND), 9)}s`;
  if (minutes === 0n) return seconds;
  return `${minutes >= 60n ? `${minutes / 60n}h` : ''}${minutes % 60n}m${seconds}`;
}

function decimal(value: bigint, places: number): string {
  const digits = String(value).padStart(places + 1, '0');
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, '');
}
