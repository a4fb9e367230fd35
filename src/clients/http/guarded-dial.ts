/** Applies an AddressGuard. A name is resolved once, and only the addresses that passed are dialled. */
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type AddressGuard, refusalOf, UNGUARDED } from '../../base/address-guard.ts';
import { withoutBrackets } from './proxy.ts';

/** The addresses of `host` that the guard allows. Rejects if there are none. */
export async function allowedAddresses(host: string, guard: AddressGuard): Promise<LookupAddress[]> {
  const found = await lookup(withoutBrackets(host), { all: true });
  if (guard === UNGUARDED) return found;
  const own = ownAddresses();
  const refusals = found.map(({ address }) => refusalOf(address, guard, own));
  if (refusals.every(Boolean)) throw refusals[0];
  return found.filter((_, index) => !refusals[index]);
}

/** A proxy resolves names itself, so this judges only a host that means the same everywhere. */
export function checkProxiedHost(host: string, guard: AddressGuard): void {
  if (guard === UNGUARDED) return;
  const name = canonicalHost(host).replace(/\.$/, '');
  const address = /(?:^|\.)localhost$/.test(name) ? '127.0.0.1' : withoutBrackets(name);
  const refusal = isIP(address) ? refusalOf(address, guard, ownAddresses()) : undefined;
  if (refusal) throw refusal;
}

/** As in an HTTP URL, where `0x7f.1` becomes `127.0.0.1`. The hosts of other schemes come as they were written. */
export function canonicalHost(host: string): string {
  return URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : host;
}

/** The metrics and storage ports answer there, and no NetworkPolicy stands between a Pod and itself. */
function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}
