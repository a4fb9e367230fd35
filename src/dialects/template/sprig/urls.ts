/** Go's net/url keeps a URL's text, where WHATWG's `URL` would normalize its host, port and path. */
import { dict, type Functions, fixed, string } from '../signature.ts';
import { type Dict, templateError } from '../values.ts';

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const AUTHORITY = /^(?:([\w.:~!$&'()*+,;=%@-]*)@)?((?:\[([\da-f:.]*)\]|([^\s:@%[\\^`{|}]*))(?::\d*)?)$/i;

function decoded(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw templateError('the URL has an invalid % escape');
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

/** Escapes all but letters, digits, `-_.~` and `kept`. */
function encoded(text: string, kept: string): string {
  return text.replace(/[^\w.~-]/gu, (character) =>
    kept.includes(character)
      ? character
      : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

function canonicalUserinfo(userinfo: string): string {
  const [user = '', ...password] = userinfo.split(':');
  const parts = password.length > 0 ? [user, password.join(':')] : [user];
  return parts.map((part) => encoded(decoded(part), '$&+,;=')).join(':');
}

function urlParse(url: string): Dict {
  const [, scheme = '', authority, rest = '', query = '', fragment = ''] = URL_PARTS.exec(url) ?? [];
  const [, userinfo = '', host, address, name = ''] = AUTHORITY.exec(authority ?? '') ?? [];
  const isOpaque = scheme !== '' && authority === undefined && !rest.startsWith('/');
  // As in `git@host:path`, which is no URL.
  const hasStrayColon = scheme === '' && /^[^/]*:/.test(rest);
  if (host === undefined || hasStrayColon) throw templateError('the text is not a URL');
  return new Map(
    Object.entries({
      scheme: scheme.toLowerCase(),
      userinfo: canonicalUserinfo(userinfo),
      host,
      hostname: address ?? name,
      path: isOpaque ? '' : decoded(rest),
      opaque: isOpaque ? rest : '',
      query,
      fragment: decoded(fragment),
    }),
  );
}

function urlJoin(parts: Dict): string {
  const part = (name: string) => string(parts.get(name) ?? '');
  const [scheme, host, userinfo] = [part('scheme'), part('host'), canonicalUserinfo(part('userinfo'))];
  const path = encoded(part('path'), '$&+,/:;=@');
  const hasAuthority = host !== '' || userinfo !== '' || (scheme !== '' && path !== '');
  const authority = hasAuthority
    ? `//${userinfo && `${userinfo}@`}${encoded(host, `!$&'()*+,;=:[]<>"`)}`
    : '';
  const separator = host !== '' && /^[^/]/.test(path) ? '/' : '';
  return [
    scheme && `${scheme}:`,
    part('opaque') || authority + separator + path,
    part('query') && `?${part('query')}`,
    part('fragment') && `#${encoded(part('fragment'), '$&+,/:;=?@!()*')}`,
  ].join('');
}

export const urls: Functions = { urlParse: fixed([string], urlParse), urlJoin: fixed([dict], urlJoin) };
