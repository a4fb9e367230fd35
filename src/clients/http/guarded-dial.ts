/** Applies an AddressGuard. A name is resolved once, and only the addresses that passed are dialled. */
import type { LookupAddress, LookupOptions } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type AddressGuard, refusalOf, type TenantGuard, UNGUARDED } from '../../base/address-guard.ts';
import { withoutBrackets } from './proxy.ts';

/** The addresses of `host` that the guard allows. Rejects if there are none. */
export async function allowedAddresses(
  host: string,
  guard: TenantGuard,
  options: LookupOptions = {},
): Promise<LookupAddress[]> {
  const found = await lookup(withoutBrackets(host), { ...options, all: true });
  const own = ownAddresses();
  const refusals = found.map(({ address }) => refusalOf(address, guard, own));
  if (refusals.every(Boolean)) throw refusals[0];
  return found.filter((_, index) => !refusals[index]);
}

/** The options for a socket to `host`. It throws at once for an IP address, which a socket never looks up. */
export function guardedSocketOptions(host: string, guard: AddressGuard): { lookup?: LookupFunction } {
  if (guard === UNGUARDED) return {};
  checkIfAddress(withoutBrackets(host), guard);
  return {
    lookup(name, options, done) {
      allowedAddresses(name, guard, options).then(
        (all) => (options.all ? done(null, all) : done(null, all[0]?.address ?? '', all[0]?.family)),
        (error: Error) => done(error, []),
      );
    },
  };
}

/** A proxy resolves names itself, so this judges only a host that means the same everywhere. */
export function checkProxiedHost(host: string, guard: AddressGuard): void {
  if (guard === UNGUARDED) return;
  const name = canonicalHost(host).replace(/\.$/, '');
  checkIfAddress(/(?:^|\.)localhost$/.test(name) ? '127.0.0.1' : withoutBrackets(name), guard);
}

/** As in an HTTP URL, where `0x7f.1` becomes `127.0.0.1`. The hosts of other schemes come as they were written. */
export function canonicalHost(host: string): string {
  return URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : host;
}

function checkIfAddress(host: string, guard: TenantGuard): void {
  const refusal = isIP(host) ? refusalOf(host, guard, ownAddresses()) : undefined;
  if (refusal) throw refusal;
}

/** The metrics and storage ports answer there, and no NetworkPolicy stands between a Pod and itself. */
function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}
