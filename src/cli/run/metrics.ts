import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { processesStarted } from '../../exec/run.ts';
import type { RunReport } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';
import { answer } from './servers.ts';

export interface Metrics {
  onRun(report: RunReport): void;
  handler: RequestListener;
}

/** Prometheus metrics, under Flux's and controller-runtime's names where they have one. */
export function createMetrics(loops: () => readonly Loop[]): Metrics {
  const register = new Registry();
  const registers = [register];
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  const runs = new Counter({
    name: 'controller_runtime_reconcile_total',
    help: 'Runs, by kind and result.',
    labelNames: ['controller', 'result'],
    registers,
  });
  const durations = new Histogram({
    name: 'gotk_reconcile_duration_seconds',
    help: 'How long runs took, by kind.',
    labelNames: ['kind'],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30, 120, 600],
    registers,
  });
  new Gauge({
    name: 'workqueue_depth',
    help: 'Objects that wait for a worker, by kind.',
    labelNames: ['name'],
    registers,
    collect() {
      for (const loop of loops()) this.set({ name: loop.definition.type.kind.toLowerCase() }, loop.depth);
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

  return {
    onRun({ kind, seconds, result }) {
      runs.inc({ controller: kind.toLowerCase(), result });
      durations.observe({ kind }, seconds);
    },
    handler(request, response) {
      if (request.url?.split('?')[0] !== '/metrics') return answer(response, 404, 'not found');
      register.metrics().then(
        (text) => answer(response, 200, text, register.contentType),
        () => answer(response, 500, 'the metrics could not be collected'),
      );
    },
  };
}
