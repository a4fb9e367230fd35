import { posix } from 'node:path';
import { Failure } from '../../base/failure.ts';

export type RegistryCredentialSource =
  /** With a key, that key holds `user:password`. Without, it is a pull Secret. */
  | { type: 'secret'; namespace: string; name: string; key?: string }
  | { type: 'env'; name: string }
  | { type: 'ext'; name: string };

export function parseCredentialSource(text: string): RegistryCredentialSource {
  const [, kind = '', rest = ''] = /^(\w+):(.+)$/.exec(text.trim()) ?? [];
  const type = kind.toLowerCase();
  const [, namespace, name, key] = /^([a-z0-9-]+)\/([a-z0-9.-]+)(?:#([\w.-]+))?$/.exec(rest) ?? [];
  if (namespace && name && type === (key ? 'secret' : 'pullsecret'))
    return { type: 'secret', namespace, name, key };
  if (type === 'env' && /^\w+$/.test(rest)) return { type, name: rest };
  // Normalised, so that `..` can't lead out of a folder that is allowed.
  if (type === 'ext' && /^\/[^=]+$/.test(rest)) return { type, name: posix.normalize(rest) };
  throw new Failure('InvalidSpec', 'the source of registry credentials has an unknown format', {
    fix: 'Write pullsecret:<namespace>/<name>, secret:<namespace>/<name>#<key>, env:<VARIABLE> or ext:/<script>',
    terminal: true,
  });
}

/** How messages and the allow-list name a source. */
export function credentialSourceName(source: RegistryCredentialSource): string {
  return source.type === 'secret'
    ? `secret:${source.namespace}/${source.name}`
    : `${source.type}:${source.name}`;
}
