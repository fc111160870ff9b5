// `agent` steps.

import { StringDecoder } from 'node:string_decoder';
import type { AttemptResult } from '../../protocol/executor.ts';
import { LineSplitter } from '../../protocol/worker-channel.ts';
import type { JobOf } from '../../protocol/worker-messages.ts';
import type { Attempt } from '../attempt.ts';
import { AttemptEnd, failed, FREE, isDiskFull, messageOf, resultOf } from '../failure.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import { collectArtifacts, openScratch, startStepProcess } from '../step-process.ts';
import { withEngine } from '../step-tools/launch.ts';
import { applySchema, outputOfValue } from '../store/output.ts';
import type { AgentAdapter, AgentRequest, Conversation } from './adapter.ts';
import { IdleWatch } from './idleness.ts';

const MAX_LINE_CHARACTERS = 64 * 1024 * 1024;

export async function runAgent(attempt: Attempt, job: JobOf<'agent'>): Promise<AttemptResult> {
  const scratch = openScratch(attempt);
  const reader = new ConversationReader(attempt);
  let tree: ProcessTree;
  try {
    const adapter = await adapterFor({ attempt, job, scratch });
    tree = await startStepProcess(attempt, {
      ...withEngine(attempt, adapter.command),
      stdin: 'pipe',
      onOutput: (stream, chunk) =>
        stream === 'stdout' ? reader.push(chunk) : attempt.log.write(stream, chunk),
    });
    reader.begin(tree, adapter.converse(tree));
  } catch (error) {
    if (error instanceof AttemptEnd || isDiskFull(error)) throw error;
    return { ...failed('agent', messageOf(error)), usage: FREE };
  }
  const ending = await reader.conclude().catch(resultOf);
  const result = await keepFiles(attempt, scratch, ending).catch((error: unknown) =>
    spoil(attempt, ending, error),
  );
  return saveWorkspace(attempt, result).catch((error: unknown) => spoil(attempt, result, error));
}

async function adapterFor(request: AgentRequest): Promise<AgentAdapter> {
  const { program } = request.job;
  switch (program.type) {
    case 'claude':
      return (await import('./claude/adapter.ts')).claudeAdapter(request);
    case 'codex':
      return (await import('./codex/adapter.ts')).codexAdapter(request);
    case 'acp':
      return (await import('./acp/adapter.ts')).acpAdapter(request, program);
    case 'command':
      return (await import('./command-agent.ts')).commandAdapter(request, program.argv);
  }
}

/** Feeds a conversation its lines, and ends a program that breaks its protocol. */
class ConversationReader {
  readonly #attempt: Attempt;
  readonly #decoder = new StringDecoder();
  readonly #splitter = new LineSplitter(MAX_LINE_CHARACTERS);
  #running: { tree: ProcessTree; conversation: Conversation } | undefined;
  #fault: string | undefined;
  #idleness: IdleWatch | undefined;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  begin(tree: ProcessTree, conversation: Conversation): void {
    this.#running = { tree, conversation };
    this.#attempt.onStop = () => conversation.onStop();
    this.#attempt.onExtend = () => {
      this.#idleness?.heard();
      conversation.onExtend();
    };
    const { idleTimeoutMs } = this.#attempt.task;
    if (idleTimeoutMs) this.#idleness = new IdleWatch(this.#attempt, idleTimeoutMs);
  }

  push(chunk: Buffer): void {
    if (this.#fault !== undefined) return;
    this.#idleness?.heard();
    let line = '';
    try {
      for (line of this.#splitter.push(this.#decoder.write(chunk))) {
        if (line.trim() !== '') this.#running?.conversation.onLine(line);
      }
    } catch (error) {
      this.#fault = messageOf(error);
      this.#attempt.log.line(line);
      this.#running?.tree.kill();
    }
  }

  async conclude(): Promise<AttemptResult> {
    if (!this.#running) throw new Error('The agent was not started.');
    const exit = await this.#running.tree.ended;
    // The last line needs no newline, unless the program was cut off in the middle of it.
    if (!exit.stopped && exit.code !== null && exit.code <= 128) this.push(Buffer.from('\n'));
    this.#attempt.onStop = this.#attempt.onExtend = undefined;
    const ending = await this.#running.conversation.conclude(exit);
    const result = this.#idleness?.conclude(ending) ?? ending;
    return this.#fault === undefined ? result : { ...failed('agent', this.#fault), session: result.session };
  }
}

async function keepFiles(attempt: Attempt, scratch: string, ending: AttemptResult): Promise<AttemptResult> {
  const { home } = attempt.host;
  const { output, ...rest } = ending;
  const kept = output === undefined ? {} : await outputOfValue(home, output, attempt.loan.secrets);
  const result = { ...rest, ...kept, ...(await collectArtifacts(attempt, scratch)) };
  return applySchema(home, result, attempt.task.schema, true);
}

async function saveWorkspace(attempt: Attempt, result: AttemptResult): Promise<AttemptResult> {
  const { permissions, step } = attempt.task;
  if (permissions.access !== 'write') return result;
  const { checkpoint } = await import('../git/checkpoint.ts');
  const saved = await checkpoint(attempt, `Checkpoint after ${step}`);
  if (saved?.problem) attempt.log.line(`praxis: ${saved.problem}`);
  return { ...result, workspace: saved?.workspace };
}

/** Work that could not be saved is no success. Any other end stands, as does what the agent has cost. */
function spoil(attempt: Attempt, result: AttemptResult, error: unknown): AttemptResult {
  const message = `The agent's work could not be saved: ${messageOf(error)}`;
  attempt.log.line(`praxis: ${message}`);
  if (result.end !== 'succeeded') return result;
  return { ...failed('other', message), usage: result.usage, session: result.session };
}
