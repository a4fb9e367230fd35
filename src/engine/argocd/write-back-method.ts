import { invalidSetting } from './followed-image.ts';

export interface GitMethod {
  type: 'git';
  /** Without it, Argo CD's own credentials for the repository are used. */
  secret?: { namespace: string | undefined; name: string };
}

export function parseWriteBackMethod(text = 'argocd'): { type: 'argocd' } | GitMethod {
  const method = text.trim();
  if (method === 'argocd') return { type: 'argocd' };
  if (method === 'git' || method === 'git:repocreds') return { type: 'git' };
  const [, namespace, name] = /^git:secret:(?:([a-z0-9-]+)\/)?([a-z0-9.-]+)$/.exec(method) ?? [];
  if (name) return { type: 'git', secret: { namespace, name } };
  throw invalidSetting(
    `${JSON.stringify(method)} is not a write-back method`,
    'Use argocd, git, or git:secret:[<namespace>/]<name>',
  );
}
