import { X509Certificate } from 'node:crypto';
import { Failure, unlessThrows } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { withoutFinalNewline } from '../../base/text.ts';
import type { HttpConnectionOptions } from '../../clients/http/connection.ts';
import type { SecretData } from '../../runtime/context.ts';

/** The TLS and proxy settings in the Secrets of `certSecretRef` and `proxySecretRef`. */
export function connectionFrom(
  secrets: { cert?: SecretData; proxy?: SecretData },
  certField = 'certSecretRef',
): HttpConnectionOptions {
  return {
    ...(secrets.cert && tlsFrom(secrets.cert, certField)),
    ...(secrets.proxy && { proxy: proxyFrom(secrets.proxy) }),
  };
}

function invalid(field: string, problem: string, fix: string): Failure {
  return new Failure('AuthenticationFailed', `the Secret of ${field} ${problem}`, { fix });
}

function tlsFrom(data: SecretData, field: string): HttpConnectionOptions {
  // The second key names are deprecated in Flux, which still reads them.
  const read = (name: string, oldName: string) => (data[name] ?? data[oldName])?.toString() || undefined;
  const tls = {
    ca: read('ca.crt', 'caFile'),
    cert: read('tls.crt', 'certFile'),
    key: read('tls.key', 'keyFile'),
  };
  const fix = 'Give it ca.crt, or tls.crt with tls.key, or all three, in PEM';
  if (!tls.cert !== !tls.key) throw invalid(field, 'has only one of tls.crt and tls.key', fix);
  if (!tls.ca && !tls.cert) throw invalid(field, 'holds no certificate', fix);
  if (tls.ca && !isCertificate(tls.ca)) throw invalid(field, 'has a ca.crt that is no certificate', fix);
  return tls;
}

/** Node ignores a CA that it can't parse, and the TLS error would then point at the server instead. */
export function isCertificate(pem: string): boolean {
  return unlessThrows(() => new X509Certificate(pem)) !== undefined;
}

function proxyFrom(data: SecretData): string {
  const address = data.address?.toString().trim() ?? '';
  if (!/^(?:https?|socks5):\/\//.test(address) || !URL.canParse(address)) {
    const fix = 'Set its key "address" to a URL such as http://proxy.example.com:3128';
    throw invalid('proxySecretRef', 'has no http, https or socks5 address', fix);
  }
  const url = new URL(address);
  if (data.username) url.username = encodeURIComponent(data.username.toString().trim());
  if (data.password) url.password = encodeURIComponent(withoutFinalNewline(data.password.toString()));
  return url.href;
}

/** Whether the object's own proxy could read what is sent to a server that the object names by an HTTPS address. */
export function proxyCanRead({ proxy, ca }: HttpConnectionOptions, mirrors: Mirrors): boolean {
  return Boolean(proxy && (ca || mirrors.mayUsePlainHttp));
}
