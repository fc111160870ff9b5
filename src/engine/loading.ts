// Gathers all that the core needs in order to decide a command: its tree, compiled plans, and facts about the machine.

import { isAbsolute } from 'node:path';
import { changeableRun } from '../core/commands/changes.ts';
import type { Command as CoreCommand } from '../core/commands/index.ts';
import type { Compiled } from '../core/commands/orders.ts';
import { rootIdOf } from '../core/names.ts';
import type { Attempt, Run } from '../core/state.ts';
import type { Command, CommandOf } from '../protocol/commands.ts';
import { inherited } from '../protocol/environment.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { AccessCommand } from '../protocol/identity.ts';
import type { StepRequest } from '../protocol/step-api.ts';
import type { OrderRow } from '../store/store.ts';
import { outlineOf } from '../workflow/change/outline.ts';
import { standingPlan } from '../workflow/compile.ts';
import type { AgentStep, Definition } from '../workflow/plan.ts';
import { timingProblem } from '../workflow/timing.ts';
import { draft, unfinishedAgents, withAgent, withSteps } from './candidates.ts';
import type { Coordinator } from './coordinator.ts';
import type { LiveTree } from './live-tree.ts';
import { viewOf } from './order-rows.ts';
import { pinPlan, type PinnedPlan } from './plans.ts';
import { waiverInForce } from './waiver.ts';

export type TreeCommand = Exclude<Command, AccessCommand | { type: 'waive' | 'stop' | 'gc' | 'import' }>;
/** Undefined while a command is only being shown. */
type Credentials = Record<string, string> | undefined;

export interface Loaded {
  command: CoreCommand;
  pinned?: PinnedPlan;
  /** For `invalidate`. */
  row?: OrderRow;
}

export async function withLoaded<Result>(
  coordinator: Coordinator,
  command: TreeCommand,
  credentials: Credentials,
  work: (live: LiveTree, loaded: Loaded) => Promise<Result>,
): Promise<Result> {
  if (command.type === 'start' || command.type === 'schedule') {
    const loaded = await loadStart(coordinator, command, credentials);
    return work(await coordinator.draft(), loaded);
  }
  return coordinator.using(rootIdOf(command.workOrderId), async (live) =>
    work(live, await load(coordinator, live, command, credentials)),
  );
}

async function loadStart(
  coordinator: Coordinator,
  command: CommandOf<'start' | 'schedule'>,
  credentials: Credentials,
): Promise<Loaded> {
  const pinned =
    command.type === 'start'
      ? coordinator.plans.compiled(command.definition as Definition)
      : standing(command);
  const compiled = await locate(coordinator, pinned, command.origin, credentials);
  if (command.type === 'schedule') compiled.origin.base = undefined;
  const inputs = command.type === 'start' ? command.inputs : {};
  const waivedBy = pinned.plan.confined
    ? await waiverInForce(coordinator.ports, compiled.origin.env)
    : undefined;
  return {
    command: { type: 'start', ...compiled, inputs, unconfined: command.unconfined, waivedBy },
    pinned,
  };
}

function standing({ definition, inputs, schedule, limits }: CommandOf<'schedule'>): PinnedPlan {
  const problem = timingProblem(schedule.timing);
  if (problem) throw new PraxisError('INVALID_INPUT', problem);
  return pinPlan(standingPlan(definition as Definition, inputs, schedule, limits), definition as Definition);
}

async function locate(
  { ports }: Coordinator,
  pinned: PinnedPlan,
  given: CommandOf<'start'>['origin'],
  credentials: Credentials = {},
): Promise<Compiled> {
  const origin = { ...given, env: given.env ?? inherited(ports.environment) };
  if (!isAbsolute(origin.cwd) || !isAbsolute(origin.folder))
    throw new PraxisError(
      'INVALID_INPUT',
      "Give cwd and folder as whole paths on the coordinator's machine.",
    );
  const { plan, planDigest, definitionDigest } = pinned;
  const lent = plan.credentials.filter((name) => Object.hasOwn(credentials, name));
  const compiled = { plan, planDigest, definitionDigest, origin: { ...origin, lent } };
  if (!plan.needsRepository) return compiled;
  const found = await ports.executor.findRepository(origin.cwd, origin.env);
  if (found?.head)
    return { ...compiled, origin: { ...compiled.origin, repository: found.root, base: found.head } };
  const cause = found
    ? `${found.root} has no commit yet. Make one`
    : `${origin.cwd} is not in a git repository. Run it from one`;
  throw new PraxisError(
    'NO_REPOSITORY',
    `This workflow works on its own branch, but ${cause}, or set "workspace: directory".`,
  );
}

async function load(
  coordinator: Coordinator,
  live: LiveTree,
  command: Exclude<TreeCommand, { type: 'start' | 'schedule' }>,
  credentials: Credentials,
): Promise<Loaded> {
  if (!live.tree.orders.has(command.workOrderId)) await coordinator.row(command.workOrderId);
  switch (command.type) {
    case 'invalidate': {
      const row = await coordinator.row(command.workOrderId);
      const accepted = viewOf(row).acceptance?.state === 'ACCEPTED';
      return { command: { ...command, accepted }, row };
    }
    case 'rerun': {
      if (!command.replacement) return { command: { ...command, replacement: undefined } };
      const pinned = coordinator.plans.compiled(command.replacement.definition as Definition);
      const replacement = await locate(coordinator, pinned, command.replacement.origin, credentials);
      return { command: { ...command, replacement }, pinned };
    }
    case 'change':
    case 'propose': {
      const { run, base } = await baseOf(coordinator, live, command.workOrderId);
      const { candidate, pinned } = draft(run, base, command.definition as Definition, command.folder);
      return { command: { ...command, candidate }, pinned };
    }
    case 'replace':
      return loadReplacement(coordinator, live, command, credentials);
    default:
      return { command };
  }
}

/** The run as it stands at one moment, and the files that its plan came from. */
async function baseOf(
  { commits, plans }: Coordinator,
  live: LiveTree,
  workOrderId: string,
): Promise<{ run: Run; base: Definition }> {
  const run = { ...(await live.consult((context) => changeableRun(context, { workOrderId }))) };
  await commits.confirmed();
  return { run, base: await plans.definition(run.source.definitionDigest) };
}

async function loadReplacement(
  coordinator: Coordinator,
  live: LiveTree,
  command: CommandOf<'replace'>,
  credentials: Credentials,
): Promise<Loaded> {
  const { workOrderId, step, agent } = command;
  const { run, base } = await baseOf(coordinator, live, workOrderId);
  const paths = unfinishedAgents(run, live.tree.nodes, step);
  const { candidate, pinned } = draft(run, base, withAgent(base, run, paths, command));
  await requireAble(
    coordinator,
    run,
    outlineOf(pinned.plan.workflow).steps.get(paths[0]!) as AgentStep,
    credentials,
  );
  const reason = command.reason ?? `${agent} takes over.`;
  return {
    command: { type: 'change', workOrderId, candidate: { ...candidate, replaces: true }, reason },
    pinned,
  };
}

/** The compiler has already refused a successor that cannot do what its steps ask. */
async function requireAble(
  { ports, vault }: Coordinator,
  { source, order }: Run,
  { agent, program, model }: AgentStep,
  given: Credentials,
): Promise<void> {
  const { env, folder } = source.origin;
  const argv =
    'argv' in program
      ? program.argv.map((word) => (/^\.\.?\//.test(word) ? `${folder}/${word}` : word))
      : undefined;
  const request = {
    env,
    credentials: { ...vault.fromStarter(order.id, source), ...given },
    agents: [{ ...program, argv, model }],
    thorough: false,
  };
  const { values } = await vault.trySources(request);
  const [found] = (
    await ports.executor.probe({ ...request, credentials: { ...request.credentials, ...values } })
  ).agents;
  const miss = [found?.program, given && found?.login].find((finding) => finding?.ok === false);
  if (miss) throw new PraxisError('AGENT_UNAVAILABLE', `${agent} cannot take over. ${miss.detail}`);
}

export async function loadProposal(
  coordinator: Coordinator,
  live: LiveTree,
  attempt: Attempt,
  { steps, reason }: Extract<StepRequest, { type: 'propose' }>,
): Promise<Loaded> {
  const workOrderId = live.tree.id;
  const { run, base } = await baseOf(coordinator, live, workOrderId);
  const { candidate, pinned } = draft(run, base, withSteps(base, attempt.node, steps));
  return { command: { type: 'propose', workOrderId, candidate, reason, attemptId: attempt.id }, pinned };
}
