import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { silentLogger } from '../../src/base/log.ts';
import { type WebhookHandler, WebhookServer } from '../../src/engine/webhooks/server.ts';
import { serve } from '../clients/http/serve.ts';
import { stopClock, times } from './support.ts';

const accept: WebhookHandler = async () => ({ status: 200, text: 'ok' });

async function receiving(hook = accept) {
  const webhooks = new WebhookServer(silentLogger);
  webhooks.add('/busy', 'team-a', hook);
  webhooks.add('/other', 'team-b', accept);
  const { url, server } = await serve(webhooks.handler);
  stopClock();

  /** Sends the start of the body `{}`, and resolves once the server has all that was sent. */
  return async (path: string, start = '{}', length = 2) => {
    const sending = request(url + path, {
      method: 'POST',
      headers: { 'content-length': length },
      agent: false,
    });
    const answer = once(
      sending.on('error', () => {}),
      'response',
    ).then(async ([response]) => `${response.statusCode} ${(await text(response)).trim()}`);
    sending.write(start);
    const [received] = (await once(server, 'request')) as [IncomingMessage];
    while (start === '{}' && !received.complete) await nextTurn();
    return { answer, finish: () => sending.end('}') };
  };
}

test('a body may take up to 30 seconds', async () => {
  const post = await receiving();
  const slow = await post('/busy', '{');
  vi.advanceTimersByTime(29_999);
  slow.finish();
  expect(await slow.answer).toBe('200 ok');
});

test('senders that stall are refused after 30 seconds, and hold up nobody, even on their own path', async () => {
  const post = await receiving();
  const stalled = [];
  for (let count = 0; count < 9; count++) stalled.push(await post('/busy', '{'));
  for (const path of ['/busy', '/other']) expect(await (await post(path)).answer).toBe('200 ok');

  vi.advanceTimersByTime(30_000);
  expect(await Promise.all(stalled.map(({ answer }) => answer))).toEqual(
    times(9, () => expect.stringMatching(/^408 the body did not arrive within 30s. Check/)),
  );
});

test('when 48 MiB of bodies are pending, the oldest of the busiest namespace is refused', async () => {
  const post = await receiving();
  const slow = await post('/other', '{');
  const large = ' '.repeat(3 * 1024 * 1024 - 1);
  const oldest = await post('/busy', large, large.length + 1);
  for (let count = 0; count < 16; count++)
    void (await post('/busy', large, large.length + 1)).answer.catch(() => {});
  expect(await oldest.answer).toMatch(/^503 too many webhooks/);
  slow.finish();
  expect(await slow.answer).toBe('200 ok');
});

test('one path handles 8 webhooks at once, and the rest wait', async () => {
  const held: Array<() => void> = [];
  let isHolding = true;
  const post = await receiving(async (delivery) => {
    if (isHolding) await new Promise<void>((release) => held.push(release));
    return accept(delivery);
  });
  const posts = [];
  for (let count = 0; count < 10; count++) posts.push(await post('/busy'));
  // It was sent last, so any of those that had a turn has reached its hook.
  await (await post('/other')).answer;
  expect(held).toHaveLength(8);

  isHolding = false;
  for (const release of held) release();
  expect(await Promise.all(posts.map(({ answer }) => answer))).toEqual(times(10, () => '200 ok'));
});
