// The commands that change a live run: change and replace.

import type { Command } from '../../protocol/commands.ts';
import { LENT_VARIABLES } from '../../workflow/agent-programs.ts';
import { existingWork, type Context } from '../context.ts';
import { showOnly, takeDecision, type Decision, type ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import type { Outcome } from '../output.ts';
import { commandLines, renderNeeds } from '../render/work-order.ts';
import { readable } from '../text/escape.ts';
import { addressed } from '../text/hints.ts';
import { lines, paragraphs } from '../text/layout.ts';
import { loadWorkflow } from '../workflow-file.ts';
import { done } from './send.ts';

interface ChangeFlags extends ProofFlags {
  reason?: string;
  dryRun?: boolean;
}

export async function change(
  context: Context,
  id: string,
  file: string,
  flags: ChangeFlags & { propose?: boolean; repeat?: string[]; cwd?: string },
): Promise<Outcome> {
  const { praxis } = context;
  let workflow = await loadWorkflow(praxis, file, flags);
  const work = existingWork(context, id);
  // An agent may read nothing here, and its request is refused whatever it holds.
  if (workflow.settings && !praxis.isInStep) {
    const { values } = await praxis.query({ type: 'inputs', workOrderId: id });
    workflow = await loadWorkflow(praxis, file, flags, values);
  }
  const { definition, origin } = workflow.source;
  const { reason, repeat } = flags;
  const edit = { workOrderId: id, definition, folder: origin.folder, reason };
  // Steps of the old plan may still be running.
  const credentials = praxis.isInStep ? {} : { ...(await work.credentials()), ...workflow.credentials };
  if (flags.propose) return done(await praxis.command({ type: 'propose', ...edit }, { credentials }));
  return review(context, id, { command: { type: 'change', ...edit, repeat }, credentials }, flags);
}

export async function replace(
  context: Context,
  workOrderId: string,
  step: string | undefined,
  flags: ChangeFlags & { agent: string; model?: string },
): Promise<Outcome> {
  const { praxis } = context;
  const { agent, model, reason } = flags;
  if (agent === '' || model === '') throw badUsage('--agent and --model cannot be empty.');
  const work = existingWork(context, workOrderId);
  const credentials = praxis.isInStep
    ? {}
    : { ...(await work.credentials()), ...praxis.lend(loginsFor(agent)) };
  const command: Command = { type: 'replace', workOrderId, step, agent, model, reason };
  return review(context, workOrderId, { command, credentials }, flags);
}

/** Only the coordinator knows the program behind a name under `agents`. It keeps just what that one borrows. */
function loginsFor(agent: string): string[] {
  const programs =
    agent === 'claude' || agent === 'codex' ? ([agent] as const) : (['gemini', 'opencode'] as const);
  return [...programs, 'network' as const].flatMap((name) => LENT_VARIABLES[name]);
}

async function review(
  context: Context,
  id: string,
  decision: Decision,
  flags: ChangeFlags,
): Promise<Outcome> {
  const { praxis, json } = context;
  const exact = { ...decision, material: flags.material };
  if (flags.show) return showOnly(praxis, exact);
  if (flags.dryRun) return showOnly(praxis, exact, 'Nothing was changed. To apply it, leave out --dry-run.');
  const result = await takeDecision(praxis, await findPerson(context, flags), exact);
  if (json) return done(result);
  // No change clears a hold, so the step that it mends usually still needs a word.
  const status = await praxis.work(id).status({ limit: 1 });
  const holds = renderNeeds({ ...status, gates: [] });
  const resume = status.run.state === 'PAUSED' ? [`praxis resume ${id}`] : [];
  const onward = lines(holds ? 'Then:' : 'To go on:', commandLines([...resume, `praxis wait ${id}`]));
  return { json: result, text: () => paragraphs(addressed(readable(result.message)), holds, onward) };
}
