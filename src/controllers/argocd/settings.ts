import { readFileSync } from 'node:fs';
import { withSubject } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { validateTemplate } from '../../dialects/template/index.ts';
import { decodeText } from '../../dialects/yaml.ts';
import { readRegistriesConf } from '../../engine/argocd/registries-conf.ts';
import { readSigningKey, type SigningFlags } from '../../engine/argocd/signing-key.ts';

const DEFAULT_MESSAGE = `build: automatic update of {{ .AppName }}

{{ range .AppChanges }}updates image {{ .Image }} tag '{{ .OldTag }}' to '{{ .NewTag }}'
{{ end }}`;

export interface ArgoFlags extends SigningFlags {
  argocdNamespace: string;
  applicationNamespaces?: string;
  /** In milliseconds. */
  argocdInterval: number;
  argocdAllowCredentials?: string;
  registriesConfPath?: string;
  gitCommitUser: string;
  gitCommitEmail: string;
  gitCommitMessagePath?: string;
  gitCommitSignOff?: boolean;
  dryRun?: boolean;
  multiTenant?: boolean;
}

export type ArgoSettings = ReturnType<typeof argoSettings>;

export function argoSettings(flags: ArgoFlags, mirrors: Mirrors) {
  const signing: SigningFlags = flags;
  // So that a bad key stops the start, and not each push.
  readSigningKey(signing);
  return {
    /** Argo CD's namespace. */
    namespace: flags.argocdNamespace,
    /** Namespaces whose annotated Applications are updated without an ImageUpdater. */
    applicationNamespaces: Patterns.parse(flags.applicationNamespaces ?? flags.argocdNamespace),
    intervalMs: Math.max(flags.argocdInterval, 100),
    allowedCredentials: Patterns.parse(flags.argocdAllowCredentials ?? ''),
    dryRun: flags.dryRun ?? false,
    multiTenant: flags.multiTenant ?? false,
    endpoints: flags.registriesConfPath ? readRegistriesConf(flags.registriesConfPath) : [],
    author: { name: flags.gitCommitUser, email: flags.gitCommitEmail },
    messageTemplate: flags.gitCommitMessagePath ? readTemplate(flags.gitCommitMessagePath) : DEFAULT_MESSAGE,
    signing,
    signOff: flags.gitCommitSignOff ?? false,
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
