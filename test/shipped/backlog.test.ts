import { expect, test } from 'vitest';
import type { Status } from '../../src/index.ts';
import { codingWorld } from '../support/coding.ts';
import type { ModelReply, ModelRequest } from '../support/model-server.ts';
import { gatesOf, git, holdsOf, PASSPHRASE, stepOf } from '../support/world.ts';
import { MODEL } from './support.ts';

const STUCK = 4;
const COSTLY = 11;

function model({ userText, toolResults }: ModelRequest): ModelReply {
  const ticket = Number(/ticket: T(\d+)/.exec(userText)![1]);
  if (ticket === STUCK) return { text: 'Done.' };
  if (ticket === COSTLY)
    return { tool: 'Bash', input: { command: 'true' }, tokens: { input: 1000, output: 60_000 } };
  if (toolResults.length > 0) return { text: `Resolved T${ticket}.` };
  return { tool: 'Bash', input: { command: `sed -i 's/a - b/a + b/' add.mjs && echo T${ticket} > ticket` } };
}

test(
  'of twenty tickets, a stuck one and a costly one block no other, and one report tells all',
  { timeout: 300_000 },
  async (context) => {
    const { world, cli } = await codingWorld(context, model);
    const tickets = Array.from({ length: 20 }, (_, at) => `T${at}`);
    const night = await cli([
      'run',
      'backlog',
      ...MODEL,
      '-i',
      `tickets=${JSON.stringify(tickets)}`,
      '--json',
    ]);
    const morning = JSON.parse(night.stdout) as Status;
    const id = morning.workOrderId;
    expect(holdsOf(morning)).toEqual([
      `LIMIT tickets[${COSTLY}].fix[0].code`,
      `LOOP_EXHAUSTED tickets[${STUCK}].fix`,
    ]);
    expect(night.code).toBe(3);
    // Five calls of $0.903: the fifth was in flight when the $4 ran out.
    expect(stepOf(morning, `tickets[${COSTLY}]`).cost).toBe('4515000');
    expect(morning.usage.cost).toMatchObject({
      spent: String(4_515_000 + (18 * 2 + 3) * 4500),
      reserved: '0',
    });

    const finished = [...tickets.keys()].filter((at) => at !== STUCK && at !== COSTLY);
    for (const at of finished)
      expect(git(world.cwd, 'show', `praxis/${id}-tickets-${at}:ticket`)).toBe(`T${at}`);
    expect((await cli(['diff', id])).stderr).toContain(`praxis diff ${id} 'tickets[19]'`);
    const { stdout: report } = await cli(['report', id]);
    for (const text of [
      '$4.69',
      `praxis/${id}-tickets-19`,
      `praxis retry ${id} 'tickets[${STUCK}].fix'`,
      `praxis limit ${id} 'tickets[${COSTLY}]' --cost`,
    ]) {
      expect(report).toContain(text);
    }

    for (const at of [STUCK, COSTLY])
      expect(await cli(['cancel', id, `tickets[${at}]`])).toMatchObject({ code: 0 });
    expect(gatesOf(JSON.parse((await cli(['wait', id, '--json'])).stdout) as Status)).toEqual(['@accept']);
    world.write('notes.txt', 'my own edit');
    const accepted = await cli(['approve', id, '--passphrase-stdin'], PASSPHRASE);
    expect(accepted.stdout + accepted.stderr).toContain('+T19');
    expect(accepted.stdout + accepted.stderr).not.toContain('my own edit');
    const done = JSON.parse((await cli(['wait', id, '--json'])).stdout) as Status;
    expect(done).toMatchObject({
      disposition: 'COMPLETED',
      output: finished.map((at) => `praxis/${id}-tickets-${at}`),
    });
  },
);
