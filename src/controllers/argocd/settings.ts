import { readFileSync } from 'node:fs';
import { withSubject } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { validateTemplate } from '../../dialects/template/index.ts';
import { decodeText } from '../../dialects/yaml.ts';
import { readRegistriesConf } from '../../engine/argocd/registries-conf.ts';

const DEFAULT_MESSAGE = `build: automatic update of {{ .AppName }}

{{ range .AppChanges }}updates image {{ .Image }} tag '{{ .OldTag }}' to '{{ .NewTag }}'
{{ end }}`;

export interface ArgoFlags {
  argocdNamespace: string;
  applicationNamespaces?: string;
  /** In milliseconds. */
  argocdInterval: number;
  argocdAllowCredentials?: string;
  registriesConfPath?: string;
  gitCommitUser: string;
  gitCommitEmail: string;
  gitCommitMessagePath?: string;
  multiTenant?: boolean;
}

export type ArgoSettings = ReturnType<typeof argoSettings>;

export function argoSettings(flags: ArgoFlags, mirrors: Mirrors) {
  return {
    /** Argo CD's namespace. */
    namespace: flags.argocdNamespace,
    /** Namespaces whose annotated Applications are updated without an ImageUpdater. */
    applicationNamespaces: Patterns.parse(flags.applicationNamespaces ?? flags.argocdNamespace),
    intervalMs: Math.max(flags.argocdInterval, 100),
    allowedCredentials: Patterns.parse(flags.argocdAllowCredentials ?? ''),
    multiTenant: flags.multiTenant ?? false,
    endpoints: flags.registriesConfPath ? readRegistriesConf(flags.registriesConfPath) : [],
    author: { name: flags.gitCommitUser, email: flags.gitCommitEmail },
    messageTemplate: flags.gitCommitMessagePath ? readTemplate(flags.gitCommitMessagePath) : DEFAULT_MESSAGE,
    mirrors,
  };
}

function readTemplate(path: string): string {
  return withSubject(`--git-commit-message-path ${path}`, 'InvalidUsage', () => {
    const template = decodeText(readFileSync(path)).replaceAll('\r\n', '\n');
    validateTemplate(template);
    return template;
  });
}
