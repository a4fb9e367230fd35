import { join } from 'node:path';
import { fairleadBin } from './controller.ts';
import { Daemon, temporaryFolder } from './daemon.ts';

export interface Ui {
  daemon: Daemon;
  /** The newest link that it has printed. Each works once. */
  link(): string;
  stop(): Promise<void>;
}

/** Starts a real `fairlead ui`, and waits for its first link. */
export async function startUi(kubeconfig: string, args: readonly string[] = []): Promise<Ui> {
  const folder = temporaryFolder('ui');
  const link = () =>
    daemon
      .log()
      .match(/http:\S+#token=\S+(?=\n)/g)
      ?.at(-1) ?? '';
  const daemon: Daemon = new Daemon({
    program: process.execPath,
    args: [fairleadBin, 'ui', '--kubeconfig', kubeconfig, ...args],
    logFile: join(folder.path, 'ui.log'),
    isReady: async () => link() !== '',
  });
  const stop = async () => {
    await daemon.stop();
    await folder.remove();
  };
  try {
    await daemon.start();
    return { daemon, link, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
