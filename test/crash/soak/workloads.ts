// The workflows that run under the kills, each with the effects that it is meant to have.

import { dirname } from 'node:path';

/** What a paid step's effect costs, in micro-dollars. */
export const PRICE = 100_000;

interface Effect {
  key: string;
  idempotent?: true;
  paid?: true;
  gated?: true;
}

export interface Workload {
  /** Takes the input `job`. */
  workflow: object;
  effects: Effect[];
  /** The data of the signals named `go` that it waits for. */
  signals?: string[];
  /** The cost limit that it starts with. */
  limit?: number;
}

export const WEIGHTS = { chain: 2, loop: 2, fanOut: 2, family: 2, gate: 1, signals: 1 };
export const CONFINED_WEIGHTS = { agent: 1, clone: 1 };
export type WorkloadName = keyof typeof WEIGHTS | keyof typeof CONFINED_WEIGHTS;

const inputs = { job: { type: 'string' } };
const JOB = '${{ inputs.job }}';
const paid = { maxCost: `$${PRICE / 1e6}` };
const idempotent = { effect: 'idempotent' };
const dollars = (micros: number): object => ({ cost: `$${micros / 1e6}` });

const FUNCTION = `import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export default async function ({ ledger, line }, { operationId }) {
  await sleep(60);
  appendFileSync(ledger, line + ' ' + operationId + '\\n');
  await sleep(120);
}`;

/** A kill can come before or after the effect. The process in its own session shows if the rest is not ended. */
const SCRIPT = `setsid sleep 3600 > /dev/null 2>&1 &
sleep 0.06
echo "$LINE $PRAXIS_OPERATION_ID" >> "$LEDGER"
sleep 0.12
kill -KILL $!`;

function each(count: number, effect: (index: number) => Effect[]): Effect[] {
  return Array.from({ length: count }, (_, index) => effect(index)).flat();
}

export function workloadsFor(ledger: string): {
  workloads: Record<WorkloadName, Workload>;
  files: Record<string, string>;
} {
  const command = (key: string, run = SCRIPT): object => ({
    run,
    env: { LINE: `${JOB} ${key}`, LEDGER: ledger },
  });
  const call = (key: string): object => ({ call: './effect.mjs', with: { ledger, line: `${JOB} ${key}` } });
  const outside = { write: [dirname(ledger)] };
  const agent = (key: string): object => ({ agent: 'buyer', prompt: `${JOB} ${key}`, ...outside, ...paid });
  const buyer = `LEDGER='${ledger}'; LINE=$(sed -E 's/.*"prompt":"([^"]*)".*/\\1/')
${SCRIPT}
echo '{"type":"usage","cost":"${PRICE / 1e6}","tokens":10}'
echo '{"type":"result","output":"bought"}'`;
  const agents = { buyer: { command: ['sh', '-c', buyer] } };
  const child = {
    inputs: { ...inputs, part: { type: 'integer' } },
    steps: {
      buy: { ...command('buy-${{ inputs.part }}'), ...paid },
      note: { ...call('note-${{ inputs.part }}'), ...idempotent, needs: 'buy' },
    },
  };

  const workloads: Record<WorkloadName, Workload> = {
    chain: {
      workflow: {
        inputs,
        steps: {
          make: { ...command('make', `${SCRIPT}\nseq 20000 | tee "$PRAXIS_ARTIFACTS/list"`), ...idempotent },
          mail: { ...call('mail'), needs: 'make' },
          nap: { wait: { for: '200ms' }, needs: 'mail' },
          ship: { ...command('ship'), needs: ['make', 'nap'] },
        },
      },
      effects: [{ key: 'make', idempotent: true }, { key: 'mail' }, { key: 'ship' }],
    },
    loop: {
      workflow: {
        inputs,
        steps: {
          passes: {
            loop: { max: 3, every: '50ms' },
            steps: {
              think: { ...call('think-${{ index }}'), ...idempotent },
              post: { ...command('post-${{ index }}'), needs: 'think' },
            },
          },
        },
      },
      effects: each(3, (pass) => [{ key: `think-${pass}`, idempotent: true }, { key: `post-${pass}` }]),
    },
    fanOut: {
      workflow: {
        inputs,
        limits: dollars(3.5 * PRICE),
        steps: {
          all: {
            each: '[0, 1, 2, 3]',
            parallel: 4,
            steps: {
              quote: { ...call('quote-${{ item }}'), ...paid, ...idempotent },
              order: { ...call('order-${{ item }}'), ...paid, needs: 'quote' },
            },
          },
        },
      },
      effects: each(4, (item) => [
        { key: `quote-${item}`, idempotent: true, paid: true },
        { key: `order-${item}`, paid: true },
      ]),
      limit: 3.5 * PRICE,
    },
    family: {
      workflow: {
        inputs,
        limits: dollars(2.5 * PRICE),
        steps: {
          parts: {
            each: '[0, 1, 2]',
            parallel: 3,
            steps: { part: { workflow: './child.json', with: { job: JOB, part: '${{ item }}' } } },
          },
        },
      },
      effects: each(3, (part) => [
        { key: `buy-${part}`, paid: true },
        { key: `note-${part}`, idempotent: true },
      ]),
      limit: 2.5 * PRICE,
    },
    gate: {
      workflow: {
        inputs,
        steps: {
          draft: { ...command('draft'), ...idempotent },
          review: { approve: 'Publish?', needs: 'draft' },
          publish: { ...command('publish'), needs: 'review' },
        },
      },
      effects: [
        { key: 'draft', idempotent: true },
        { key: 'publish', gated: true },
      ],
    },
    signals: {
      workflow: {
        inputs,
        steps: {
          passes: {
            loop: { max: 3 },
            steps: {
              hear: { wait: { signal: 'go' } },
              relay: { ...call('relay-${{ index }}-${{ steps.hear.output }}'), needs: 'hear' },
            },
          },
        },
      },
      effects: [{ key: 'relay-0-red' }, { key: 'relay-1-green' }, { key: 'relay-2-blue' }],
      signals: ['red', 'green', 'blue'],
    },
    agent: {
      workflow: {
        inputs,
        agents,
        workspace: 'directory',
        limits: dollars(1.5 * PRICE),
        steps: {
          ask: { ...agent('ask'), access: 'read', ...idempotent },
          buy: { ...agent('buy'), access: 'read', needs: 'ask' },
          tell: { ...call('tell'), access: 'read', ...outside, needs: 'buy' },
        },
      },
      effects: [{ key: 'ask', idempotent: true, paid: true }, { key: 'buy', paid: true }, { key: 'tell' }],
      limit: 1.5 * PRICE,
    },
    clone: {
      workflow: {
        inputs,
        agents,
        workspace: 'branch',
        limits: dollars(2.5 * PRICE),
        steps: {
          edit: { run: 'echo edited > notes.txt' },
          buy: { ...agent('buy'), needs: 'edit' },
          review: { approve: 'Publish?', needs: 'buy' },
          publish: { ...command('publish'), ...outside, needs: 'review' },
        },
      },
      effects: [
        { key: 'buy', paid: true },
        { key: 'publish', gated: true },
      ],
      limit: 2.5 * PRICE,
    },
  };
  return { workloads, files: { 'effect.mjs': FUNCTION, 'child.json': JSON.stringify(child) } };
}
