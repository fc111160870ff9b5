/** Workflow keys for a `command` agent, named `scripted`, that runs this JavaScript with `prompt`, `fs` and `call(cost)`. */
export function scriptedAgent(body: string): { agents: object } {
  const program = `
    const fs = require('node:fs');
    const say = (line) => fs.writeSync(1, JSON.stringify(line) + '\\n');
    const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    // A model call takes time, and is reported when it is over.
    const call = async (cost, tokens = 100) => { await sleep(150); say({ type: 'usage', cost, tokens }); };
    const { prompt, answers } = JSON.parse(fs.readFileSync(0, 'utf8'));
    (async () => { ${body} })().then((output) => output === undefined || say({ type: 'result', output }));`;
  return { agents: { scripted: { command: [process.execPath, '-e', program] } } };
}

/** Defines `post(path, body, token)` in a scripted agent, for requests under its attempt's token. */
export const POST = `
    const post = (path, body, token = process.env.PRAXIS_TOKEN) => new Promise((done) => {
      const options = { socketPath: process.env.PRAXIS_SOCKET, path: '/engine/v1' + path, method: 'POST', headers: { authorization: 'Bearer ' + token } };
      require('node:http').request(options, (reply) => require('node:stream/consumers').json(reply).then(done)).end(JSON.stringify(body));
    });`;
