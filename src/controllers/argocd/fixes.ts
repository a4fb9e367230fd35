import type { Failure, FailureCode } from '../../base/failure.ts';

/** An Application has no spec of Flux's to correct, so these causes have other fixes for it. */
const fixes: Partial<Record<FailureCode, string>> = {
  BranchNotFound: 'Set git-branch (gitConfig.branch) to a branch that exists',
  HostKeyChanged: "Confirm the new key with the server's owner, then update argocd-ssh-known-hosts-cm",
  HostKeyUnknown: 'Add the output of ssh-keyscan for this host and port to argocd-ssh-known-hosts-cm',
  InvalidGitRef:
    'Set git-branch (gitConfig.branch) to a branch; in its template, use .SHA256 in place of a digest',
  PlainHttp: 'The server speaks plain HTTP: give it an api_url with http:// in registries.conf',
  RateLimited: 'Raise --argocd-interval, or use credentials with a higher limit',
  SshKeyMissing:
    'Name a Secret that holds sshPrivateKey and add the host to argocd-ssh-known-hosts-cm, or use an https:// URL',
  TimedOut: 'Check that the server is reachable from here',
  UntrustedCertificate: "Give the server's certificate authority as ca_file or ca_data in registries.conf",
  UntrustedGitCertificate:
    "Put the certificate of its authority in argocd-tls-certs-cm, under the server's name",
};

export function withArgoFix(failure: Failure): Failure {
  const fix = failure.code && fixes[failure.code];
  return fix ? failure.with({ fix }) : failure;
}
