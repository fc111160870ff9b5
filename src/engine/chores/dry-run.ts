// Walks a workflow through the real core, with stand-ins for its steps and its humans. Nothing is started or stored.

import { decide, type Command } from '../../core/commands/index.ts';
import { isOpenGate } from '../../core/commands/gates.ts';
import { admit } from '../../core/decide/admission.ts';
import { advance } from '../../core/decide/advance.ts';
import { decideReport } from '../../core/decide/reports.ts';
import type { Event } from '../../core/events.ts';
import { emptyTree, evolve, type Observer } from '../../core/evolve/index.ts';
import type { Context, Facts, RunFolders } from '../../core/facts.ts';
import { locate } from '../../core/names.ts';
import type { Outcome } from '../../core/outcome.ts';
import type { Node } from '../../core/state.ts';
import {
  currentRun,
  effectOf,
  isEngineStep,
  isLive,
  isQuestion,
  isTask,
  isTopLevel,
  rootOrder,
  stepsIn,
} from '../../core/tree.ts';
import type { Chore, DryRun, WalkedStep } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { compile } from '../../workflow/compile.ts';
import { textOf } from '../../workflow/evaluate.ts';
import type { AttemptResult, Job } from '../../workflow/job.ts';
import type { Plan } from '../../workflow/plan.ts';
import { StandIns } from './stand-ins.ts';
import { worstCase } from './worst-case.ts';

const ID = 'ID';
const MAX_WALKED_STEPS = 10_000;
const FILES = { tree: '<tree>', commit: '<commit>' };
const HUMAN = {
  name: 'you',
  owner: 'you',
  human: { method: 'dry-run', challengeId: '', materialDigest: '', seen: FILES },
};

type Request = Extract<Chore, { type: 'dry-run' }>;

function textOfJob(job: Job): string | undefined {
  if (job.kind === 'agent') return job.prompt.filter((piece) => typeof piece === 'string').join('');
  return job.kind === 'call'
    ? `${job.module}#${job.export}(${textOf(job.input)})`
    : 'command' in job
      ? job.command
      : undefined;
}

class Walk implements Observer, Facts {
  readonly steps: WalkedStep[] = [];
  readonly context: Context;
  readonly #plans: Map<string, Plan>;
  readonly #standIns: StandIns;
  readonly #agenda = new Set<Node>();
  readonly #outcomes = new Map<string, Outcome>();
  readonly #notes = new Map<string, Partial<WalkedStep>>();

  constructor(plan: Plan, request: Request, now: number) {
    this.context = { tree: emptyTree(ID), now, epoch: 0, facts: this };
    this.#plans = new Map([[ID, plan]]);
    this.#standIns = new StandIns(request.standIns);
    const origin = { cwd: request.cwd, folder: request.cwd, env: {}, lent: [] };
    this.#command({
      type: 'start',
      plan,
      planDigest: ID,
      definitionDigest: ID,
      origin,
      inputs: request.inputs,
      unconfined: request.unconfined,
    });
  }

  run(): void {
    do {
      for (const node of this.#agenda) {
        if (this.steps.length >= MAX_WALKED_STEPS) return;
        this.#agenda.delete(node);
        if (isLive(this.context.tree, node) || isTopLevel(node)) this.#visit(node);
      }
    } while (this.#skipToNextTimer());
  }

  #visit(node: Node): void {
    const events = advance(this.context, node);
    if (events.length > 0) this.#apply(events);
    else if (node.phase === 'ready') this.#execute(node);
    else if (isOpenGate(node)) this.#decide(node);
    else if (node.phase === 'waiting' && node.awaits && 'signal' in node.awaits) {
      const { output, source } = this.#standIns.next(node);
      this.#notes.set(node.path, { standIn: source, note: `waits for signal ${node.awaits.signal}` });
      this.#command({ type: 'signal', workOrderId: ID, name: node.awaits.signal, data: output });
    }
  }

  #execute(node: Node): void {
    const admission = admit(this.context, node);
    if (!('events' in admission)) return;
    this.#apply(admission.events);
    const { step, path } = node;
    if (!admission.work || !isTask(step)) return;
    const { output, exitCode = 0, source } = this.#standIns.next(node);
    const standIn = isEngineStep(step) && source !== 'file' ? undefined : source;
    const effect = effectOf(this.context.tree, step);
    this.#notes.set(path, {
      standIn,
      text: textOfJob(admission.work.job),
      effect,
      permissions: step.permissions,
    });
    const usage = step.kind === 'agent' ? { cost: '0', tokens: '0' } : undefined;
    const evidence = { output: standIn && output, exitCode, log: textOf(output), usage, workspace: FILES };
    const result: AttemptResult = exitCode
      ? { ...evidence, end: 'failed', error: { kind: 'exit', message: `exit code ${exitCode}` } }
      : { ...evidence, end: 'succeeded' };
    this.#apply(
      decideReport(this.context, {
        type: 'ended',
        attemptId: node.task!.attempt!.id,
        step: path,
        result,
        activeMs: 0,
      }),
    );
  }

  #decide(node: Node): void {
    const { output, reject, source } = this.#standIns.next(node);
    const { path, step, gate } = node;
    const on = { workOrderId: ID, step: path };
    this.#notes.set(path, { text: gate!.text, standIn: isQuestion(node) ? source : undefined });
    const name = (step.kind === 'approve' && step.approvers?.[0]) || HUMAN.name;
    if (isQuestion(node)) return this.#command({ type: 'answer', ...on, value: output });
    if (reject === undefined) return this.#command({ type: 'approve', ...on }, name);
    if (step.kind === 'approve' && step.redo !== undefined) {
      this.steps.push({
        path,
        kind: step.kind,
        status: 'stale',
        text: gate!.text,
        note: `rejected: ${reject}`,
      });
    }
    this.#command(
      {
        type: 'reject',
        ...on,
        reason: reject,
        repeat: [...(currentRun(rootOrder(this.context.tree)).root.externals ?? [])],
      },
      name,
    );
  }

  #skipToNextTimer(): boolean {
    const sleepers = [...this.context.tree.nodes.values()].filter(
      ({ wakeAt = 0 }) => wakeAt > this.context.now,
    );
    if (sleepers.length === 0) return false;
    this.context.now = sleepers.reduce((earliest, { wakeAt }) => Math.min(earliest, wakeAt!), Infinity);
    for (const node of this.context.tree.nodes.values()) this.wake(node);
    return true;
  }

  #command(command: Command, name = HUMAN.name): void {
    this.#apply(decide({ ...this.context, actor: { ...HUMAN, name } }, command).events);
  }

  #apply(events: Event[]): void {
    const { tree, now } = this.context;
    for (const event of events) evolve({ tree, at: now, observer: this, plans: this.#plans }, event);
  }

  /** Lists a step that would stop for a human. */
  held({ path, step }: Node, note: string): void {
    this.steps.push({ path, kind: step.kind, status: 'held', ...this.#notes.get(path), note });
  }

  wake(node: Node): void {
    this.#agenda.add(node);
  }

  recorded(key: string, outcome: Outcome): void {
    const { path, kind, status, output, error, summary } = outcome;
    this.#outcomes.set(key, outcome);
    if (summary === undefined)
      this.steps.push({ path, kind, status, output, note: error?.message, ...this.#notes.get(path) });
    this.#notes.delete(path);
  }

  stale(): void {}

  touched(): void {}

  outcome(key: string): Outcome | null {
    return this.#outcomes.get(key) ?? null;
  }

  results(): [] {
    return [];
  }

  content(): null {
    return null;
  }

  standing(workOrderId: string): { state: 'completed'; output: string } {
    return { state: 'completed', output: `<output of ${workOrderId}>` };
  }

  folders(): RunFolders {
    return { inputs: '<inputs>', shared: '<shared>' };
  }

  directory(): undefined {}
}

export function dryRun(request: Request, now: number): DryRun {
  const plan = compile(request.definition);
  const walk = new Walk(plan, request, now);
  const { tree } = walk.context;
  const run = currentRun(rootOrder(tree));
  const unknown = Object.keys(request.standIns).find((path) => !locate(run, path));
  if (unknown !== undefined) {
    throw new PraxisError(
      'INVALID_INPUT',
      `There is a stand-in for ${unknown}, but no such step. "praxis validate" lists the steps.`,
    );
  }
  walk.run();
  const cut =
    walk.steps.length >= MAX_WALKED_STEPS ? [`A dry run stops after ${MAX_WALKED_STEPS} steps.`] : [];
  const holds = [...tree.holds.values()];
  for (const { node, reason, message } of holds) walk.held(node, `${reason}: ${message}`);
  const { end } = run;
  return {
    steps: walk.steps,
    end: end ? (end.state === 'COMPLETED' ? 'COMPLETED' : 'FAILED') : 'HELD',
    reasons: end?.error
      ? [end.error.message]
      : [
          ...cut,
          ...holds.map(({ node, reason, message }) => `${node.path} would be held (${reason}): ${message}`),
        ],
    output: end?.output ?? null,
    confined: plan.confined && !request.unconfined,
    worstCase: {
      cost: worstCase(plan.workflow)?.toString() ?? null,
      overshoots: stepsIn(plan.workflow.body).some(({ kind }) => kind === 'agent'),
    },
  };
}
