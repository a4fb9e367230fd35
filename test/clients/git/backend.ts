import { execFile, spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'fairlead-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export type Files = Record<string, string | { link: string }>;

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await (typeof content === 'string' ? writeFile(path, content) : symlink(content.link, path));
  }
}

/** A repository on disk, at `/<name>` of its `handler`: git's own HTTP server, for tests that put a fault before it. */
export async function localRepository(name = 'repo', root?: string) {
  const parent = root ?? (await temporaryFolder());
  const folder = join(parent, name);
  await mkdir(folder);
  const gitWith = async (extra: Record<string, string>, ...args: string[]) =>
    (await promisify(execFile)('git', args, { cwd: folder, env: { ...env, ...extra } })).stdout.trim();
  const git = (...args: string[]) => gitWith({}, ...args);
  await git('init', '-q', '-b', 'main');
  const commit = async (files: Files, extra: Record<string, string> = {}) => {
    await writeFiles(folder, files);
    await git('add', '--ignore-removal', '.');
    await gitWith(extra, 'commit', '-q', '--allow-empty', '-m', `Change ${Object.keys(files).join(', ')}`);
    return git('rev-parse', 'HEAD');
  };
  return { parent, folder, git, gitWith, commit, handler: httpBackend(parent) };
}

function httpBackend(root: string): RequestListener {
  return async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...env,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
        GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
      },
    });
    request.pipe(backend.stdin.on('error', () => {}));
    const output = Buffer.concat(await backend.stdout.toArray());
    const split = output.indexOf('\r\n\r\n');
    const lines = output.toString('latin1', 0, split).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
  };
}
