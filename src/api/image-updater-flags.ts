/** The flags of Argo CD Image Updater, from 0.12 to 1.3. */

/** Each may also come from a variable. */
export const updaterVariables: Readonly<Record<string, string>> = {
  'applications-api': 'APPLICATIONS_API',
  'argocd-auth-token': 'ARGOCD_TOKEN',
  'argocd-grpc-web': 'ARGOCD_GRPC_WEB',
  'argocd-insecure': 'ARGOCD_INSECURE',
  'argocd-namespace': 'ARGOCD_NAMESPACE',
  'argocd-plaintext': 'ARGOCD_PLAINTEXT',
  'argocd-server-addr': 'ARGOCD_SERVER',
  'disable-kube-events': 'IMAGE_UPDATER_KUBE_EVENTS',
  interval: 'IMAGE_UPDATER_INTERVAL',
  logformat: 'IMAGE_UPDATER_LOGFORMAT',
  loglevel: 'IMAGE_UPDATER_LOGLEVEL',
  tlsciphers: 'TLS_CIPHERS',
  tlsmaxversion: 'TLS_MAX_VERSION',
  tlsminversion: 'TLS_MIN_VERSION',
  'watch-namespaces': 'IMAGE_UPDATER_WATCH_NAMESPACES',
  ...Object.fromEntries(
    [
      'disable-tls',
      'enable-webhook',
      'max-concurrent-apps',
      'max-concurrent-reconciles',
      ...['email', 'method', 'sign-off', 'signing-key', 'signing-method', 'user'].map(
        (one) => `git-commit-${one}`,
      ),
      ...['port', 'ratelimit-allowed', 'require-secret'].map((one) => `webhook-${one}`),
      ...['acr', 'aliyun-acr', 'cloudevents', 'docker', 'ghcr', 'harbor', 'quay'].map(
        (one) => `${one}-webhook-secret`,
      ),
    ].map((flag) => [flag, flag.toUpperCase().replaceAll('-', '_')]),
  ),
};

export const updaterBooleans: readonly string[] = [
  'argocd-grpc-web',
  'argocd-insecure',
  'argocd-plaintext',
  'disable-kube-events',
  'disable-kubernetes',
  'disable-tls',
  'dry-run',
  'enable-http2',
  'enable-webhook',
  'git-commit-sign-off',
  'leader-election',
  'metrics-secure',
  'once',
  'warmup-cache',
  'webhook-require-secret',
];

/** These describe Image Updater's own Pod or its way to Argo CD's API server, or tune what Fairlead decides itself. */
export function hasNoEffect(flag: string): boolean {
  return /^(?:applications-api|argocd-(?:auth-token|grpc-web|insecure|plaintext|server-addr)|disable-(?:kube-events|kubernetes|tls)|enable-http2|health-.*|leader-election.*|log(?:format|level)|max-concurren.*|metrics-.*|tls.*|warmup-cache|webhook-port)$/.test(
    flag,
  );
}
