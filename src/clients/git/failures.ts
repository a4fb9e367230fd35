import { Failure, type FailureCode } from '../../base/failure.ts';
import { redact } from '../../base/redact.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { Retries } from '../http/retry.ts';
import { parseGitUrl } from './remote.ts';

/** The clone on disk is unusable. GitCache catches this and clones again. */
export class DamagedClone extends Failure {
  constructor(detail: string) {
    super('GitOperationFailed', `the local clone is damaged (${detail})`, {
      fix: 'Check the volume behind --storage-path',
    });
  }
}

export const DISK_FULL = 'StorageOperationFailed';

const AUTHENTICATION = 'AuthenticationFailed';
const OPERATION = 'GitOperationFailed';

/** The first row that matches what git printed wins. */
const causes: ReadonlyArray<{
  pattern: RegExp;
  reason: string;
  code?: FailureCode;
  what: string;
  fix: string;
}> = [
  {
    pattern:
      /^(?!remote:|fatal: remote error:).*(?:No space left on device|Disk quota exceeded|Out of diskspace)/im,
    reason: DISK_FULL,
    what: 'does not fit on the disk',
    fix: 'Give the volume behind --storage-path more room',
  },
  {
    pattern: /HOST IDENTIFICATION HAS CHANGED/,
    reason: AUTHENTICATION,
    code: 'HostKeyChanged',
    what: 'presented a host key that differs from the one in known_hosts',
    fix: "Confirm the new key with the server's owner, then update known_hosts",
  },
  {
    pattern: /Host key verification failed/,
    reason: AUTHENTICATION,
    code: 'HostKeyUnknown',
    what: 'presented a host key that is not in known_hosts',
    fix: 'Add the output of ssh-keyscan for this host and port to known_hosts',
  },
  {
    pattern: /no matching (?:host key type|key exchange method) found/,
    reason: OPERATION,
    what: 'offers none of the SSH algorithms that we accept',
    fix: 'Update the server, or list its algorithms in --ssh-hostkey-algos and --ssh-kex-algos',
  },
  {
    pattern: /Permission denied \(|Too many authentication failures/,
    reason: AUTHENTICATION,
    code: 'CredentialsRefused',
    what: 'refused the SSH key',
    fix: 'Add the public key to the repository as a deploy key',
  },
  {
    pattern: /(?:error:|code|response) 407/,
    reason: AUTHENTICATION,
    code: 'CredentialsRefused',
    what: 'is behind a proxy that refused us',
    fix: "Check the username and password in the proxy's Secret",
  },
  {
    pattern: /could not read (?:Username|Password)|Authentication failed|(?:error:|HTTP) 401/,
    reason: AUTHENTICATION,
    code: 'CredentialsRefused',
    what: 'wants valid credentials',
    fix: 'Check the URL, and the username and password or token in the Secret',
  },
  {
    pattern: /(?:error:|HTTP) 403/,
    reason: AUTHENTICATION,
    code: 'CredentialsRefused',
    what: 'denied access',
    fix: 'Give the credentials access to this repository',
  },
  {
    pattern: /certificate verif|SSL certificate (?:problem|OpenSSL)|certificate subject name|CA cert/i,
    reason: OPERATION,
    code: 'UntrustedGitCertificate',
    what: 'has a certificate that we do not trust',
    fix: 'Put the certificate of its authority in the Secret, under ca.crt',
  },
  {
    pattern: /repository .*not found|Repository not found|does not appear to be a git|Cannot find repository/,
    reason: OPERATION,
    what: 'was not found',
    fix: 'Check the URL, and that the credentials may see the repository',
  },
  {
    pattern: /(?:error:|HTTP) (?:429|5\d\d)/,
    reason: OPERATION,
    what: 'is overloaded or failing',
    fix: 'Check the server if this persists',
  },
  {
    pattern:
      /Could not resolve|(?:Failed to|Couldn't) connect|Connection (?:refused|reset|timed|closed)|unreachable|Empty reply/i,
    reason: OPERATION,
    what: 'is unreachable',
    fix: 'Check the host and port, and that the network lets us through',
  },
];

/** Go's words for the commonest network faults, which Alerts' exclusion lists match. */
const goWords: ReadonlyArray<readonly [RegExp, (host: string) => string]> = [
  [/Could not resolve host/, (host) => `dial tcp: lookup ${host}: no such host`],
  [/timed out|Timeout was reached/, (host) => `dial tcp ${host}: i/o timeout`],
  [/Connection reset/, () => 'connection reset by peer'],
  [
    /Connection refused|Could(?:n't| not) connect to server/,
    (host) => `dial tcp ${host}: connect: connection refused`,
  ],
];

function withGoWords(detail: string, url: string): string {
  const [, words] = goWords.find(([pattern]) => pattern.test(detail)) ?? [];
  return words ? `${words(parseGitUrl(url).host)}: ${detail}` : detail;
}

const HTTP_STATUS = /^(?!remote:).*(?:returned error:|RPC failed; HTTP) ([45]\d\d)/m;
const CONNECTION_LOST =
  /^(?!remote:).*(?:Connection reset|Empty reply from server|RPC failed; curl (?:18|52|55|56)\b)/m;

/** What came of the pack stays on disk until the clone is next opened. */
const PACK_CUT = /^(?!remote:).*index-pack/m;

/** Applies the retry policy to what a failed `git` printed. */
export function retryDelayAfter(stderr: string, retries: Retries): number | undefined {
  if (PACK_CUT.test(stderr)) return undefined;
  const status = Number(HTTP_STATUS.exec(stderr)?.[1]);
  // Git doesn't show how long a rate limit lasts, so the work queue's backoff deals with that.
  if (status) return status === 429 ? undefined : retries.afterAnswer({ status, headers: {} });
  return CONNECTION_LOST.test(stderr) ? retries.afterLostConnection() : undefined;
}

const DAMAGE =
  /^(?!remote:).*(?:\.lock': File exists|not a git repository|corrupt|bad (?:object|config|tree|shallow)|invalid shallow|shallow file has changed|unable to (?:read|unpack)|not a tree object|packfile|index file|unresolved delta|did not send all necessary|cannot lock ref|unable to create temporary|No such file or directory).*/im;

/** ssh's process id and a tunnel's port would make each retry's message a new one, and so a new alert. */
const SSH_LOG_DETAILS = /^packet\.c:\S+ \(.*?pid=\d+\): (.*?)(?: (?:by|with|to) \S+ port \d+)/gm;
/** So would the time that curl took to fail. */
const CURL_DURATION = / after \d+ (?:ms|milliseconds)\b/g;

/** Turns what a failed `git` printed into a cause and a fix. */
export function explainGitError(
  command: string,
  url: string,
  stderr: string,
  secrets: readonly string[],
): Failure {
  const text = redact(stderr, secrets).replace(SSH_LOG_DETAILS, '$1').replace(CURL_DURATION, '');
  const cause = causes.find(({ pattern }) => pattern.test(text));
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.replace(/^(?:fatal|error): /, '').trim())
    .filter((line) => line && !line.startsWith('hint:'));
  if (cause) {
    const line = lines.find((candidate) => cause.pattern.test(candidate)) ?? '';
    const detail = line.replace(/^unable to access '.*?': /, '');
    const suffix =
      cause.reason === OPERATION && detail ? ` (${truncateMiddle(withGoWords(detail, url), 300)})` : '';
    return new Failure(cause.reason, `${url} ${cause.what}${suffix}`, { code: cause.code, fix: cause.fix });
  }
  const [damage] = DAMAGE.exec(text) ?? [];
  if (damage) return new DamagedClone(truncateMiddle(damage, 300));
  const message = `git ${command} failed for ${url}: ${truncateMiddle(lines.join('; '), 1000)}`;
  return new Failure(OPERATION, message, {
    fix: 'Check the URL and the reference, and the logs of the Git server',
  });
}
