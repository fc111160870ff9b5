// The tools that only read work orders.

import { z } from 'zod';
import type { Praxis } from '../../client/client.ts';
import type { LogView } from '../../protocol/views.ts';
import { isUnused } from '../context.ts';
import { readable } from '../text/escape.ts';
import { addressed } from '../text/hints.ts';
import { cut, standing, summary, withSteps } from './results.ts';
import { tool, workOf, workOrderId, type Tool } from './tool.ts';

const PAGE = 40;
const MAX_ATTEMPTS = 8;
const LOG_BYTES = 16_000;
const DIFF_LENGTH = 20_000;
const REASON_LENGTH = 1000;
/** Most clients give up on a call after a minute. */
const LONGEST_WAIT_SECONDS = 50;

const step = z.string().min(1).max(4096).optional().describe('The path of a step, such as fix[1].code');
const cursor = z.string().max(4096).optional().describe('The nextCursor of the page before');

async function tail(praxis: Praxis, { attemptId, step, size }: LogView, bytes: number): Promise<object> {
  const skippedBytes = Math.max(0, size - bytes);
  let read = Buffer.alloc(0);
  // A log that is still growing would give more than was asked for.
  for await (const chunk of (await praxis.log(attemptId, skippedBytes)) as AsyncIterable<Buffer>) {
    read = Buffer.concat([read, chunk]);
    if (read.length >= bytes) break;
  }
  return { step, skippedBytes, text: readable(read.toString('utf8', 0, bytes)) };
}

export const WATCHING_TOOLS: Record<string, Tool> = {
  list_work_orders: tool({
    description: 'Lists work orders, newest first. The filter "inbox" keeps those that wait for a human.',
    input: z.strictObject({
      filter: z.enum(['all', 'open', 'inbox']).default('all'),
      search: z
        .string()
        .max(256)
        .optional()
        .describe("A part of the id, the name, the folder or the starter's name"),
      cursor,
    }),
    async run(given, { praxis }) {
      if (isUnused(praxis)) return { workOrders: [] };
      const { workOrders, nextCursor } = await praxis.query({ type: 'list', ...given, limit: PAGE });
      return { workOrders: workOrders.map(summary), nextCursor };
    },
  }),

  status: tool({
    description: "Gives a work order's state, cost and steps, and what a human must decide.",
    input: z.strictObject({ workOrderId, cursor }),
    run: async (given, assistant) =>
      withSteps(await workOf(assistant, given.workOrderId).status({ cursor: given.cursor, limit: PAGE })),
  }),

  wait: tool({
    description:
      'Waits until a work order ends or needs a human, or until the time is up, and gives its status. While "settled" is false, it is still working.',
    input: z.strictObject({ workOrderId, seconds: z.int().min(1).max(LONGEST_WAIT_SECONDS).default(30) }),
    async run(given, assistant, canceled) {
      const work = workOf(assistant, given.workOrderId);
      const timeUp = AbortSignal.timeout(given.seconds * 1000);
      await assistant.praxis
        .query({ type: 'wait', workOrderId: work.id, limit: 1 }, AbortSignal.any([timeUp, canceled]))
        .catch((error: unknown) => {
          if (!timeUp.aborted) throw error;
        });
      return withSteps(await work.status({ limit: PAGE }));
    },
  }),

  why: tool({
    description:
      'Explains why a work order or a step stands where it does, with the commands by which a human moves it.',
    input: z.strictObject({ workOrderId, step }),
    async run(given, assistant) {
      const work = workOf(assistant, given.workOrderId);
      const { reasons } = await assistant.praxis.query({ type: 'why', ...given });
      return {
        ...standing(await work.status({ limit: 1 })),
        reasons: reasons.slice(0, PAGE / 2).map(({ text, commands }) => ({
          text: cut(text, REASON_LENGTH),
          commands: commands.map(addressed),
        })),
      };
    },
  }),

  logs: tool({
    description: 'Gives the end of what the latest attempts printed. Name a step to see more of that one.',
    input: z.strictObject({ workOrderId, step }),
    async run(given, assistant) {
      const { praxis } = assistant;
      const { logs } = await praxis.query({
        ...given,
        type: 'logs',
        workOrderId: workOf(assistant, given.workOrderId).id,
      });
      const latest = logs.slice(-MAX_ATTEMPTS);
      const share = Math.floor(LOG_BYTES / latest.length);
      return {
        skippedAttempts: logs.length - latest.length,
        logs: await Promise.all(latest.map((log) => tail(praxis, log, share))),
      };
    },
  }),

  diff: tool({
    description:
      "Gives the changes in a work order's workspace, or in the one that a step used, as a unified diff.",
    input: z.strictObject({
      workOrderId,
      step,
      offset: z.int().nonnegative().default(0).describe('The nextOffset of the part before'),
    }),
    async run({ offset, step, ...given }, assistant) {
      const { id } = workOf(assistant, given.workOrderId);
      const { diff, tree, branch, truncated } = await assistant.praxis.query({
        type: 'diff',
        workOrderId: id,
        step,
      });
      const end = offset + DIFF_LENGTH;
      return {
        tree,
        branch,
        truncated,
        nextOffset: end < diff.length ? end : undefined,
        diff: diff.slice(offset, end),
      };
    },
  }),
};
