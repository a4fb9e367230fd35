import { BlockList, isIP } from 'node:net';

/** Parses `CIDR,…`. An address without a prefix length stands for itself. */
export function addressRanges(list: string): BlockList {
  const ranges = new BlockList();
  for (const entry of list.split(/[\s,]+/).filter(Boolean)) {
    const [, network = '', length] = /^([^/%]+)(?:\/(\d+))?$/.exec(entry) ?? [];
    const bits = isIP(network) === 4 ? 32 : 128;
    if (!isIP(network) || Number(length) > bits)
      throw new Error(`${JSON.stringify(entry)} is not a range of IP addresses`);
    ranges.addSubnet(network, Number(length ?? bits), familyOf(network));
  }
  return ranges;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
