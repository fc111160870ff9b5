// The HTTP proxy, outside the sandbox, through which a step with a list of hosts reaches them.

import type { LookupAddress, lookup as Lookup } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { Socket } from 'node:net';
import {
  RequestError,
  Server,
  type PrepareRequestFunctionOpts,
  type PrepareRequestFunctionResult,
} from 'proxy-chain';
import { canonicalHost, formatTarget, isLoopback, type HostList, type Target } from './host-list.ts';

export interface ProxyOptions {
  hosts: HostList;
  /** The starter's variables, which can name a proxy of the user's own. Never those that a step sets. */
  variables: Record<string, string>;
  onRefusal(message: string): void;
}

export class FilteringProxy extends Server {
  readonly #options: ProxyOptions;

  constructor(options: ProxyOptions) {
    super({ authRealm: 'Praxis' });
    this.#options = options;
    this.prepareRequestFunction = (request) => this.#route(request);
    // An upload may take as long as the step may.
    this.server.requestTimeout = 0;
  }

  /** The library drops a connection that has no remote address, as one over a Unix socket has not. */
  override onConnection(socket: Socket): void {
    this.registerConnection(socket);
    socket.on('error', () => {});
  }

  async #route({
    request,
    hostname,
    port,
    isHttp,
  }: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const target = { host: canonicalHost(hostname) ?? '', port };
    if (target.host === '' || !port) throw new RequestError('That is not a host and port.', 400);
    if (!this.#options.hosts.allows(target)) this.#refuse(target, '', target);

    // What is passed on is what was checked, however the step spelt it.
    const url = isHttp ? new URL(request.url ?? '') : undefined;
    request.url = url ? `http://${formatTarget(target)}${url.pathname}${url.search}` : formatTarget(target);

    const upstream = upstreamFor(target, isHttp, this.#options.variables);
    // A proxy elsewhere cannot reach this machine's loopback, and may know names that are unknown here.
    const isLocal = upstream === undefined || isLoopback(canonicalHost(upstream.hostname) ?? '');
    const addresses = isLocal ? await this.#resolve(target, upstream !== undefined) : [];
    if (request.socket.destroyed) throw new RequestError('The step has gone.', 400);
    if (upstream) return { upstreamProxyUrl: upstream.href };
    if (addresses.length === 0) throw new RequestError(`The host ${target.host} was not found.`, 502);
    return { dnsLookup: answering(addresses) };
  }

  /** Empty for a name that is not known. Another proxy could pick any address, so for it all must pass. */
  async #resolve(target: Target, allMustPass: boolean): Promise<LookupAddress[]> {
    const found = await lookup(target.host, { all: true }).catch(() => []);
    const allowed = found.filter(({ address }) => this.#options.hosts.allowsAddress(address, target.port));
    const closed = found.find((each) => !allowed.includes(each))?.address;
    if (closed !== undefined && (allMustPass || allowed.length === 0)) {
      this.#refuse(target, `, which leads to ${closed}`, { host: closed, port: target.port });
    }
    return allowed;
  }

  #refuse(target: Target, reason: string, missing: Target): never {
    const isUsualPort = [80, 443].includes(missing.port) && !isLoopback(missing.host);
    const entry = isUsualPort ? missing.host : formatTarget(missing);
    const message =
      `The sandbox refused a connection to ${formatTarget(target)}${reason}: ` +
      `\`network: [${entry}]\` allows it.`;
    this.#options.onRefusal(message);
    throw new RequestError(`${message}\n`, 403);
  }
}

/** The connection goes to the addresses that were checked. A second look-up could give others. */
function answering(addresses: LookupAddress[]): typeof Lookup {
  const answer = (_host: string, { all }: { all?: boolean }, done: (...result: unknown[]) => void): void => {
    if (all) process.nextTick(done, null, addresses);
    else process.nextTick(done, null, addresses[0]?.address, addresses[0]?.family);
  };
  return answer as unknown as typeof Lookup;
}

function upstreamFor(target: Target, isHttp: boolean, variables: Record<string, string>): URL | undefined {
  const valueOf = (name: string): string => variables[name] || variables[name.toUpperCase()] || '';
  const proxy = valueOf(isHttp ? 'http_proxy' : 'https_proxy');
  if (proxy === '' || isLoopback(target.host)) return undefined;
  const isExempt = valueOf('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some(
      (entry) =>
        entry === '*' || [target.host, formatTarget(target)].some((name) => `.${name}`.endsWith(`.${entry}`)),
    );
  return isExempt ? undefined : new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}
