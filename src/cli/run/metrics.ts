import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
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

/** Prometheus metrics, under Flux's and controller-runtime's names where they have one. */
export function createMetrics(sources: MetricSources): Metrics {
  const register = new Registry();
  const objects = () => sources.loops().flatMap((loop) => loop.objects());
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  registerProcessState(register, sources);
  registerObjectState(register, objects);
  const observers = [registerKindRuns(register), registerObjectRuns(register, objects)];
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

function registerKindRuns(register: Registry): Metrics['onRun'] {
  const common = { labelNames: ['controller'], registers: [register] };
  const runs = new Counter({
    ...common,
    name: 'controller_runtime_reconcile_total',
    help: 'Runs, by kind and result.',
    labelNames: ['controller', 'result'],
  });
  const errors = new Counter({
    ...common,
    name: 'controller_runtime_reconcile_errors_total',
    help: 'Runs that will be retried.',
  });
  const times = new Histogram({
    ...common,
    name: 'controller_runtime_reconcile_time_seconds',
    help: 'How long runs took, by kind.',
    buckets: BUCKETS,
  });
  return ({ kind, seconds, result }) => {
    const controller = kind.toLowerCase();
    runs.inc({ controller, result });
    errors.inc({ controller }, result === 'error' ? 1 : 0);
    times.observe({ controller }, seconds);
  };
}

function registerObjectRuns(register: Registry, objects: () => KubeObject[]): Metrics['onRun'] {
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
    registers: [register],
    collect: sweep,
  });
  return ({ kind, name, namespace, seconds }) => {
    const labels = { kind, name, namespace };
    series.set(formatRef(labels), labels);
    durations.observe(labels, seconds);
    if (series.size > sweepAt) sweep();
  };
}

function registerObjectState(register: Registry, objects: () => KubeObject[]): void {
  const labelsOf = ({ kind, metadata: { name, namespace = '' } }: KubeObject) => ({ kind, name, namespace });
  new Gauge({
    name: 'gotk_reconcile_condition',
    help: "1 for the status that an object's Ready condition has, and 0 for the others.",
    labelNames: [...objectLabels, 'type', 'status'],
    registers: [register],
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
    registers: [register],
    collect() {
      this.reset();
      for (const object of objects()) this.set(labelsOf(object), Number(isSuspended(object)));
    },
  });
}

function registerProcessState(register: Registry, { loops, election }: MetricSources): void {
  const registers = [register];
  new Gauge({
    name: 'workqueue_depth',
    help: 'Objects that wait for a worker, by kind.',
    labelNames: ['name'],
    registers,
    collect() {
      for (const loop of loops()) this.set({ name: loop.definition.type.kind.toLowerCase() }, loop.depth);
    },
  });
  new Gauge({
    name: 'leader_election_master_status',
    help: '1 while this replica holds the Lease.',
    labelNames: ['name'],
    registers,
    collect() {
      const { name, isLeading } = election() ?? {};
      if (name) this.set({ name }, Number(isLeading));
    },
  });
  new Counter({
    name: 'fairlead_processes_started_total',
    help: 'Child processes started, by program.',
    labelNames: ['program'],
    registers,
    collect() {
      this.reset();
      for (const [program, started] of processesStarted()) this.inc({ program }, started);
    },
  });
}
