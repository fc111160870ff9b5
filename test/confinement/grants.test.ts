import { spawn } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { expect, test } from 'vitest';
import { listening } from '../support/listening.ts';
import { needs } from '../support/needs.ts';
import { git, statuses, stepOf } from '../support/world.ts';
import { write } from '../worker/harness.ts';
import { errorOf, Machine, serve, userProxy } from './machine.ts';

const TOKEN = 'gho_a1b2c3d4e5f6g7h8';

test.beforeEach((context) => needs(context, 'bubblewrap'));

/** Takes pushes to `remote` from the key that it puts in the user's home. */
async function sshServer(machine: Machine, remote: string): Promise<number> {
  const [host, user] = [0, 1].map(() => ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }));
  const server = new ssh2.Server({ hostKeys: [host!.private] }, (client) => {
    client.on('error', () => {});
    client.on('authentication', (attempt) => {
      const isKnown =
        attempt.method === 'publickey' && user!.public.includes(attempt.key.data.toString('base64'));
      if (isKnown) attempt.accept();
      else attempt.reject(['publickey']);
    });
    client.on('session', (accept) =>
      accept().on('exec', (acceptCommand) => {
        const channel = acceptCommand();
        const receiver = spawn('git', ['receive-pack', remote]);
        channel.pipe(receiver.stdin.on('error', () => {}));
        receiver.stdout.pipe(channel, { end: false });
        receiver.on('close', (code) => {
          channel.exit(code ?? 1);
          channel.end();
        });
      }),
    );
  });
  const port = await listening(server);
  const folder = join(machine.userHome, '.ssh');
  write(folder, {
    id: user!.private,
    known_hosts: `forge ${host!.public}\n`,
    config: `IdentityFile ${folder}/id\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes
      HostKeyAlias forge\nUserKnownHostsFile ${folder}/known_hosts\n`,
  });
  chmodSync(join(folder, 'id'), 0o600);
  // SSH goes by the account's home, and the test's is another.
  git(machine.world.cwd, 'config', 'core.sshCommand', `ssh -F ${folder}/config`);
  return port;
}

test('git pushes over SSH with the grant, also under a list of hosts, and is told of a host that is missing', async (context) => {
  needs(context, 'ssh');
  needs(context, 'tmpfs');
  const machine = await Machine.create({ git: true });
  await machine.knows('forge.test');
  const { root, cwd } = machine.world;
  const remote = join(root, 'remote.git');
  git(root, 'init', '--bare', remote);
  const port = await sshServer(machine, remote);
  git(cwd, 'remote', 'add', 'origin', `ssh://git@forge.test:${port}/remote.git`);
  const push = (name: string, more: object): object => ({
    run: `git push origin HEAD:refs/heads/${name}`,
    onFailure: 'continue',
    access: 'read',
    ...more,
  });
  const status = await machine.run({
    workspace: 'branch',
    steps: {
      whole: push('whole', { secrets: ['git'] }),
      listed: push('listed', { secrets: ['git'], network: ['forge.test', `127.0.0.1:${port}`] }),
      unlisted: push('unlisted', { secrets: ['git'], network: ['other.test'] }),
      ungranted: { run: 'cat ~/.ssh/id', network: true, onFailure: 'continue' },
    },
  });
  expect(git(remote, 'branch', '--format=%(refname:short)'), await machine.log(status)).toBe('listed\nwhole');
  expect(errorOf(status, 'unlisted')).toContain(`\`network: [forge.test:${port}]\` allows it`);
  expect(statuses(status).ungranted).toBe('failed');
});

test('the logins that git is lent are masked, from commands and from functions', async () => {
  const machine = await Machine.create({
    git: true,
    files: {
      'show.mjs': `import { execSync } from 'node:child_process';
        export default (command) => { const text = String(execSync(command)); console.log(text); return text; };`,
    },
  });
  git(machine.world.cwd, 'remote', 'add', 'origin', 'https://ada:in-the-address@forge.test/a.git');
  write(machine.userHome, {
    '.gitconfig': '[credential]\nhelper = store\n',
    '.git-credentials': 'https://ada:in%2Fthe-store@other.test\n',
  });
  const show = `git remote get-url origin; echo url=https://other.test | git credential fill | grep password`;
  const outputs = await machine.outputs({
    workspace: 'branch',
    steps: {
      command: { run: show, secrets: ['git'] },
      call: { call: './project/show.mjs', with: show, secrets: ['git'] },
    },
  });
  const masked = 'https://ada:***@forge.test/a.git\npassword=***';
  expect(outputs).toMatchObject({ command: masked, call: `${masked}\n` });
  await machine.cli('stop');
  expect(['in-the-address', 'in/the-store'].flatMap((secret) => machine.homeFilesWith(secret))).toEqual([]);
});

test.for(['its settings', 'GH_TOKEN'])(
  'gh uses the login in %s only with the grant',
  async (source, context) => {
    needs(context, 'gh');
    const machine = await Machine.create();
    const api = await serve(({ headers }, response) => {
      const isAda = headers.authorization === `token ${TOKEN}`;
      response.writeHead(isAda ? 200 : 401, { 'content-type': 'application/json' }).end('{"login":"ada"}');
    });
    // This is the one host to which gh speaks plain HTTP.
    const host = 'github.localhost';
    const { url } = await userProxy(api.port);
    Object.assign(machine.env, { HTTP_PROXY: url, HTTPS_PROXY: url });
    if (source === 'GH_TOKEN') machine.env.GH_TOKEN = TOKEN;
    else {
      write(join(machine.userHome, '.config/gh'), {
        'config.yml': 'version: "1"\n',
        'hosts.yml': `${host}:\n    user: ada\n    oauth_token: ${TOKEN}\n`,
      });
    }
    const step = {
      run: 'gh api user --jq .login; gh auth token --hostname $GH_HOST',
      env: { GH_HOST: host },
    };
    const status = await machine.run({
      steps: {
        granted: { ...step, secrets: ['gh'] },
        ungranted: { ...step, network: true, onFailure: 'continue' },
      },
    });
    expect(stepOf(status, 'granted').output, await machine.log(status)).toBe('ada\n***');
    expect(statuses(status).ungranted).toBe('failed');
    await machine.cli('stop');
    expect(machine.homeFilesWith(TOKEN)).toEqual([]);
  },
);

test('a token that gh keeps in a keyring is fetched outside the sandbox', async () => {
  const machine = await Machine.create();
  const { root } = machine.world;
  // A stand-in for gh, whose keyring is a file that no sandbox sees.
  write(root, {
    keyring: `${TOKEN}\n`,
    'tools/gh': `#!/bin/sh\n[ "$*" = 'auth token --hostname github.com' ] && cat '${root}/keyring'\n`,
  });
  write(machine.userHome, { '.config/gh/hosts.yml': 'github.com:\n    user: ada\n' });
  machine.env.PATH = `${root}/tools:${machine.env.PATH}`;
  const run = 'echo "$GH_TOKEN ${#GH_TOKEN}"';
  expect(
    await machine.outputs({ steps: { gh: { run, secrets: ['gh'] }, git: { run, secrets: ['git'] } } }),
  ).toEqual({
    gh: `*** ${TOKEN.length}`,
    git: ' 0',
  });
});
