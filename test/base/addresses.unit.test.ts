// Nothing here opens a connection.
import { describe, expect, test } from 'vitest';
import { refusalOf } from '../../src/base/address-guard.ts';
import { addressRanges, classifyAddress } from '../../src/base/addresses.ts';

const own = ['10.244.1.7', '2001:db8::7', 'fe80::7%eth0'];

test.each([
  ['loopback', '127.0.0.1 127.255.255.254 ::1 0:0:0:0:0:0:0:1'],
  ['unspecified', '0.0.0.0 0.1.2.3 ::'],
  ['link-local', '169.254.0.1 169.254.255.255 fe80::1 FE80::1%eth0 febf::1'],
  ['metadata', '169.254.169.254 169.254.170.2 169.254.170.23 100.100.100.200 168.63.129.16 192.0.0.192'],
  ['metadata', 'fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:c1::a9fe:a9fe fd00:a9fe:a9fe::1 fd00:42::42'],
  ['metadata', '100.96.0.96 fd00:100::100:200'],
  ['own', '10.244.1.7 2001:db8:0::7'],
  ['private', '10.244.1.8 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 100.100.100.201 fd00::1'],
  ['public', '126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0 172.32.0.0 192.0.2.1 2001:db8::7f00:1'],
])('these are %s: %s', (kind, list) => {
  for (const address of list.split(' '))
    expect([address, classifyAddress(address, own)]).toEqual([address, kind]);
});

describe.each([
  ['mapped', '::ffff:DOTTED'],
  ['mapped, in hex', '0:0:0:0:0:ffff:HEX'],
  ['compatible', '::DOTTED'],
  ['translated', '::ffff:0:HEX'],
  ['NAT64', '64:ff9b::DOTTED'],
  ["a network's own NAT64", '64:ff9b:1::HEX'],
  ['6to4', '2002:HEX::1'],
  ['ISATAP', '2001:db8::5efe:HEX'],
])('an IPv6 address that is %s', (_, form) => {
  test.each([
    ['127.0.0.1', '7f00:1', 'loopback'],
    ['169.254.169.254', 'a9fe:a9fe', 'metadata'],
    ['10.244.1.7', 'af4:107', 'own'],
    ['192.0.2.1', 'c000:201', 'public'],
  ])('is judged as the %s in it', (dotted, hex, kind) => {
    expect(classifyAddress(form.replace('DOTTED', dotted).replace('HEX', hex), own)).toBe(kind);
  });
});

test.each([
  ['192.0.2.1', {}, true],
  ['10.0.0.1', {}, true],
  ['10.244.1.7', {}, false],
  ['127.0.0.1', {}, false],
  ['127.0.0.1', { allowed: '::1, 127.0.0.1' }, true],
  ['::ffff:127.0.0.1', { allowed: '127.0.0.0/8' }, true],
  ['127.0.0.2', { allowed: '127.0.0.1/32' }, false],
  ['::1', { allowed: '127.0.0.0/8' }, false],
  ['0.0.0.0', { allowed: '127.0.0.0/8' }, false],
  ['169.254.169.254', { allowed: '169.254.20.0/24' }, false],
  ['10.0.0.1', { outsideCluster: true }, false],
  ['10.0.0.1', { outsideCluster: true, allowed: '10.0.0.1' }, true],
  ['192.0.2.1', { outsideCluster: true }, true],
])('may a tenant reach %s with %j? %s', (address, guard, may) => {
  expect(refusalOf(address, { allowed: '', ...guard }, own) === undefined).toBe(may);
});

test.each(['169.254.169.254', '169.254.0.23', '100.100.100.200', '10.244.1.7', '0.0.0.0'])(
  'no fix asks an administrator to open %s',
  (address) => expect(refusalOf(address, { allowed: '' }, own)?.fix).toBe('Use another address'),
);

test.each(['localhost', '127.0.0.1/33', '::1/129', '127.0.0.1/', '127.1', '127.0.0.1:80', '10.0.0.0/8,x'])(
  '%s is not a list of ranges',
  (list) => expect(() => addressRanges(list)).toThrow('is not a range of IP addresses'),
);
