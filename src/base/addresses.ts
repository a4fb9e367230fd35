import { BlockList, isIP } from 'node:net';

export type AddressKind =
  'metadata' | 'loopback' | 'unspecified' | 'link-local' | 'own' | 'private' | 'public';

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

/** An IPv4 range also holds its IPv4-mapped form. A zone, as in `fe80::1%eth0`, is ignored. */
export function isInRanges(address: string, ranges: BlockList): boolean {
  return ranges.check(withoutZone(address), familyOf(address));
}

const metadataServices = {
  'most clouds': '169.254.169.254',
  'AWS, for Pods and tasks': '169.254.170.0/24',
  'AWS over IPv6': 'fd00:ec2::/32',
  Alibaba: '100.100.100.200, fd00:100::100:200',
  Azure: '168.63.129.16',
  Google: 'fd20:ce::254',
  Linode: 'fd00:a9fe:a9fe::1',
  Oracle: '192.0.0.192, fd00:c1::a9fe:a9fe',
  Scaleway: 'fd00:42::42',
  'Volcengine and BytePlus': '100.96.0.96',
};

/** The first row that holds an address wins. */
const fixedKinds: ReadonlyArray<readonly [AddressKind, BlockList]> = [
  ['metadata', addressRanges(Object.values(metadataServices).join())],
  ['loopback', addressRanges('127.0.0.0/8, ::1')],
  // Linux takes these for loopback.
  ['unspecified', addressRanges('0.0.0.0/8, ::')],
  ['link-local', addressRanges('169.254.0.0/16, fe80::/10')],
];
const PRIVATE = addressRanges(
  '10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, fc00::/7, fec0::/10',
);

/** The IPv6 forms that lead to an IPv4 address. Each pattern finds it among the 32 hex digits. */
const embeddings = {
  compatible: /^0{24}(.{8})$/,
  mapped: /^0{20}ffff(.{8})$/,
  translated: /^0{16}ffff0000(.{8})$/,
  nat64: /^0064ff9b(?:0{16}|0001.{12})(.{8})$/,
  '6to4': /^2002(.{8})/,
  isatap: /^.{16}0[02]005efe(.{8})$/,
};

/** What an IP address leads to. `own` lists the addresses of this machine's interfaces. */
export function classifyAddress(address: string, own: readonly string[] = []): AddressKind {
  const forms = [address, ...embeddedIn(address)];
  const kinds = [
    ...fixedKinds,
    ['own', addressRanges(own.map(withoutZone).join())] as const,
    ['private', PRIVATE] as const,
  ];
  return kinds.find(([, ranges]) => forms.some((form) => isInRanges(form, ranges)))?.[0] ?? 'public';
}

function embeddedIn(address: string): string[] {
  if (isIP(address) === 4) return [];
  // A URL writes a dotted end as hex.
  const halves = new URL(`http://[${withoutZone(address)}]`).hostname.slice(1, -1).split('::');
  const [start = '', end = ''] = halves.map((half) =>
    half.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, '0')),
  );
  const digits = start + end.padStart(32 - start.length, '0');
  return Object.values(embeddings).flatMap((pattern) => {
    const [, hex] = pattern.exec(digits) ?? [];
    return hex ? Buffer.from(hex, 'hex').join('.') : [];
  });
}

function withoutZone(address: string): string {
  return address.replace(/%.*/, '');
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
