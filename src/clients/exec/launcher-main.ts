/** The launcher's process. Whatever it loads or keeps makes every fork slower. */
import { setFlagsFromString } from 'node:v8';
import { codeOf, messageOf } from '../../base/failure.ts';
import { type Child, type Launch, startChild } from './child.ts';
import type { Order, Report } from './launcher.ts';

const children = new Map<number, Child>();

// Its time goes to the kernel, so the optimizing compiler would only add to its memory. Not set on the command line,
// where a flag that V8 has dropped would keep it from starting.
setFlagsFromString('--max-optimized-bytecode-size=0');
setFlagsFromString('--optimize-for-size');
process.title = 'fairlead-launcher';
// However the controller ends, its programs end too.
process.on('disconnect', () => process.exit());
process.on('message', (order: Order) => {
  if ('launch' in order) start(order.id, order.launch);
  else children.get(order.id)?.end(order.end);
});

function start(id: number, launch: Launch): void {
  const conclude = (last: Report) => {
    children.delete(id);
    void send(last);
  };
  const failed = (error: unknown) => conclude({ id, error: messageOf(error), errorCode: codeOf(error) });
  try {
    const child = startChild(launch, {
      started: (pid) => void send({ id, pid }),
      output: (stream, chunk) => send({ id, stream, chunk }),
      ended: (code, signal) => conclude({ id, code, signal }),
      failed,
    });
    children.set(id, child);
  } catch (error) {
    failed(error);
  }
}

function send(report: Report): Promise<void> {
  return new Promise((sent) => process.send?.(report, () => sent()));
}
