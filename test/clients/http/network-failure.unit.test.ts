import { expect, test } from 'vitest';
import { networkFailure } from '../../../src/clients/http/network-failure.ts';

const systemError = (code: string, message: string) => Object.assign(new Error(message), { code });
const timedOut = systemError('ETIMEDOUT', 'connect ETIMEDOUT 127.0.0.1:443');

test.each([
  [/lookup charts\.test: no such host/, systemError('ENOTFOUND', 'getaddrinfo ENOTFOUND charts.test')],
  [/lookup charts\.test: server misbehaving/, systemError('EAI_AGAIN', 'getaddrinfo EAI_AGAIN charts.test')],
  [/dial.*tcp.*timeout/, timedOut],
  [/dial.*tcp.*timeout/, new AggregateError([timedOut, timedOut])],
  [/dial.*tcp.*timeout/, systemError('UND_ERR_CONNECT_TIMEOUT', 'Connect Timeout Error')],
  [/connection reset by peer/, systemError('ECONNRESET', 'read ECONNRESET')],
])('a filter that was written for Flux, %s, matches', (pattern, error) => {
  expect(networkFailure('the index', error).message).toMatch(pattern);
});
