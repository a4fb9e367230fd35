import { errorCode, Failure, type FailureCode, messageOf } from '../../base/failure.ts';
import { ProxyError } from './socket.ts';

const advice: ReadonlyArray<readonly [symptom: RegExp, fix: string, code?: FailureCode]> = [
  [/ENOTFOUND|EAI_AGAIN/, 'Check the host name, and that DNS works from here'],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    'The server speaks plain HTTP: use an http:// URL, or set spec.insecure',
    'PlainHttp',
  ],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew the server's certificate, or correct this machine's clock"],
  [/ALTNAME_INVALID/, "Use a host name that the server's certificate lists"],
  [
    /ALERT_.*(?:CERTIFICATE|UNKNOWN_CA)/,
    'Give a client certificate that the server accepts, as tls.crt and tls.key',
  ],
  [
    /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/,
    "Give the server's certificate authority as ca.crt in the Secret for TLS (certSecretRef)",
    'UntrustedCertificate',
  ],
  [/UND_ERR_INVALID_ARG/, 'Remove line breaks and other control characters from the credentials and headers'],
];

/** Go's words for the commonest causes, which Alerts' exclusion lists match. */
const goWords: Readonly<Record<string, (target: string) => string>> = {
  ENOTFOUND: (host) => `dial tcp: lookup ${host}: no such host`,
  EAI_AGAIN: (host) => `dial tcp: lookup ${host}: server misbehaving`,
  ECONNREFUSED: (address) => `dial tcp ${address}: connect: connection refused`,
  EHOSTUNREACH: (address) => `dial tcp ${address}: connect: no route to host`,
  ENETUNREACH: (address) => `dial tcp ${address}: connect: network is unreachable`,
  ETIMEDOUT: (address) => `dial tcp ${address}: i/o timeout`,
};

function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join('; ');
  const cause = messageOf(error).trim();
  const [, code = '', target = ''] = /^(?:getaddrinfo|connect) (\w+) (\S+)/.exec(cause) ?? [];
  if (errorCode(error) === 'UND_ERR_CONNECT_TIMEOUT') return `dial tcp: i/o timeout: ${cause}`;
  if (errorCode(error) === 'ECONNRESET') return `connection reset by peer: ${cause}`;
  return goWords[code]?.(target) ?? cause;
}

/** Says why a request got no answer, and what usually helps. */
export function networkFailure(label: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const cause = causeOf(error);
  if (error instanceof ProxyError) {
    return new Failure('ConnectionFailed', `cannot reach ${label}: ${cause}`, {
      fix: "Check the proxy's address and credentials, and that its certificate authority is trusted",
      cause: error,
    });
  }
  const symptom = `${errorCode(error)} ${cause}`;
  const [, fix, code] = advice.find(([pattern]) => pattern.test(symptom)) ?? [];
  return new Failure('ConnectionFailed', `cannot reach ${label}: ${cause}`, {
    code,
    fix: fix ?? 'Check the address, and that the server is up and reachable from here',
    cause: error,
  });
}
