// What is said, or refused, before a workflow starts.

import { isAbsolute } from 'node:path';
import { isOnPath, isProgram } from '../pin/agents.ts';
import { hasUncommittedEdits } from '../pin/project.ts';
import { hasCode, PraxisError } from '../protocol/errors.ts';
import { isPath } from '../protocol/platform.ts';
import type { ProbeRequest } from '../protocol/probe.ts';
import type { AgentStep, Step } from '../workflow/plan.ts';
import { quote } from '../workflow/problems.ts';
import type { Context } from './context.ts';
import { print } from './output.ts';
import { everyStep } from './plan-steps.ts';
import { settingRows } from './render/settings.ts';
import { oneLine } from './text/escape.ts';
import { columns } from './text/layout.ts';
import { dim, yellow } from './text/style.ts';
import type { LoadedWorkflow } from './workflow-file.ts';

const MAX_PROBED = 64;

/** Says what a shipped workflow was filled in with, and which login each agent will use. */
export async function preflight(
  context: Context,
  workflow: LoadedWorkflow,
  flags: { detach?: boolean } = {},
): Promise<void> {
  // The coordinator refuses an agent's start itself, and records that.
  const { isInStep, url } = context.praxis;
  if (isInStep) return;
  const agents = everyStep(workflow.plan.workflow.body).flatMap(({ step }) =>
    step.kind === 'agent' ? step : [],
  );
  // This machine's programs and edits say nothing of a server's.
  if (url) await requireFolderThere(context, workflow);
  else agents.forEach(requireOwnProgram);
  const rows = [...settingRows(workflow.settings), ...(await loginRows(context, workflow, agents))];
  const unused = context.target?.lent.filter((name) => !workflow.plan.credentials.includes(name)) ?? [];
  if (unused.length > 0)
    rows.push([dim('Not lent'), yellow(`${unused.join(', ')}: no step has it under \`secrets\`.`)]);
  if (!url && startsFromLastCommit(workflow) && hasUncommittedEdits(workflow.source.origin.cwd))
    rows.push([
      dim('From'),
      yellow('your last commit. Your uncommitted edits are left out, and left alone.'),
    ]);
  if (rows.length === 0) return;
  // After `--detach`, stdout holds the id alone.
  print(`${columns(rows).join('\n')}\n`, context.json || flags.detach ? process.stderr : process.stdout);
}

function startsFromLastCommit({ plan }: LoadedWorkflow): boolean {
  const { body } = plan.workflow;
  const clonesHead = (step: Step): boolean => {
    const branch = step.kind === 'each' ? step.body : step;
    return branch.kind === 'branch' && branch.workspace?.type === 'branch' && !branch.workspace.from;
  };
  return (
    plan.needsRepository &&
    (body.workspace?.type === 'branch' ? [body] : everyStep(body).map(({ step }) => step)).some(clonesHead)
  );
}

/** Otherwise a forgotten `--cwd` would leave a held work order behind. */
async function requireFolderThere({ praxis }: Context, { source }: LoadedWorkflow): Promise<void> {
  const { cwd } = source.origin;
  await praxis.query({ type: 'workflows', cwd }).catch((error: unknown) => {
    if (hasCode(error, 'INVALID_INPUT'))
      throw new PraxisError(
        error.code,
        `The server has no folder ${cwd}. Name the one to work in with --cwd.`,
      );
    if (!hasCode(error, 'FORBIDDEN')) throw error;
  });
}

/** A program inside the workspace may be one that `setup` or an earlier step makes. */
function isInWorkspace({ program }: AgentStep): boolean {
  return 'argv' in program && isPath(program.argv[0]!) && !isAbsolute(program.argv[0]!);
}

function requireOwnProgram(step: AgentStep): void {
  if (step.program.type !== 'command' || isInWorkspace(step)) return;
  const name = step.program.argv[0]!;
  if (isAbsolute(name) ? isProgram(name) : isOnPath(name)) return;
  throw notInstalled(step, `There is no program ${quote(name)}. Install it, or mend its \`command\`.`);
}

async function loginRows(
  { praxis }: Context,
  { source, credentials }: LoadedWorkflow,
  steps: AgentStep[],
): Promise<string[][]> {
  const distinct = new Map(
    steps.map((step) => [JSON.stringify([step.agent, step.program, step.model]), step]),
  );
  const probed = [...distinct.values()]
    .filter(({ program }) => program.type !== 'command')
    .slice(0, MAX_PROBED);
  if (probed.length === 0) return [];
  const found = await praxis
    .query({
      type: 'probe',
      env: source.origin.env ?? {},
      credentials,
      agents: probed.map(asProbed),
      thorough: false,
    })
    .catch((error: unknown) => {
      // An agent's token may ask for a run, but not look at the machine.
      if (hasCode(error, 'FORBIDDEN')) return { agents: [] };
      throw error;
    });
  const texts = found.agents.map(({ program, login }, at) => {
    const step = probed[at]!;
    if (!program.ok && !isInWorkspace(step)) throw notInstalled(step, program.detail);
    const text = oneLine(`${step.agent}: ${login.detail}`);
    return login.ok ? text : yellow(text);
  });
  return [...new Set(texts)].map((text) => [dim('Login'), text]);
}

function asProbed({ program, model }: AgentStep): ProbeRequest['agents'][number] {
  if (program.type !== 'acp') return { type: program.type === 'codex' ? 'codex' : 'claude', model };
  const { type, argv, secrets, read } = program;
  return { type, argv, secrets, read, model };
}

function notInstalled({ agent }: AgentStep, remedy: string): PraxisError {
  return new PraxisError(
    'UNAVAILABLE',
    `Nothing was started: the agent ${quote(agent)} is not installed.\n${remedy}`,
  );
}
