/** A tenant's text and a registry's answers go into a report, which must stay small and free of secrets. */
import type { Fault, ImageStatus, ReportStatus } from '../../api/application-report.ts';
import { isRecord } from '../../base/json.ts';
import { redact } from '../../base/redact.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { RunContext } from '../../runtime/context.ts';

const MAX_IMAGES = 200;
const MAX_PASSED_OVER = 5;
const MAX_FAULTS = 10;
const MAX_TEXT_LENGTH = 4000;
const MAX_GRANT_LENGTH = 8000;
const MAX_IMAGES_BYTES = 256 * 1024;
/** The fields that can quote a server or a file. The next check compares the others, so a mask would break them. */
const PROSE = new Set(['message', 'location', 'why', 'syncError', 'undoneBy']);

/** Without the run's secrets, and with each text cut to a length that a person reads. */
export function redacted(
  status: ReportStatus,
  ctx: Pick<RunContext, 'describe' | 'redactInfo'>,
): ReportStatus {
  const cut = (text: string) => truncateMiddle(text, MAX_TEXT_LENGTH);
  const cleanFaults = (faults: Fault[] | undefined) =>
    faults?.map(({ message, fix, grant, ...fault }) => ({
      ...fault,
      message: cut(ctx.describe(message)),
      fix: fix && cut(ctx.describe(fix)),
      // A Grant that was cut or masked would give other rights.
      grant: grant && JSON.stringify(grant).length <= MAX_GRANT_LENGTH ? grant : undefined,
    }));
  const cleanImage = ({ faults, passedOver, phase, ...texts }: ImageStatus): ImageStatus => ({
    ...mapTexts({ ...texts, passedOver: passedOver?.slice(0, MAX_PASSED_OVER) }, (text, key) =>
      cut(PROSE.has(key) ? ctx.redactInfo(text) : redact(text)),
    ),
    phase,
    faults: cleanFaults(faults),
  });
  return { ...status, faults: cleanFaults(status.faults), images: status.images?.map(cleanImage) };
}

/** As much of a status as is stored. Images with a fault are the last to be left out. */
export function bounded(status: ReportStatus): ReportStatus {
  const all = (status.images ?? []).map((image) => ({
    ...image,
    faults: image.faults?.slice(0, MAX_FAULTS),
  }));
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
    conditions: status.conditions?.map((one) => ({
      ...one,
      message: truncateMiddle(one.message, MAX_TEXT_LENGTH),
    })),
    faults: status.faults?.slice(0, MAX_FAULTS),
    images: all.filter((image) => fitting.has(image)),
    imagesOmitted: (status.imagesOmitted ?? 0) + all.length - fitting.size || undefined,
  };
}

function mapTexts<T>(value: T, change: (text: string, key: string) => string, key = ''): T {
  if (typeof value === 'string') return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, key)) as T;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([name, item]) => [name, mapTexts(item, change, name)]);
  return Object.fromEntries(entries) as T;
}
