/** Servers put times, addresses and request IDs in their errors. As news, each would cost a write and a Warning. */
import type { Fault, ReportStatus } from '../../api/application-report.ts';

const VARYING = new RegExp(
  [
    String.raw`(?:\d{4}-\d\d-\d\d[T ]|\b)\d\d?:\d\d:\d\d(?:\.\d+)?`,
    String.raw`(?<=[\s(=])(?:\d{1,9}(?:\.\d{1,9})? ?(?:[nµm]?s|m|h|(?:milli)?seconds?)){1,3}\b`,
    String.raw`(?:\b\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,39}\])(?::| port )\d+`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
  ].join('|'),
  'gi',
);

/** Equal for two texts that say the same. */
export function withoutVarying(text: string): string {
  return text.replace(VARYING, '#');
}

/** `found`, in the earlier words wherever it says the same. */
export function withSteadyTexts(found: ReportStatus, earlier: ReportStatus | undefined): ReportStatus {
  const images = found.images?.map((image) => {
    const before = earlier?.images?.find(
      ({ name, chosen }) => name === image.name && chosen === image.chosen,
    );
    return {
      ...image,
      message: isSameText(image.message, before?.message) ? before?.message : image.message,
      faults: steadyFaults(image.faults, before?.faults),
    };
  });
  return { ...found, images, faults: steadyFaults(found.faults, earlier?.faults) };
}

function steadyFaults(found: Fault[] | undefined, earlier: readonly Fault[] = []): Fault[] | undefined {
  const unused = new Set(earlier);
  return found?.map((fault) => {
    // A rate limit is in turn the registry's answer and the client's own refusal to ask.
    const same = [...unused].find(
      ({ reason, message }) =>
        reason === fault.reason && (reason === 'RateLimited' || isSameText(message, fault.message)),
    );
    if (same) unused.delete(same);
    return { ...fault, message: same?.message ?? fault.message };
  });
}

function isSameText(one = '', other = ''): boolean {
  return one === other || withoutVarying(one) === withoutVarying(other);
}
