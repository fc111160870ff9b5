import { globSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { needs } from '../support/needs.ts';
import { statuses, stepOf } from '../support/world.ts';
import { errorOf, Machine, serve, userProxy } from './machine.ts';

const GET = 'curl --silent --show-error --fail';
const FETCH = `export default async (url) => (await fetch(url)).text();`;

test.beforeEach((context) => {
  needs(context, 'bubblewrap');
  needs(context, 'tmpfs');
});

test('a listed port of loopback is reached directly, and no other, with or without the proxy', async () => {
  const machine = await Machine.create();
  const [listed, other] = [await serve('listed'), await serve('other')];
  const step = (run: string, host = `localhost:${listed.port}`): object => ({
    run,
    network: [host],
    onFailure: 'continue',
  });
  const status = await machine.run({
    steps: {
      byName: step(`${GET} --noproxy '*' http://localhost:${listed.port}/`),
      byAddress: step(`${GET} http://127.0.0.1:${listed.port}/`),
      direct: step(`node -e "require('net').connect(${other.port}, '127.0.0.1')"`),
      proxied: step(`${GET} --noproxy '' http://127.0.0.1:${other.port}/`),
      portless: step(`${GET} --noproxy '' http://localhost:${other.port}/`, 'localhost'),
      privileged: step('true', 'localhost:80'),
    },
  });
  expect([stepOf(status, 'byName').output, stepOf(status, 'byAddress').output]).toEqual(['listed', 'listed']);
  expect(other.seen).toEqual([]);
  expect(errorOf(status, 'direct')).toContain('`localhost:PORT`');
  expect(errorOf(status, 'proxied')).toContain(`\`network: [127.0.0.1:${other.port}]\` allows it`);
  expect(errorOf(status, 'portless')).toContain(`\`network: [localhost:${other.port}]\` allows it`);
  expect(errorOf(status, 'privileged')).toContain('higher port');
  expect(globSync('runs/**/gateways/*', { cwd: machine.world.home })).toEqual([]);
});

test('a host that is not listed is refused, and the log and the error name the key', async () => {
  const machine = await Machine.create();
  await machine.knows('other.test', 'listed.test');
  const network = ['listed.test'];
  const status = await machine.run({
    steps: {
      fails: { run: `${GET} https://other.test/`, network, onFailure: 'continue' },
      shrugs: { run: `for try in 1 2 3; do ${GET} http://other.test:8080/ || true; done`, network },
    },
  });
  const refusal = 'The sandbox refused a connection to other.test:443: `network: [other.test]` allows it.';
  expect(errorOf(status, 'fails')).toContain(refusal);
  expect(await machine.log(status, 'fails')).toContain(refusal);
  expect(statuses(status).shrugs).toBe('succeeded');
  expect((await machine.log(status, 'shrugs')).match(/network: \[other\.test:8080\]/g)).toHaveLength(1);
});

test('a listed name is no way to loopback, unless that port is listed too', async () => {
  const machine = await Machine.create();
  await machine.knows('model.test');
  const { port, seen } = await serve('reached');
  const url = `http://model.test:${port}`;
  const step = (flags: string, ...more: string[]): object => ({
    run: `${GET} ${flags}`,
    network: ['model.test', ...more],
    onFailure: 'continue',
  });
  const status = await machine.run({
    steps: {
      plain: step(`${url}/plain`),
      tunnel: step(`--proxytunnel ${url}/tunnel`),
      both: step(`${url}/both --next --proxytunnel ${url}/both`, `127.0.0.1:${port}`),
    },
  });
  for (const path of ['plain', 'tunnel']) {
    expect(errorOf(status, path)).toContain(`which leads to 127.0.0.1: \`network: [127.0.0.1:${port}]\``);
  }
  expect(seen).toEqual(['/both', '/both']);
});

test('the user’s own proxy is used, with its login and exceptions, and a step cannot name another', async () => {
  const machine = await Machine.create();
  await machine.knows('a.pkg.test', 'inside.test');
  const { port } = await serve('reached');
  const [proxy, other] = [await userProxy(port), await userProxy(port)];
  const withLogin = proxy.url.replace('//', '//ada:swordfish@');
  Object.assign(machine.env, { HTTP_PROXY: withLogin, HTTPS_PROXY: withLogin, NO_PROXY: '.inside.test' });
  const outputs = await machine.outputs({
    steps: {
      get: {
        run: `${GET} http://a.pkg.test:${port}/a; ${GET} --proxytunnel http://a.pkg.test:${port}/b
              ${GET} http://inside.test:${port}/c; env | grep -c ada: || true`,
        env: { http_proxy: other.url, https_proxy: other.url },
        network: ['*.pkg.test', 'inside.test', `127.0.0.1:${port}`],
      },
    },
  });
  expect(outputs.get).toBe('reachedreachedreached0');
  expect(proxy.seen).toEqual([`http://a.pkg.test:${port}/a`, `a.pkg.test:${port}`]);
  expect(proxy.logins).toEqual(['ada:swordfish']);
  expect(other.seen).toEqual([]);
});

test('`network: true`, `setup` and `secrets` have the whole network, unless a list or `false` narrows it', async () => {
  const machine = await Machine.create();
  const { port, seen } = await serve('');
  machine.env.TOKEN = 'a-token';
  const get = (name: string): string => `${GET} http://127.0.0.1:${port}/${name} || true`;
  await machine.outputs({
    setup: get('setup'),
    steps: {
      whole: { run: get('whole'), network: true },
      secret: { run: get('secret'), secrets: ['TOKEN'] },
      listed: { run: get('listed'), secrets: ['TOKEN'], network: ['listed.test'] },
      closed: { run: get('closed'), secrets: ['TOKEN'], network: false },
      plain: { run: get('plain') },
    },
  });
  expect(seen.toSorted()).toEqual(['/secret', '/setup', '/whole']);
});

test('a function is bound by its list, and is told only of its own refusals', async () => {
  const machine = await Machine.create({ files: { 'fetch.mjs': FETCH } });
  await machine.knows('model.test', 'other.test');
  const { port } = await serve('reached');
  const call = (url: string, needs: string[] = []): object => ({
    call: './project/fetch.mjs',
    with: url,
    network: ['model.test', `localhost:${port}`],
    onFailure: 'continue',
    needs,
  });
  const status = await machine.run({
    steps: {
      refused: call('https://other.test/'),
      local: call(`http://localhost:${port}/`, ['refused']),
      named: call(`http://model.test:${port}/`, ['refused']),
    },
  });
  expect(errorOf(status, 'refused')).toContain('`network: [other.test]`');
  expect(await machine.log(status, 'refused')).toContain('`network: [other.test]`');
  expect([stepOf(status, 'local').output, stepOf(status, 'named').output]).toEqual(['reached', 'reached']);
  expect(await machine.log(status, 'named')).not.toMatch(/other\.test|Warning/);
});

test('large bodies pass both ways, and a malformed request harms nothing', async () => {
  const machine = await Machine.create();
  await machine.knows('echo.test');
  const { port } = await serve((request, response) => void request.pipe(response));
  const send = (url: string): string => `${GET} --data-binary @/tmp/body ${url} | cmp - /tmp/body`;
  const outputs = await machine.outputs({
    steps: {
      echo: {
        run: `head -c 20000000 /dev/urandom > /tmp/body
              for target in 'http://%zz@echo.test:${port}/' nonsense 'ftp://echo.test/'; do
                curl --silent --output /dev/null --write-out '%{http_code} ' --request-target "$target" "$HTTP_PROXY"
              done
              ${send(`http://localhost:${port}/`)}; ${send(`http://echo.test:${port}/`)}`,
        network: ['echo.test', `localhost:${port}`],
      },
    },
  });
  expect(outputs.echo).toBe('200 400 400 ');
});

test('an agent reaches its provider, while its shell and WebFetch reach only the step’s hosts', async (context) => {
  needs(context, 'claude');
  const machine = await Machine.create({ git: true });
  await machine.knows('docs.test', 'other.test');
  const [listed, other] = [await serve('listed'), await serve('other')];
  const command = `${GET} http://localhost:${listed.port}/; ${GET} http://localhost:${other.port}/; ${GET} https://other.test/`;
  const model = await startModelServer(({ toolResults, userText }) => {
    if (toolResults.length > 0) return { text: toolResults.join() };
    return userText.includes('Browse')
      ? { tool: 'WebFetch', input: { url: 'https://docs.test/', prompt: 'Read it' } }
      : { tool: 'Bash', input: { command } };
  });
  onTestFinished(() => model.close());
  Object.assign(machine.env, { ANTHROPIC_API_KEY: 'dummy-key-for-tests', ANTHROPIC_BASE_URL: model.url });
  const agent = { agent: 'claude', model: 'claude-sonnet-4-5', access: 'read' };
  const network = [`localhost:${listed.port}`];
  const status = await machine.run({
    steps: {
      closed: { ...agent, prompt: 'Look' },
      open: { ...agent, prompt: 'Look', network },
      browse: { ...agent, prompt: 'Browse', network },
    },
  });
  expect(statuses(status)).toMatchObject({ closed: 'succeeded', open: 'succeeded', browse: 'succeeded' });
  expect(stepOf(status, 'open').output).toContain('listed');
  expect([listed.seen, other.seen]).toEqual([['/'], []]);
  expect(await machine.log(status, 'closed')).toContain('`network: [other.test]`');
  expect(await machine.log(status, 'browse')).toContain('The sandbox refused a connection');
});
