// One sandbox's way to its listed hosts, for as long as that sandbox runs.

import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { quote } from 'shlex';
import type { Launch } from '../../../protocol/worker-messages.ts';
import { workerArguments } from '../../entries.ts';
import type { Mounts } from '../mounts.ts';
import type { Forward } from './forwarder-main.ts';
import { formatTarget, type LoopbackService } from './host-list.ts';
import { FilteringProxy, type ProxyOptions } from './proxy.ts';
import { splice } from './splice.ts';

/** Above the ports that Linux hands out, and far from those that projects choose. */
const PROXY_PORT = 61_080;
const FIRST_UNPRIVILEGED_PORT = 1024;
/** Each sandbox has a `/dev` of its own, whatever else it is given. */
const SOCKETS_INSIDE = '/dev/praxis-network';
/** Starts the forwarder, without the pipes of a function worker, and becomes the step once it listens. */
const START_FORWARDER = `forwarder=$1; shift; [ "$(eval "$forwarder" </dev/null 3>&- 4>&- &)" = ready ] && exec "$@"`;

const PROXY_VARIABLES = [
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'http_proxy',
  'https_proxy',
  // These outrank a proxy in the tools' own settings, which the sandbox cannot reach.
  'npm_config_proxy',
  'npm_config_https_proxy',
  'CARGO_HTTP_PROXY',
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
];

export class Gateway {
  readonly #proxy: FilteringProxy;
  readonly #services: LoopbackService[];
  readonly #servers: Server[];
  readonly #connections = new Set<Socket>();
  readonly #forwards: Forward[] = [];
  #proxyPort = PROXY_PORT;
  #folder: { path: string; descriptor: number } | undefined;

  constructor(options: ProxyOptions) {
    this.#proxy = new FilteringProxy(options);
    this.#services = options.hosts.services;
    this.#servers = [this.#proxy.server];
  }

  /** The loopback ports that the step uses. */
  get ports(): { proxy: number; services: number[] } {
    return { proxy: this.#proxyPort, services: [...new Set(this.#services.map(({ port }) => port))] };
  }

  /** For a sandbox that shares the machine's loopback. */
  async listenOnLoopback(): Promise<void> {
    await once(this.#proxy.server.listen(0, '127.0.0.1'), 'listening');
    this.#proxyPort = (this.#proxy.server.address() as AddressInfo).port;
  }

  /** For a sandbox with a network of its own. No sandbox may see `parent`. */
  async listenOnSockets(parent: string, mounts: Mounts): Promise<void> {
    const privileged = this.#services.find(({ port }) => port < FIRST_UNPRIVILEGED_PORT);
    if (privileged) {
      throw new Error(
        `A sandbox cannot offer ${formatTarget(privileged)}, as its port is below ${FIRST_UNPRIVILEGED_PORT}. ` +
          'Serve it on a higher port, or use `network: true`.',
      );
    }
    mkdirSync(parent, { recursive: true });
    const path = mkdtempSync(join(parent, 'network-'));
    const { descriptor } = (this.#folder = { path, descriptor: openSync(path, 'r') });
    const offer = (server: Server, address: string, port: number): Promise<unknown> => {
      const name = String(this.#forwards.length);
      this.#forwards.push({ address, port, socket: join(SOCKETS_INSIDE, name) });
      // A socket's path can have 107 bytes, and the home's alone may be longer.
      return once(server.listen(`/proc/self/fd/${descriptor}/${name}`), 'listening');
    };
    while (this.ports.services.includes(this.#proxyPort)) this.#proxyPort++;
    await offer(this.#proxy.server, '127.0.0.1', this.#proxyPort);
    for (const service of this.#services) await offer(this.#relayTo(service), service.address, service.port);
    mounts.scenery(SOCKETS_INSIDE, { kind: 'read', source: path });
  }

  /** Points the step's programs at the proxy. `ssh` is the command that its git would use. */
  route(launch: Launch, ssh = 'ssh'): Launch {
    const env = { ...launch.env, ...this.#variables(launch.env.GIT_SSH_COMMAND ?? ssh) };
    if (this.#forwards.length === 0) return { ...launch, env };
    const forwarder = `exec ${bareNode([...workerArguments.forwarder, JSON.stringify(this.#forwards)])}`;
    const args = ['-c', START_FORWARDER, 'praxis', forwarder, launch.file, ...launch.args];
    return { ...launch, file: '/bin/sh', args, env };
  }

  close(): void {
    this.#proxy.closeConnections();
    for (const connection of this.#connections) connection.destroy();
    for (const server of this.#servers.splice(0)) server.close();
    if (!this.#folder) return;
    closeSync(this.#folder.descriptor);
    rmSync(this.#folder.path, { recursive: true, force: true });
    this.#folder = undefined;
  }

  #relayTo({ host, port }: LoopbackService): Server {
    const server = createServer({ allowHalfOpen: true }, (near) => {
      const far = connect({ host, port, allowHalfOpen: true, noDelay: true });
      for (const socket of [near, far]) {
        this.#connections.add(socket.once('close', () => this.#connections.delete(socket)));
      }
      splice(near, far);
    });
    this.#servers.push(server);
    return server;
  }

  #variables(ssh: string): Record<string, string> {
    const proxy = `http://127.0.0.1:${this.#proxyPort}`;
    const direct = new Set(['localhost', '127.0.0.1', '::1', ...this.#services.map(({ host }) => host)]);
    const tunnel = bareNode([...workerArguments.tunnel, String(this.#proxyPort)]).replaceAll('%', '%%');
    return {
      ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, proxy])),
      NO_PROXY: [...direct].join(','),
      no_proxy: [...direct].join(','),
      NODE_USE_ENV_PROXY: '1',
      GIT_SSH_COMMAND: `${ssh} -o ${quote(`ProxyCommand=${tunnel} %h %p`)}`,
    };
  }
}

/** A shell command for Node without the step's variables, such as its secrets and `NODE_OPTIONS`. */
function bareNode(args: string[]): string {
  return ['/usr/bin/env', '-i', process.execPath, ...args].map((word) => quote(word)).join(' ');
}
