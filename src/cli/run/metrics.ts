import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, exponentialBuckets, Gauge, Histogram, register } from 'prom-client';
import { formatRef } from '../../base/objects.ts';
import { processesStarted } from '../../clients/exec/run.ts';
import { requestCounts } from '../../clients/kube/request-counts.ts';
import type { RunReport } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';
import { type ObjectState, storedStateOf } from '../../runtime/metrics.ts';
import type { LeaderElection } from './leader-election.ts';
import { registerLoopMetrics } from './loop-metrics.ts';
import { sendText } from './servers.ts';

/** Flux's: ten, from 10 ms to 30 minutes. */
const BUCKETS = exponentialBuckets(0.01, (1800 / 0.01) ** (1 / 9), 10);
/** Without scrapes, the series of deleted objects are dropped after this many new ones. */
const NEW_SERIES_PER_SWEEP = 1000;
const objectLabels = ['kind', 'name', 'namespace'] as const;

export interface Metrics {
  onRun(report: RunReport): void;
  handler: RequestListener;
}

interface MetricSources {
  loops(): readonly Loop[];
  election(): LeaderElection | undefined;
}

/** Prometheus metrics, under Flux's and controller-runtime's names where they have one. Call it once. */
export function createMetrics(sources: MetricSources): Metrics {
  const objects = () => sources.loops().flatMap(measuredObjectsOf);
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  registerProcessState(sources);
  registerObjectState(objects);
  const observers = [registerLoopMetrics(sources.loops), registerObjectRuns(objects)];
  return {
    onRun(report) {
      for (const observe of observers) observe(report);
    },
    handler(request, response) {
      if (request.url?.split('?')[0] !== '/metrics') return sendText(response, 404, 'not found');
      registerOwnMetrics(sources.loops());
      register.metrics().then(
        (text) => sendText(response, 200, text, register.contentType),
        () => sendText(response, 500, 'the metrics could not be collected'),
      );
    },
  };
}

interface MeasuredObject extends ObjectState {
  labels: Record<(typeof objectLabels)[number], string>;
}

function measuredObjectsOf(loop: Loop): MeasuredObject[] {
  const { stateOf = storedStateOf } = loop.definition;
  return loop.objects().flatMap((object) => {
    const [state, { name, namespace = '' }] = [stateOf(object), object.metadata];
    return state ? { ...state, labels: { kind: object.kind, name, namespace } } : [];
  });
}

/** Registers those that are new: the loops start only once this replica leads. */
function registerOwnMetrics(loops: readonly Loop[]): void {
  for (const { type, read, ...options } of loops.flatMap(({ definition }) => definition.metrics ?? [])) {
    if (register.getSingleMetric(options.name)) continue;
    const metric: Counter | Gauge = new (type === 'counter' ? Counter : Gauge)({
      ...options,
      collect() {
        metric.reset();
        for (const { labels, value } of read()) metric.inc(labels, value);
      },
    });
  }
}

function registerObjectRuns(objects: () => MeasuredObject[]): Metrics['onRun'] {
  const series = new Map<string, MeasuredObject['labels']>();
  let sweepAt = NEW_SERIES_PER_SWEEP;
  const sweep = () => {
    const live = new Set(objects().map(({ labels }) => formatRef(labels)));
    for (const [key, labels] of series) if (!live.has(key) && series.delete(key)) durations.remove(labels);
    sweepAt = series.size + NEW_SERIES_PER_SWEEP;
  };
  const durations = new Histogram({
    name: 'gotk_reconcile_duration_seconds',
    help: 'How long runs took, by object.',
    labelNames: objectLabels,
    buckets: BUCKETS,
    collect: sweep,
  });
  return ({ kind, name, namespace, seconds }) => {
    const labels = { kind, name, namespace };
    series.set(formatRef(labels), labels);
    durations.observe(labels, seconds);
    if (series.size > sweepAt) sweep();
  };
}

function registerObjectState(objects: () => MeasuredObject[]): void {
  new Gauge({
    name: 'gotk_reconcile_condition',
    help: "1 for the status that an object's Ready condition has, and 0 for the others.",
    labelNames: [...objectLabels, 'type', 'status'],
    collect() {
      this.reset();
      for (const { labels, ready } of objects()) {
        for (const status of ready ? ['True', 'False', 'Unknown'] : [])
          this.set({ ...labels, type: 'Ready', status }, Number(ready === status));
      }
    },
  });
  new Gauge({
    name: 'gotk_suspend_status',
    help: '1 if the object is suspended.',
    labelNames: objectLabels,
    collect() {
      this.reset();
      for (const { labels, isSuspended } of objects()) this.set(labels, Number(isSuspended));
    },
  });
}

function registerProcessState({ election }: MetricSources): void {
  new Counter({
    name: 'rest_client_requests_total',
    help: 'Requests to API servers, by status code, method and host.',
    labelNames: ['code', 'method', 'host'],
    collect() {
      this.reset();
      for (const { labels, count } of requestCounts()) this.inc({ ...labels }, count);
    },
  });
  new Gauge({
    name: 'leader_election_master_status',
    help: '1 while this replica holds the Lease.',
    labelNames: ['name'],
    collect() {
      const { name, isLeading } = election() ?? {};
      if (name) this.set({ name }, Number(isLeading));
    },
  });
  new Counter({
    name: 'fairlead_processes_started_total',
    help: 'Child processes started, by program.',
    labelNames: ['program'],
    collect() {
      this.reset();
      for (const [program, started] of processesStarted()) this.inc({ program }, started);
    },
  });
}
