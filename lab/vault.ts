import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LOOPBACK_ONLY_ENV } from '../src/engine/render/kustomize/offline.ts';
import { Daemon, freePort, temporaryFolder } from './daemon.ts';
import { randomName } from './keys.ts';
import { serviceProgram } from './tools.ts';

export interface Vault {
  url: string;
  rootToken: string;
  /** Writes to a path below /v1/ as root, and returns the answer. */
  write(path: string, body?: object): Promise<unknown>;
  stop(): Promise<void>;
}

/** The real Vault in its development mode, with the transit engine at `transit`. */
export async function startVault(): Promise<Vault> {
  const folder = temporaryFolder('vault');
  const host = `127.0.0.1:${await freePort()}`;
  const url = `http://${host}`;
  const rootToken = `root-${randomName()}`;
  const config = join(folder.path, 'config.json');
  // A cluster would listen on the next port too.
  await writeFile(config, JSON.stringify({ disable_clustering: true }));
  const write = async (path: string, body: object = {}) => {
    const headers = { 'x-vault-token': rootToken };
    const response = await fetch(`${url}/v1/${path}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Vault answered ${response.status} for ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
  const daemon = new Daemon({
    program: serviceProgram('vault'),
    args: [
      ...['server', '-dev', '-dev-no-store-token', `-dev-listen-address=${host}`],
      ...[`-dev-root-token-id=${rootToken}`, `-config=${config}`],
    ],
    env: {
      ...LOOPBACK_ONLY_ENV,
      HOME: folder.path,
      // Vault links Snowflake's driver, which would ask the clouds' metadata addresses where it runs.
      SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
      // That driver's keyring would start a session bus.
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    },
    logFile: join(folder.path, 'vault.log'),
    isReady: () => write('sys/mounts/transit', { type: 'transit' }).then(() => true),
  });
  await daemon.start();
  const stop = async () => {
    await daemon.stop();
    await folder.remove();
  };
  return { url, rootToken, write, stop };
}
