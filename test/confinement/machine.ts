// A user's machine for one test: a fresh home, servers on loopback, and names for them that only it knows.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import type { Status } from '../../src/index.ts';
import { BIN, praxis, startProgram, type CliResult } from '../support/cli.ts';
import { listening } from '../support/listening.ts';
import { agentsBin } from '../support/needs.ts';
import { eventually, stepOf, World, type WorldOptions } from '../support/world.ts';

export class Machine {
  readonly world: World;
  readonly userHome: string;
  /** The starter's whole environment. */
  readonly env: Record<string, string>;

  private constructor(world: World) {
    this.world = world;
    this.userHome = join(world.root, 'user');
    this.env = {
      HOME: this.userHome,
      PATH: [agentsBin, dirname(process.execPath), process.env.PATH].join(':'),
    };
    mkdirSync(this.userHome);
  }

  static async create(options: WorldOptions = {}): Promise<Machine> {
    return new Machine(await World.create({ ...options, separate: true }));
  }

  /** Starts the coordinator in a user and mount namespace of its own, after this script has run there. */
  async startAfter(script: string): Promise<void> {
    const shell = ['sh', '-ec', `${script}; exec "$@"`, 'sh', process.execPath, BIN, 'serve'];
    const started = startProgram('unshare', ['--map-root-user', '--mount', ...shell], this.#place);
    started.child.stdin.end();
    await eventually(async () => expect(await this.world.praxis.coordinatorPid()).toBeDefined());
  }

  /** Makes these names lead to loopback, so that no test asks a name server. */
  async knows(...names: string[]): Promise<void> {
    const hosts = join(this.world.root, 'hosts');
    writeFileSync(hosts, `127.0.0.1 localhost ${names.join(' ')}\n`);
    await this.startAfter(`mount --bind '${hosts}' /etc/hosts`);
    const pid = await this.world.praxis.coordinatorPid();
    expect(readFileSync(`/proc/${pid}/root/etc/hosts`, 'utf8')).toContain(names.join(' '));
  }

  cli(...args: string[]): Promise<CliResult> {
    return praxis(args, this.#place);
  }

  /** Confined, unless the workflow says otherwise. */
  async run(workflow: object): Promise<Status> {
    const file = join(this.world.root, 'workflow.json');
    writeFileSync(file, JSON.stringify({ sandbox: true, ...workflow }));
    const { stdout, stderr } = await this.cli('run', file, '--json');
    expect(stdout, stderr).toContain('"steps"');
    return JSON.parse(stdout) as Status;
  }

  /** Runs a workflow whose steps must all succeed, and gives their outputs. */
  async outputs(workflow: object): Promise<Record<string, unknown>> {
    const status = await this.run(workflow);
    const unfinished = status.steps.filter((step) => step.status !== 'succeeded');
    expect(unfinished, unfinished.length > 0 ? await this.log(status) : '').toEqual([]);
    return Object.fromEntries(status.steps.map(({ path, output }) => [path, output]));
  }

  async log({ workOrderId }: Status, ...step: string[]): Promise<string> {
    return (await this.cli('logs', workOrderId, ...step)).stdout;
  }

  /** The files of the Praxis home that hold this text. */
  homeFilesWith(text: string): string[] {
    return readdirSync(this.world.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => readFileSync(path).includes(text))
      .map((path) => relative(this.world.home, path));
  }

  get #place(): { home: string; cwd: string; env: Record<string, string> } {
    return { home: this.world.home, cwd: this.world.cwd, env: this.env };
  }
}

export function errorOf(status: Status, path: string): string {
  return stepOf(status, path).error?.message ?? 'no error';
}

export interface Served {
  port: number;
  /** What was asked for. */
  seen: string[];
}

export async function serve(answer: RequestListener | string): Promise<Served> {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    seen.push(request.url ?? '');
    if (typeof answer === 'string') response.end(answer);
    else answer(request, response);
  });
  const port = await listening(server);
  return { port, seen };
}

/** A proxy of the user's own. Whatever it is asked for, it goes to this one port of loopback. */
export async function userProxy(port: number): Promise<{ url: string; seen: string[]; logins: string[] }> {
  const seen: string[] = [];
  const logins: string[] = [];
  const server = createServer((request, response) => {
    seen.push(request.url ?? '');
    const { pathname, search } = new URL(request.url ?? '');
    const headers = { authorization: request.headers.authorization ?? '' };
    void fetch(`http://127.0.0.1:${port}${pathname}${search}`, { headers }).then(async (reply) => {
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? 'text/plain' });
      response.end(Buffer.from(await reply.arrayBuffer()));
    });
  });
  server.on('connect', (request, near) => {
    seen.push(request.url ?? '');
    logins.push(atob(request.headers['proxy-authorization']?.split(' ')[1] ?? ''));
    const far = connect(port, '127.0.0.1', () => near.write('HTTP/1.1 200 OK\r\n\r\n'));
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  return { url: `http://127.0.0.1:${await listening(server)}`, seen, logins };
}
