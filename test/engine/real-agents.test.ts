// The real agent programs under the real engine, driven from the command line.

import { describe, expect, test, type TestContext } from 'vitest';
import type { Status } from '../../src/index.ts';
import { REAL_PROGRAMS, replies, type RealProgram } from '../support/agent-programs.ts';
import { codingWorld, type Coding } from '../support/coding.ts';
import type { ModelScript } from '../support/model-server.ts';
import { holdsOf, PASSPHRASE, stepOf } from '../support/world.ts';

interface Run extends Coding {
  first: Status;
  /** Makes a human's decision, and waits until the run has settled again. */
  decide: (command: string, ...args: string[]) => Promise<Status>;
}

async function run(
  context: TestContext,
  agent: RealProgram,
  script: ModelScript,
  cost: string,
): Promise<Run> {
  const coding = await codingWorld(context, script, agent);
  const { world, cli } = coding;
  const { program, name, model } = agent;
  const workflow = {
    ...(program.type === 'acp' && { agents: { [name]: { acp: program.argv } } }),
    limits: { cost },
    accept: { by: 'checks', checks: { none: 'true' } },
    steps: { work: { agent: name, model, prompt: 'Do it.' } },
  };
  world.write('flow.json', JSON.stringify(workflow));
  const statusOf = async (args: string[]): Promise<Status> => {
    const { stdout, stderr } = await cli([...args, '--json']);
    expect(stdout, stderr).toContain('workOrderId');
    return JSON.parse(stdout) as Status;
  };
  const first = await statusOf(['run', 'flow.json']);
  await world.enroll();
  return {
    ...coding,
    first,
    async decide(command, ...args) {
      const decided = await cli([command, first.workOrderId, ...args, '--passphrase-stdin'], PASSPHRASE);
      expect(decided).toMatchObject({ code: 0 });
      return statusOf(['wait', first.workOrderId]);
    },
  };
}

describe.for(REAL_PROGRAMS)('$name', { timeout: 240_000 }, (agent) => {
  test('is held one call past its limit, and resumes when a human raises that', async (context) => {
    const tokens = { input: 10_000, output: 1000 };
    const callCost = agent.callCost * 10;
    const work = [1, 2, 3].map((number) => ({ ...agent.shell(`echo ${number} >> ledger`), tokens }));
    const script = replies(...work, { text: 'done', tokens });
    const { first, model, decide } = await run(context, agent, script, `$${(callCost * 1.5) / 1e6}`);
    expect([holdsOf(first), model.requests.length]).toEqual([['LIMIT work'], 2]);
    expect(first.usage.cost).toMatchObject({ spent: String(2 * callCost), reserved: '0' });

    const last = await decide('limit', '--cost', '$1');
    expect(stepOf(last, 'work')).toMatchObject({ status: 'succeeded', output: 'done', attempts: 2 });
    expect(last.usage.cost).toMatchObject({ spent: String(4 * callCost), reserved: '0' });
    expect(model.requests[2]?.userText).toMatch(/Do it\.[^]*Carry on/);
  });

  test('asks a human at a gate, and resumes with the answer', async (context) => {
    const script = replies(
      agent.mcp('praxis', 'read_budget', {}),
      agent.mcp('praxis', 'ask_human', { question: 'Tabs or spaces?' }),
    );
    const { first, model, decide } = await run(context, agent, script, '$1');
    expect(first).toMatchObject({ gates: [{ step: 'work', text: 'Tabs or spaces?' }], holds: [] });
    expect(first.usage.cost).toMatchObject({ spent: String(2 * agent.callCost), reserved: '0' });
    expect(model.requests[1]?.toolResults[0]).toMatch(/remaining.*\$(0\.99|1\.00)/);

    const last = await decide('answer', 'work', 'Spaces');
    expect(stepOf(last, 'work')).toMatchObject({ status: 'succeeded', output: 'done' });
    expect(last.usage.cost.spent).toBe(String(3 * agent.callCost));
    expect(model.requests[2]?.userText).toMatch(/Do it\.[^]*answered: Spaces/);
  });
});
