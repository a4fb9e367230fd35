/** A tenant's text and a registry's answers go into a report, which must stay small and free of secrets. */
import type { Fault, ImageStatus, ReportStatus } from '../../api/application-report.ts';
import { isRecord } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { RunContext } from '../../runtime/context.ts';

const MAX_IMAGES = 100;
const MAX_PASSED_OVER = 5;
const MAX_FAULTS = 10;
const MAX_TEXT_LENGTH = 4000;
const MAX_GRANT_LENGTH = 8000;
const MAX_IMAGES_BYTES = 256 * 1024;

/** Images with a fault are the last to be left out. */
export function bounded(
  status: ReportStatus,
  ctx: Pick<RunContext, 'describe' | 'redactInfo'>,
): ReportStatus {
  const clean = <T>(value: T) =>
    mapTexts(value, (text) => truncateMiddle(ctx.redactInfo(text), MAX_TEXT_LENGTH));
  const cleanError = <T>(value: T) =>
    mapTexts(value, (text) => truncateMiddle(ctx.describe(text), MAX_TEXT_LENGTH));
  // Half a Grant would give other rights than the whole.
  const cleanFaults = (faults: Fault[] | undefined) =>
    faults?.slice(0, MAX_FAULTS).map(({ grant, reason, step, ...texts }) => ({
      reason,
      step,
      ...cleanError(texts),
      grant: grant && JSON.stringify(grant).length <= MAX_GRANT_LENGTH ? grant : undefined,
    }));
  const all = (status.images ?? []).map(
    ({ faults, passedOver, phase, ...texts }): ImageStatus => ({
      ...clean({ ...texts, passedOver: passedOver?.slice(0, MAX_PASSED_OVER) }),
      phase,
      faults: cleanFaults(faults),
    }),
  );
  let bytes = 0;
  const fitting = new Set(
    all
      .toSorted((a, b) => Number(Boolean(b.faults)) - Number(Boolean(a.faults)))
      .slice(0, MAX_IMAGES)
      .filter((image) => {
        bytes += Buffer.byteLength(JSON.stringify(image));
        return bytes <= MAX_IMAGES_BYTES;
      }),
  );
  return {
    ...status,
    conditions: status.conditions?.map((one) => ({ ...one, message: cleanError(one.message) })),
    faults: cleanFaults(status.faults),
    images: all.filter((image) => fitting.has(image)),
    imagesOmitted: all.length - fitting.size || undefined,
  };
}

function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change)) as T;
  if (!isRecord(value)) return value;
  // A masked digit would make a time invalid.
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    key === 'time' ? item : mapTexts(item, change),
  ]);
  return Object.fromEntries(entries) as T;
}
