/** The parts of an Application's status that Fairlead reads. Parsing drops the rest, and so trims the cache. */
import { z } from 'zod';

/** A part that another version of Argo CD writes differently must not hide the others. */
const part = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);

const text = z.string().optional();
const revisions = { revision: text, revisions: z.array(z.string()).optional() };
const sources = { source: z.unknown().optional(), sources: z.array(z.unknown()).optional() };

const resource = z.object({
  kind: text,
  namespace: text,
  name: text,
  status: text,
  requiresPruning: z.boolean().optional(),
});
type Resource = z.infer<typeof resource>;

/** The list is most of an Application. Of it, only child Applications keep their names, and repeats go. */
function notable(resources: Resource[]): Resource[] {
  const kept = resources
    .filter(({ kind, status }) => kind === 'Application' || kind === 'CronJob' || status === 'OutOfSync')
    .map(({ namespace, name, ...rest }) =>
      rest.kind === 'Application' ? { ...rest, namespace, name } : rest,
    );
  return [...new Map(kept.map((one) => [JSON.stringify(one), one])).values()];
}

export const applicationStatus = z
  .object({
    sourceType: text,
    sourceTypes: z.array(z.string()).optional(),
    summary: part({ images: z.array(z.string()).optional() }),
    sync: part({ status: text, ...revisions, comparedTo: part(sources) }),
    health: part({ status: text, lastTransitionTime: text.catch(undefined) }),
    conditions: z
      .array(z.object({ type: z.string(), message: z.string().default('') }))
      .optional()
      .catch(undefined),
    operationState: part({
      phase: text,
      message: text,
      retryCount: z.number().optional(),
      startedAt: text,
      finishedAt: text,
      operation: part({ sync: part({ ...revisions, ...sources }) }),
      syncResult: part({ ...revisions, ...sources }),
    }),
    sourceHydrator: part({
      currentOperation: part({
        phase: text,
        message: text,
        startedAt: text,
        drySHA: text,
        hydratedSHA: text,
        sourceHydrator: part({ drySource: z.unknown().optional() }),
      }),
    }),
    resources: z.array(resource).transform(notable).optional().catch(undefined),
  })
  .catch({});
export type ApplicationStatus = z.infer<typeof applicationStatus>;
