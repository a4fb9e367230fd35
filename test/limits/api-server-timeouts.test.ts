/** An API server that falls silent. */

import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { kubeconfigOf } from '../../lab/kube-client.ts';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { describeError, type Failure } from '../../src/base/failure.ts';
import { withSession } from '../../src/cli/cluster/session.ts';
import { readJson, readJsonLines } from '../../src/clients/kube/response.ts';
import { KubeTransport } from '../../src/clients/kube/transport.ts';
import { temporaryFolder, writeFiles } from '../clients/git/backend.ts';
import { serve } from '../clients/http/serve.ts';
import { expectRefusal, signal } from './support.ts';

// One clock for the file: undici has one timer for all its deadlines, which it makes once and keeps.
beforeAll(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));

afterAll(() => void vi.useRealTimers());

/** undici's deadlines are exact to about a second. */
const waitJustUnder = (seconds: number) => vi.advanceTimersByTime((seconds - 2) * 1000);
const waitJustOver = (seconds: number) => vi.advanceTimersByTime((seconds + 2) * 1000);

/** Resolves once the server has the request. */
async function ask({ stream = false } = {}) {
  const { url, server } = await serve(() => {});
  const credentials = { current: async () => ({}), invalidate: () => false };
  const transport = new KubeTransport({ guard: UNGUARDED, server: new URL(url), credentials });
  onTestFinished(() => transport.close());
  const asked = transport.send({ method: 'GET', path: '/', repeatable: true, stream, signal });
  const [, reply] = await once(server, 'request');
  return { asked, reply: reply as ServerResponse };
}

test('an answer may take up to 70 seconds', async () => {
  const { asked, reply } = await ask();
  waitJustUnder(70);
  reply.end('{}');
  expect(await readJson(await asked)).toEqual({});
});

test('after 70 seconds with no answer, the cluster counts as unreachable', async () => {
  const { asked, reply } = await ask();
  waitJustOver(70);
  reply.end('{}');
  const failure = (await asked.catch((error: unknown) => error)) as Failure;
  expect(`${failure.reason}: ${describeError(failure)}`).toMatch(
    /^ClusterUnreachable: the API server at \S+ did not answer within 70s. Check the load/,
  );
});

test('an answer that stops halfway is given 70 seconds', async () => {
  const { asked, reply } = await ask();
  reply.write('{');
  const reading = readJson(await asked);
  waitJustOver(70);
  reply.end('}');
  await expectRefusal(() => reading, 'answer stopped halfway for 70s');
});

test('a watch lasts while it hears something every 150 seconds, and no longer', async () => {
  const { asked, reply } = await ask({ stream: true });
  reply.flushHeaders();
  const events = readJsonLines(await asked);
  const nextEvent = () => {
    reply.write('{}\n');
    return events.next();
  };
  for (let round = 0; round < 3; round++) {
    waitJustUnder(150);
    expect((await nextEvent()).value).toEqual({});
  }
  waitJustOver(150);
  await expect(nextEvent()).rejects.toThrow('sent nothing on a watch for 150s');
});

test('a command that meets its --timeout leaves no request to keep it alive', async () => {
  const { url, server } = await serve(() => {});
  const folder = await temporaryFolder();
  await writeFiles(folder, { config: kubeconfigOf({ server: url, ca: '', token: 'a' }) });
  const command = withSession({ kubeconfig: join(folder, 'config'), timeout: 5000 }, async () => {});
  const [, reply] = await once(server, 'request');
  const hungUp = once(reply, 'close');
  vi.advanceTimersByTime(5000);
  await expectRefusal(() => command, 'gave up after 5s');
  await hungUp;
});
