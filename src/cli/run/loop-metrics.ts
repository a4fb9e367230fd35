/** controller-runtime's metrics of controllers and their work queues, with its labels and buckets. */
import { Counter, exponentialBuckets, Gauge, Histogram } from 'prom-client';
import type { RunReport } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';
import type { QueueStats } from '../../runtime/queue.ts';

const RUN_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5,
  1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];
const QUEUE_BUCKETS = exponentialBuckets(1e-8, 10, 12);
const RESULTS = ['success', 'requeue', 'requeue_after', 'error'] satisfies RunReport['result'][];
/** controller-runtime's default priority, and the low one that it gives to objects that haven't changed. */
const PRIORITIES = { change: '0', routine: '-100' } satisfies Record<keyof QueueStats['depth'], string>;

const byController = ['controller'] as const;
const byQueue = ['name', 'controller'] as const;

const samples: Record<string, { help: string; read(stats: QueueStats): number }> = {
  controller_runtime_active_workers: {
    help: 'Runs that hold a worker. A run that only waits holds none.',
    read: ({ workers }) => workers,
  },
  controller_runtime_max_concurrent_reconciles: {
    help: 'The usual number of workers.',
    read: ({ concurrency }) => concurrency,
  },
  workqueue_unfinished_work_seconds: {
    help: 'How long the runs in progress have taken so far, in sum.',
    read: ({ runningSeconds }) => runningSeconds.reduce((sum, seconds) => sum + seconds, 0),
  },
  workqueue_longest_running_processor_seconds: {
    help: 'How long the oldest run in progress has taken so far.',
    read: ({ runningSeconds }) => runningSeconds.reduce((most, seconds) => Math.max(most, seconds), 0),
  },
  workqueue_adds_total: { help: 'Runs that were queued.', read: ({ adds }) => adds },
  workqueue_retries_total: {
    help: 'Runs that were scheduled for later, after a failure or for the interval.',
    read: ({ delayedAdds }) => delayedAdds,
  },
};

const controllerOf = (loop: Loop) => loop.definition.type.kind.toLowerCase();

/** Returns the observer of finished runs. */
export function registerLoopMetrics(loops: () => readonly Loop[]): (report: RunReport) => void {
  registerQueueState(loops);
  const runs = new Counter({
    name: 'controller_runtime_reconcile_total',
    help: 'Runs, by kind and result.',
    labelNames: [...byController, 'result'],
    // A series that starts at 1 would hide the first error from `increase`.
    collect() {
      for (const controller of loops().map(controllerOf))
        for (const result of RESULTS) this.inc({ controller, result }, 0);
    },
  });
  const errors = new Counter({
    name: 'controller_runtime_reconcile_errors_total',
    help: 'Runs that failed, and will be retried.',
    labelNames: byController,
    collect() {
      for (const controller of loops().map(controllerOf)) this.inc({ controller }, 0);
    },
  });
  const runTimes = new Histogram({
    name: 'controller_runtime_reconcile_time_seconds',
    help: 'How long runs took, by kind.',
    labelNames: byController,
    buckets: RUN_BUCKETS,
  });
  const queueHistogram = (name: string, help: string) =>
    new Histogram({ name, help, labelNames: byQueue, buckets: QUEUE_BUCKETS });
  const waits = queueHistogram('workqueue_queue_duration_seconds', 'How long runs waited to start.');
  const work = queueHistogram('workqueue_work_duration_seconds', 'How long runs took.');
  return ({ kind, seconds, queuedSeconds, result }) => {
    const controller = kind.toLowerCase();
    runs.inc({ controller, result });
    if (result === 'error') errors.inc({ controller });
    runTimes.observe({ controller }, seconds);
    waits.observe({ name: controller, controller }, queuedSeconds);
    work.observe({ name: controller, controller }, seconds);
  };
}

function registerQueueState(loops: () => readonly Loop[]): void {
  for (const [name, { help, read }] of Object.entries(samples)) {
    const labelNames = name.startsWith('workqueue_') ? byQueue : byController;
    const metric: Counter | Gauge = new (name.endsWith('_total') ? Counter : Gauge)({
      name,
      help,
      labelNames,
      collect() {
        metric.reset();
        for (const loop of loops())
          metric.inc(
            Object.fromEntries(labelNames.map((label) => [label, controllerOf(loop)])),
            read(loop.stats),
          );
      },
    });
  }
  new Gauge({
    name: 'workqueue_depth',
    help: 'Objects that wait for a worker.',
    labelNames: [...byQueue, 'priority'],
    collect() {
      this.reset();
      for (const loop of loops()) {
        const [controller, { depth }] = [controllerOf(loop), loop.stats];
        this.set({ name: controller, controller, priority: PRIORITIES.change }, depth.change);
        this.set({ name: controller, controller, priority: PRIORITIES.routine }, depth.routine);
      }
    },
  });
}
