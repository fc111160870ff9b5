// Which hosts and addresses a step may reach.

import { BlockList, isIP, isIPv6 } from 'node:net';

export interface Target {
  /** In lower case, and an IPv6 address without its brackets. */
  host: string;
  port: number;
}

/** A service of the machine's, which the sandbox offers at `address` and the same port on its own loopback. */
export interface LoopbackService extends Target {
  address: string;
}

interface Rule {
  host: string;
  port: number | undefined;
}

function subnets(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', prefix] = range.split('/');
    list.addSubnet(address, Number(prefix), isIPv6(address) ? 'ipv6' : 'ipv4');
  }
  return list;
}

/** A connection to the unspecified address arrives on loopback. */
const LOOPBACK = subnets('127.0.0.0/8', '0.0.0.0/8', '::/127');
const LINK_LOCAL = subnets('169.254.0.0/16', 'fe80::/10');

function isIn(list: BlockList, host: string): boolean {
  return isIP(host) !== 0 && list.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || isIn(LOOPBACK, host);
}

/** One spelling for each host: `0x7f.1` is `127.0.0.1`, and `Example.com.` is `example.com`. */
export function canonicalHost(host: string): string | undefined {
  return URL.parse(`http://${host}`)?.hostname.replace(/^\[|[\].]$/g, '');
}

export function formatTarget({ host, port }: Target): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function parseRule(pattern: string): Rule {
  const [, name = '', port] = /^(.*?)(?::(\d+))?$/s.exec(pattern) ?? [];
  const host = canonicalHost(name);
  if (!host || Number(port) > 65_535) throw new Error(`"${pattern}" in \`network\` is not a host.`);
  return { host, port: port === undefined ? undefined : Number(port) };
}

function addressesOf(loopback: string): string[] {
  if (loopback === 'localhost') return ['127.0.0.1', '::1'];
  return [{ '0.0.0.0': '127.0.0.1', '::': '::1' }[loopback] ?? loopback];
}

export class HostList {
  readonly services: LoopbackService[] = [];
  readonly #rules: Rule[] = [];

  /** Each pattern is `host`, `*.suffix`, or either with a port. Loopback is opened only port by port. */
  constructor(patterns: string[]) {
    for (const { host, port } of patterns.map(parseRule)) {
      if (!isLoopback(host)) this.#rules.push({ host, port });
      else if (port !== undefined) this.#addService({ host, port });
    }
  }

  allows({ host, port }: Target): boolean {
    return this.#rules.some(
      (rule) =>
        (rule.port ?? port) === port &&
        (rule.host.startsWith('*.') ? !isIP(host) && host.endsWith(rule.host.slice(1)) : rule.host === host),
    );
  }

  /** Whether an allowed name may lead to this address. Whoever owns the name chooses where it points. */
  allowsAddress(address: string, port: number): boolean {
    return !(isLoopback(address) || isIn(LINK_LOCAL, address)) || this.allows({ host: address, port });
  }

  #addService({ host, port }: Target): void {
    this.#rules.push({ host, port }, { host: 'localhost', port });
    for (const address of addressesOf(host)) {
      if (this.services.some((known) => known.address === address && known.port === port)) continue;
      this.services.push({ host, port, address });
      this.#rules.push({ host: address, port });
    }
  }
}
