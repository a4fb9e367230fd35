/**
 * Which addresses a connection may reach. Every client takes a guard, and none has a default. A guard is plain data,
 * so it is part of the key of each pool and cache, and what an administrator fetched never serves a tenant.
 */
import { type AddressKind, addressRanges, classifyAddress, isInRanges } from './addresses.ts';
import { Failure } from './failure.ts';

/** For an address that an administrator chose, or the user of a command. */
export const UNGUARDED = 'unguarded';

export interface TenantGuard {
  /** The ranges of `--tenant-addresses`. */
  allowed: string;
  /** Set on an administrator's machine, whose private networks are not the cluster's. */
  outsideCluster?: boolean;
  /** One server that an administrator chose, such as the target of a mirror. */
  trusted?: string;
}

export type AddressGuard = TenantGuard | typeof UNGUARDED;

/** A guard that lets through `host[:port]`, in place of any server that it trusted before. */
export function trusting(guard: AddressGuard, server: string): AddressGuard {
  return guard === UNGUARDED ? guard : { ...guard, trusted: canonicalServer(server) };
}

/** What is left of a guard for a connection to `host[:port]`. */
export function guardAt(guard: AddressGuard, server: string): AddressGuard {
  const isTrusted = guard !== UNGUARDED && guard.trusted === canonicalServer(server);
  return isTrusted ? UNGUARDED : withoutTrust(guard);
}

export function withoutTrust(guard: AddressGuard): AddressGuard {
  return guard === UNGUARDED ? guard : { ...guard, trusted: undefined };
}

/** Without a default port, since a registry's scheme is found by trying both. */
function canonicalServer(server: string): string {
  const url = `http://${server}`;
  return (URL.canParse(url) ? new URL(url).host : server).replace(/:(?:22|443)$/, '');
}

const descriptions: Record<Exclude<AddressKind, 'public'>, string> = {
  metadata: "a cloud's metadata address",
  loopback: 'a loopback address',
  unspecified: 'an address of this machine',
  'link-local': 'a link-local address',
  own: 'an address of this machine',
  private: "a private address on this machine's network",
};

/** Undefined if the guard allows the IP address. `own` lists the addresses of this machine's interfaces. */
export function refusalOf(address: string, guard: TenantGuard, own: readonly string[]): Failure | undefined {
  const kind = classifyAddress(address, own);
  if (kind === 'public' || (kind === 'private' && !guard.outsideCluster)) return undefined;
  if (isInRanges(address, addressRanges(guard.allowed))) return undefined;
  return addressRefused(
    `tenants may not connect to ${address}, which is ${descriptions[kind]}`,
    fixFor(kind),
  );
}

export function addressRefused(message: string, fix: string): Failure {
  return new Failure('AccessDenied', message, { code: 'AddressRefused', fix, terminal: true });
}

/** A tenant picks the address, so no fix asks for one that hands out credentials or metrics. */
function fixFor(kind: AddressKind): string {
  if (kind === 'private')
    return 'If you trust that server, preview again with its address in --tenant-addresses';
  if (kind !== 'loopback') return 'Use another address';
  return "Use another address. An administrator can allow a source's server with --mirror, or all of this address with --tenant-addresses";
}
