// As much of GitHub's API as the real `gh` needs to open and list pull requests.

import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Coding } from '../support/coding.ts';
import { git } from '../support/world.ts';

const HOST = 'github.localhost';
const TOKEN = 'dummy-token-for-tests';
const REPOSITORY = {
  id: 'R1',
  name: 'sums',
  owner: { login: 'example' },
  viewerPermission: 'WRITE',
  defaultBranchRef: { name: 'main' },
};

interface PullRequest {
  url: string;
  title: string;
  body: string;
  headRefName: string;
  baseRefName: string;
}

interface GraphQuery {
  query: string;
  variables: { input: Omit<PullRequest, 'url'>; headBranch?: string; headRefName?: string };
}

export interface Forge {
  pullRequests: PullRequest[];
  /** While set, a request to open one gets no reply. With `after`, it has taken effect by then. */
  stalls?: 'before' | 'after';
  stalled: number;
}

/** The user's `gh` is logged in to it, and sends it every request through a socket. Pushes go to the local remote. */
export async function startForge({ world, remote }: Coding): Promise<Forge> {
  const forge: Forge = { pullRequests: [], stalled: 0 };
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `token ${TOKEN}`) return void response.writeHead(401).end('{}');
    void json(request).then((body) => {
      const data = answer(forge, body as GraphQuery);
      if (data) response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
    });
  });
  // The grant lends this folder, and no other, to the sandbox.
  const settings = join(world.root, 'user', '.config', 'gh');
  const socket = join(settings, 'api.sock');
  mkdirSync(settings, { recursive: true });
  writeFileSync(join(settings, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  writeFileSync(join(settings, 'hosts.yml'), `${HOST}:\n  user: example\n  oauth_token: ${TOKEN}\n`);
  await once(server.listen(socket), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  git(world.cwd, 'remote', 'set-url', 'origin', `http://${HOST}/example/sums.git`);
  git(world.cwd, 'remote', 'set-url', '--push', 'origin', remote);
  return forge;
}

function answer(forge: Forge, { query, variables }: GraphQuery): object | undefined {
  const { pullRequests, stalls } = forge;
  if (query.includes('createPullRequest')) {
    const url = `http://${HOST}/example/sums/pull/${pullRequests.length + 1}`;
    if (stalls !== 'before') pullRequests.push({ ...variables.input, url });
    if (!stalls) return { createPullRequest: { pullRequest: { id: 'P1', url } } };
    forge.stalled++;
    return undefined;
  }
  if (query.includes('pullRequests(')) {
    const head = variables.headBranch ?? variables.headRefName;
    const nodes = pullRequests.filter(({ headRefName }) => headRefName === head);
    return {
      repository: { pullRequests: { nodes, totalCount: nodes.length, pageInfo: { hasNextPage: false } } },
    };
  }
  return { repository: REPOSITORY, repo_000: REPOSITORY, viewer: { login: 'example' } };
}
