import { unlessThrows } from '../../base/failure.ts';
import { chargeSteps } from '../budget.ts';
import { CelError, type Overloads, Quantity, quoted, TIMESTAMP } from './values.ts';

export const SECOND = 1_000_000_000n;
const MILLISECOND = 1_000_000n;
const DAY_MS = 86_400_000;
/** Looking up a time zone is slow. */
const ZONE_STEPS = 500;

const nanosecondsOf = ({ value }: Quantity) => ((value % SECOND) + SECOND) % SECOND;

export const secondsOf = (time: Quantity) => (time.value - nanosecondsOf(time)) / SECOND;

/** Such as `.25`, and empty for none. */
const fraction = (nanoseconds: bigint) => `.${String(nanoseconds).padStart(9, '0')}`.replace(/\.?0*$/, '');

export function parseTimestamp(text: string): Quantity | undefined {
  const [, local, digits = '', zone] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[-+]\d\d:\d\d)$/.exec(text) ?? [];
  const ms = Date.parse(`${local}${zone}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(ms) || !new Date(`${local}Z`).toISOString().startsWith(`${local}`)) return undefined;
  return new Quantity(
    TIMESTAMP,
    BigInt(ms) * MILLISECOND + BigInt(digits.padEnd(9, '0').slice(0, 9)),
    zone === 'Z' ? undefined : zone,
  );
}

export function formatTimestamp(time: Quantity, zone = '00:00'): string {
  const offset = offsetMs(zone, 0);
  const whole = new Date(Number(secondsOf(time)) * 1000 + offset).toISOString().slice(0, 19);
  return `${whole}${fraction(nanosecondsOf(time))}${offset === 0 ? 'Z' : zone}`;
}

export function formatSeconds({ value }: Quantity): string {
  const length = value < 0n ? -value : value;
  return `${value < 0n ? '-' : ''}${length / SECOND}${fraction(length % SECOND)}s`;
}

/** `zone` is a name such as `Asia/Tokyo`, or an offset such as `+09:00`. */
function offsetMs(zone: string, at: number): number {
  const [, sign, hours, minutes] =
    /^([-+]?)(\d\d?):(\d\d)/.exec(zone.includes(':') ? zone : offsetOf(zone, at)) ?? [];
  if (!hours) throw new CelError(`${quoted(zone)} is no time zone`);
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function offsetOf(timeZone: string, at: number): string {
  chargeSteps(ZONE_STEPS);
  const text = unlessThrows(() =>
    new Date(at).toLocaleString('en-US', { timeZone, timeZoneName: 'longOffset' }),
  );
  return text === undefined ? '' : text.replace(/.*GMT/s, '') || '00:00';
}

/** Each reads a Date whose UTC fields are the local ones. */
const fields: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDate: (date) => date.getUTCDate(),
  getDayOfWeek: (date) => date.getUTCDay(),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

const units = {
  getHours: 3600n * SECOND,
  getMinutes: 60n * SECOND,
  getSeconds: SECOND,
  getMilliseconds: MILLISECOND,
};

export const times: Overloads = {};

for (const [name, read] of Object.entries(fields)) {
  const get = (time: Quantity, zone = '00:00') => {
    const at = Number(secondsOf(time) * 1000n + nanosecondsOf(time) / MILLISECOND);
    return BigInt(read(new Date(at + offsetMs(zone, at))));
  };
  times[`.${name}(timestamp): int`] = get;
  times[`.${name}(timestamp, string): int`] = get;
}

for (const [name, unit] of Object.entries(units))
  times[`.${name}(duration): int`] = ({ value }: Quantity) => value / unit;
