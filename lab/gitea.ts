import { mkdir, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { runCommand } from './command.ts';
import { Daemon, freePort, respondsOk, temporaryFolder } from './daemon.ts';
import { createSshKey, randomName } from './keys.ts';

export interface Credentials {
  username: string;
  password: string;
}

/** All that another process needs to use the server. The credentials are its administrator's. */
export interface GiteaAddress extends Credentials {
  url: string;
  sshUrl: string;
  knownHosts: string;
  /** The folder of its bare repositories. */
  repositories: string;
}

export interface RunningGitea {
  address: GiteaAddress;
  daemon: Daemon;
  stop(): Promise<void>;
}

/** An organisation whose packages need credentials. The administrator's own are public. */
export const PRIVATE_OWNER = 'private';

export async function startGitea(): Promise<RunningGitea> {
  const folder = temporaryFolder('gitea');
  const address = await configure(folder.path);
  const common = ['--work-path', folder.path, '--config', join(folder.path, 'app.ini')];
  const env = { HOME: folder.path, USER: userInfo().username, GOGC: '300' };
  const daemon = new Daemon({
    program: 'gitea',
    args: ['web', ...common],
    cwd: folder.path,
    env,
    logFile: join(folder.path, 'gitea.log'),
    isReady: () => respondsOk(`${address.url}/api/healthz`),
  });
  const stop = async () => {
    await daemon.stop();
    await folder.remove();
  };
  try {
    await daemon.start();
    const user = [
      '--username',
      address.username,
      '--password',
      address.password,
      '--email',
      'lab@example.com',
    ];
    await runCommand('gitea', ['admin', 'user', 'create', '--admin', ...user, ...common], { env });
    await giteaApi(address, 'POST', '/orgs', { username: PRIVATE_OWNER, visibility: 'private' });
    return { address, daemon, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Calls Gitea's REST API as its administrator. `path` starts after `/api/v1`. */
export async function giteaApi(
  gitea: GiteaAddress,
  method: string,
  path: string,
  body?: object,
): Promise<unknown> {
  const response = await fetch(`${gitea.url}/api/v1${path}`, {
    method,
    headers: { authorization: basicAuth(gitea), 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  const reply = await response.text();
  if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${reply}`);
  return reply ? JSON.parse(reply) : undefined;
}

export function basicAuth({ username, password }: Credentials): string {
  return `Basic ${btoa(`${username}:${password}`)}`;
}

async function configure(folder: string): Promise<GiteaAddress> {
  const [httpPort, sshPort, hostKey] = await Promise.all([freePort(), freePort(), createSshKey()]);
  await mkdir(join(folder, 'data'));
  await writeFile(join(folder, 'data', 'host-key'), hostKey.privateKey, { mode: 0o600 });
  await writeFile(join(folder, 'app.ini'), settings(folder, httpPort, sshPort));
  return {
    url: `http://127.0.0.1:${httpPort}`,
    sshUrl: `ssh://git@127.0.0.1:${sshPort}`,
    knownHosts: `[127.0.0.1]:${sshPort} ${hostKey.publicKey}\n`,
    repositories: join(folder, 'repositories'),
    username: 'lab',
    password: randomName(12),
  };
}

/** Offline and on loopback, with CPU-heavy features and fsync turned off. */
function settings(folder: string, httpPort: number, sshPort: number): string {
  return `APP_NAME = Fairlead lab
RUN_MODE = prod
RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = ${process.getuid?.() === 0}

[server]
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:${httpPort}/
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${httpPort}
OFFLINE_MODE = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort}
SSH_SERVER_HOST_KEYS = host-key

[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000

[repository]
ROOT = ${join(folder, 'repositories')}
DEFAULT_BRANCH = main

[repository.signing]
SIGNING_KEY = none

[git.config]
core.fsync = none
gc.auto = 0
maintenance.auto = false
receive.autogc = false

[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$32

[service]
DISABLE_REGISTRATION = true

[webhook]
ALLOWED_HOST_LIST = loopback

[indexer]
ISSUE_INDEXER_TYPE = db

[queue]
TYPE = channel

[oauth2]
ENABLED = false

[actions]
ENABLED = false

[mirror]
ENABLED = false

[cron]
ENABLED = false

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Warn
logger.router.MODE =
`;
}
