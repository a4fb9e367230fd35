import { Failure } from '../../base/failure.ts';

/** The shared clients word their fixes for Flux. Each pair is that text and its Argo CD equivalent. */
const argoEquivalents: ReadonlyArray<readonly [string, string]> = [
  ['ca.crt in the Secret for TLS (certSecretRef)', 'ca_file or ca_data in registries.conf'],
  ['use an http:// URL, or set spec.insecure', 'give it an api_url with http:// in registries.conf'],
  ['in the Secret, under ca.crt', "in argocd-tls-certs-cm, under the server's name"],
  [' known_hosts', ' argocd-ssh-known-hosts-cm'],
  ['Push that branch, or name one that exists', 'Set git-branch (gitConfig.branch) to a branch that exists'],
  [
    'Name a branch or tag, or write a full name such as refs/heads/main',
    'Set git-branch (gitConfig.branch) to a branch; in its template, use .SHA256 in place of a digest',
  ],
  ['spec.interval', '--argocd-interval'],
  [', or raise spec.timeout', ''],
];

export function withArgoFix(failure: Failure): Failure {
  const { reason, message, terminal, retryAfterMs } = failure;
  const fix = argoEquivalents.reduce((text, [flux, argo]) => text?.replace(flux, argo), failure.fix);
  return new Failure(reason, message, { fix, terminal, retryAfterMs, cause: failure });
}
