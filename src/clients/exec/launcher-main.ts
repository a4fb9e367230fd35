/** The launcher's entry point. Keep it small: more memory makes every fork slower. */
import { setFlagsFromString } from 'node:v8';
import { errorCode, messageOf } from '../../base/failure.ts';
import { type ChildHandle, type SpawnOptions, startChild } from './child.ts';
import type { LauncherEvent, LauncherRequest } from './launcher.ts';

const children = new Map<number, ChildHandle>();

// The launcher spends its time in the kernel, so the optimizing compiler would only add memory.
// Not set on the command line, where a flag that V8 has removed would prevent startup.
setFlagsFromString('--max-optimized-bytecode-size=0');
setFlagsFromString('--optimize-for-size');
process.title = 'fairlead-launcher';
// However the controller ends, its programs end too.
process.on('disconnect', () => process.exit());
process.on('message', (request: LauncherRequest) => {
  if ('launch' in request) start(request.id, request.launch);
  else children.get(request.id)?.kill(request.kill);
});

function start(id: number, launch: SpawnOptions): void {
  const finish = (last: LauncherEvent) => {
    children.delete(id);
    void send(last);
  };
  const failed = (error: unknown) => finish({ id, error: messageOf(error), errorCode: errorCode(error) });
  try {
    const child = startChild(launch, {
      started: (pid) => void send({ id, pid }),
      output: (stream, chunk) => send({ id, stream, chunk }),
      ended: (code, signal) => finish({ id, code, signal }),
      failed,
    });
    children.set(id, child);
  } catch (error) {
    failed(error);
  }
}

function send(event: LauncherEvent): Promise<void> {
  return new Promise((sent) => process.send?.(event, () => sent()));
}
