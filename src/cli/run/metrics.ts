import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Histogram, register } from 'prom-client';
import { isSuspended } from '../../api/common-fields.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { processesStarted } from '../../clients/exec/run.ts';
import type { RunReport } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { LeaderElection } from './leader-election.ts';
import { sendText } from './servers.ts';

const BUCKETS = [0.01, 0.05, 0.25, 1, 5, 30, 120, 600];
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
  const objects = () => sources.loops().flatMap((loop) => loop.objects());
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  registerProcessState(sources);
  registerObjectState(objects);
  const observers = [registerKindRuns(), registerObjectRuns(objects)];
  return {
    onRun(report) {
      for (const observe of observers) observe(report);
    },
    handler(request, response) {
      if (request.url?.split('?')[0] !== '/metrics') return sendText(response, 404, 'not found');
      register.metrics().then(
        (text) => sendText(response, 200, text, register.contentType),
        () => sendText(response, 500, 'the metrics could not be collected'),
      );
    },
  };
}

function registerKindRuns(): Metrics['onRun'] {
  const runs = new Counter({
    name: 'controller_runtime_reconcile_total',
    help: 'Runs, by kind and result.',
    labelNames: ['controller', 'result'],
  });
  const errors = new Counter({
    name: 'controller_runtime_reconcile_errors_total',
    help: 'Runs that will be retried.',
    labelNames: ['controller'],
  });
  const times = new Histogram({
    name: 'controller_runtime_reconcile_time_seconds',
    help: 'How long runs took, by kind.',
    labelNames: ['controller'],
    buckets: BUCKETS,
  });
  return ({ kind, seconds, result }) => {
    const controller = kind.toLowerCase();
    runs.inc({ controller, result });
    errors.inc({ controller }, result === 'error' ? 1 : 0);
    times.observe({ controller }, seconds);
  };
}

function registerObjectRuns(objects: () => KubeObject[]): Metrics['onRun'] {
  const series = new Map<string, Record<(typeof objectLabels)[number], string>>();
  let sweepAt = NEW_SERIES_PER_SWEEP;
  const sweep = () => {
    const live = new Set(objects().map((object) => formatRef(refOf(object))));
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

function registerObjectState(objects: () => KubeObject[]): void {
  const labelsOf = ({ kind, metadata: { name, namespace = '' } }: KubeObject) => ({ kind, name, namespace });
  new Gauge({
    name: 'gotk_reconcile_condition',
    help: "1 for the status that an object's Ready condition has, and 0 for the others.",
    labelNames: [...objectLabels, 'type', 'status'],
    collect() {
      this.reset();
      for (const object of objects()) {
        const ready = storedCondition(object, 'Ready');
        for (const status of ready ? ['True', 'False', 'Unknown'] : [])
          this.set({ ...labelsOf(object), type: 'Ready', status }, Number(ready?.status === status));
      }
    },
  });
  new Gauge({
    name: 'gotk_suspend_status',
    help: '1 if the object is suspended.',
    labelNames: objectLabels,
    collect() {
      this.reset();
      for (const object of objects()) this.set(labelsOf(object), Number(isSuspended(object)));
    },
  });
}

function registerProcessState({ loops, election }: MetricSources): void {
  new Gauge({
    name: 'workqueue_depth',
    help: 'Objects that wait for a worker, by kind.',
    labelNames: ['name'],
    collect() {
      for (const loop of loops()) this.set({ name: loop.definition.type.kind.toLowerCase() }, loop.depth);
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
