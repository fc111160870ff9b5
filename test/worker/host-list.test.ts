import { expect, test } from 'vitest';
import { canonicalHost, HostList } from '../../src/worker/sandbox/network/host-list.ts';

const hosts = new HostList([
  'Example.test',
  'api.test:443',
  '*.pkg.test',
  'localhost:8080',
  '[::1]:9090',
  '127.0.0.1',
]);

test.for<[string, number, boolean]>([
  ['EXAMPLE.test.', 22, true],
  ['www.example.test', 443, false],
  ['api.test', 443, true],
  ['api.test', 80, false],
  ['a.b.pkg.test', 443, true],
  ['pkg.test', 443, false],
  ['notpkg.test', 443, false],
  ['127.1', 8080, true],
  ['[::1]', 9090, true],
  ['127.0.0.1', 9090, false],
  ['localhost', 8081, false],
  ['127.0.0.1', 8081, false],
])('%s at port %i is allowed: %s', ([host, port, allowed]) => {
  expect(hosts.allows({ host: canonicalHost(host)!, port })).toBe(allowed);
});

test('a name may not lead to loopback or a link-local address, however it is written', () => {
  const closed = [
    '127.9.9.9',
    '0.0.0.0',
    '::',
    '::1',
    '::ffff:127.0.0.1',
    '169.254.0.1',
    '::ffff:a9fe:1',
    'fe80::1',
  ];
  const open = ['192.0.2.1', '10.0.0.1', '2001:db8::1'];
  expect([...closed, ...open].filter((address) => hosts.allowsAddress(address, 443))).toEqual(open);
  expect(hosts.allowsAddress('127.0.0.1', 8080)).toBe(true);
});

test('a port that cannot exist is an error', () => {
  expect(() => new HostList(['a.test:70000'])).toThrow('is not a host');
});
