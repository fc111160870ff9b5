// Makes the calls that the tests send as JSON lines, and prints their outcomes.

import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { connect, PraxisError } from '../../src/index.ts';
import { linesOf } from './lines.ts';

let praxis;
let events;

const calls = {
  async connect({ url, token, ca, home }) {
    praxis = await connect({ url, token, home, ca: ca && readFileSync(ca, 'utf8') });
    await praxis.capabilities();
  },
  capabilities: ({ requires }) => praxis.capabilities(requires),
  query: ({ query }) => praxis.query(query),
  async history(query) {
    const pages = [await praxis.query({ type: 'history', ...query })];
    for (let cursor; (cursor = pages.at(-1).nextCursor);)
      pages.push(await praxis.query({ type: 'history', ...query, cursor }));
    return pages;
  },
  command: ({ command, ...options }) => praxis.command(command, options),
  receipt: async ({ requestId }) => (await praxis.query({ type: 'receipt', requestId })).result,
  challenge: ({ command }) => praxis.challenge(command),
  decide: ({ command, challenge: { challengeId }, ...proof }) =>
    praxis.command(command, { proof: { challengeId, ...proof } }),
  run: async ({ workflow, ...options }) => (await praxis.run(workflow, options)).id,
  wait: ({ workOrderId }) => praxis.work(workOrderId).wait(),
  resume: ({ workOrderId }) => praxis.work(workOrderId).resume(),
  watch({ workOrderId, cursor }) {
    events = praxis.events(workOrderId, { cursor, signal: new AbortController().signal });
  },
  next: async () => (await events.next()).value,
  artifact: async ({ digest }) => (await buffer(await praxis.artifact(digest))).toString('hex'),
  log: async ({ attemptId, offset }) => (await buffer(await praxis.log(attemptId, offset))).toString('hex'),
};

for await (const line of linesOf(process.stdin)) {
  const { call, ...options } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ ok: (await calls[call](options)) ?? null }));
  } catch (error) {
    if (!(error instanceof PraxisError)) throw error;
    console.log(JSON.stringify({ error: { code: error.code, message: error.message } }));
  }
}
