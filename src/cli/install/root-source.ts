/** The root's source, a GitRepository or an OCIRepository: from the flags of `install`, and back to them. */
import type { Kind } from '../../api/define-kind.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { OCIRepository } from '../../api/oci-repository.ts';
import { parseResource } from '../../api/parse.ts';
import { usageError } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { parseGitUrl } from '../../clients/git/remote.ts';
import { validate } from '../../controllers/source/validate.ts';
import { parseFlag } from '../run/settings.ts';
import { type Settings, settingOf } from './settings.ts';

export const rootSourceKinds: readonly Kind[] = [GitRepository, OCIRepository];

const OCI_FLAGS = ['tag', 'tag-semver', 'verify-secret-ref', 'verify-issuer', 'verify-subject'];

export function sourceKindFor(url: string): Kind {
  return url.startsWith('oci://') ? OCIRepository : GitRepository;
}

export function rootSource(url: string, settings: Settings, metadata: KubeObject['metadata']): KubeObject {
  const kind = sourceKindFor(url);
  const isOci = kind === OCIRepository;
  const stray = (isOci ? ['branch'] : OCI_FLAGS).find((name) => settings.has(name));
  if (stray)
    throw usageError(
      `--${stray} doesn't go with ${isOci ? 'an oci://' : 'a Git'} URL`,
      isOci ? 'Use --tag or --tag-semver' : 'Leave it out, or give --url oci://host/repository',
    );
  const [secret, provider] = ['secret-ref', 'provider'].map((name) => settingOf(settings, name));
  const spec = {
    interval: '1m',
    url,
    ...(isOci ? ociFields(settings) : { ref: { branch: settingOf(settings, 'branch') ?? 'main' } }),
    ...(secret && { secretRef: { name: secret } }),
    ...(provider && { provider }),
  };
  const source = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec };
  // The URL is checked first, so that no other message quotes its password.
  if (isOci ? /^oci:\/\/[^/]*@/.test(url) : parseFlag('--url', () => parseGitUrl(url)).password)
    throw usageError('--url holds a password', 'Put it in a Secret, and name that with --secret-ref');
  parseFlag(`the root's ${kind.kind}`, () => {
    const [error] = validate(parseResource(kind, source));
    if (error) throw error.failure;
  });
  return source;
}

function ociFields(settings: Settings) {
  const [tag, semver, keys, issuer, subject] = OCI_FLAGS.map((name) => settingOf(settings, name));
  const refuseBoth = (one: string, other: string) => {
    if (!settings.has(one) || !settings.has(other)) return;
    const fix = 'Give only one. If the other is installed, turn it off with --unset';
    throw usageError(`--${one} and --${other} exclude each other`, fix);
  };
  refuseBoth('tag', 'tag-semver');
  // With keys, identities are not looked at.
  refuseBoth('verify-secret-ref', 'verify-issuer');
  if (!issuer !== !subject)
    throw usageError('--verify-issuer and --verify-subject go together', 'Give both, or neither');
  const signers = keys
    ? { secretRef: { name: keys } }
    : issuer && { matchOIDCIdentity: [{ issuer, subject }] };
  return {
    ref: semver ? { semver } : { tag: tag ?? 'latest' },
    ...(signers && { verify: { provider: 'cosign', ...signers } }),
  };
}

/** The flags that would make this source. Those that it has no value for are empty. */
export function sourceFlagsOf({ kind, spec }: KubeObject): Record<string, string> {
  const semver = textAt(spec, 'ref', 'semver');
  const keys = textAt(spec, 'verify', 'secretRef', 'name');
  const [identity] = keys ? [] : listAt(spec, 'verify', 'matchOIDCIdentity');
  const provider = textAt(spec, 'provider');
  const ociFlags = {
    tag: semver ? '' : textAt(spec, 'ref', 'tag'),
    'tag-semver': semver,
    'verify-secret-ref': keys,
    'verify-issuer': textAt(identity, 'issuer'),
    'verify-subject': textAt(identity, 'subject'),
  };
  return {
    url: textAt(spec, 'url'),
    ...(kind === OCIRepository.kind ? ociFlags : { branch: textAt(spec, 'ref', 'branch') }),
    'secret-ref': textAt(spec, 'secretRef', 'name'),
    // The API server fills in the default.
    provider: provider === 'generic' ? '' : provider,
  };
}
