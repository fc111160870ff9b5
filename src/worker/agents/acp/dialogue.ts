// One prompt to an ACP agent, from the greeting to its answer.

import { text as readText } from 'node:stream/consumers';
import * as acp from '@agentclientprotocol/sdk';
import type { Text } from '../../../protocol/executor.ts';
import { messageOf } from '../../failure.ts';
import { objectIn } from '../../json.ts';
import type { ProcessTree } from '../../process/process-tree.ts';
import { realPath } from '../../sandbox/mounts.ts';
import { STOP_GRACE_MS } from '../../step-process.ts';
import { SERVER_NAME, toolServer } from '../../step-tools/launch.ts';
import { bytesOf } from '../../store/content-store.ts';
import type { AgentRequest } from '../adapter.ts';
import type { Setback } from '../relay/setbacks.ts';
import { resumePrompt, schemaRequest, taskPrompt } from '../prompts.ts';
import type { SavedConversation } from '../saved-conversation.ts';
import type { Dialogue } from '../supervised-conversation.ts';
import { mayRunAnyCommand } from '../tool-choice.ts';
import type { Turn } from '../turn.ts';
import { OwnFigures } from './own-figures.ts';
import type { Profile } from './profile.ts';
import { UpdateReader } from './updates.ts';

const AUTH_REQUIRED = -32_000;
const CHANGING_KINDS: unknown[] = ['edit', 'delete', 'move'];

interface Parts {
  request: AgentRequest;
  tree: ProcessTree;
  turn: Turn;
  saved: SavedConversation;
  profile: Profile;
}

interface Session {
  sessionId: string;
  configOptions?: acp.SessionConfigOption[] | null;
  prompt: Text;
}

export class AcpDialogue implements Dialogue {
  readonly #parts: Parts;
  readonly #figures: OwnFigures | undefined;
  readonly #updates: UpdateReader;
  #deliver: (message: acp.AnyMessage) => void = () => {};
  /** Set while the prompt is being worked on. Updates at other times replay the conversation's history. */
  #cancel: (() => Promise<void>) | undefined;

  constructor(parts: Parts) {
    const { request, tree, turn, saved, profile } = parts;
    this.#parts = parts;
    this.#figures = profile.relay ? undefined : new OwnFigures(request.attempt, saved);
    this.#updates = new UpdateReader(turn, this.#figures);
    const stream: acp.Stream = {
      readable: new ReadableStream({
        start: (queue) => void (this.#deliver = (message) => queue.enqueue(message)),
      }),
      writable: new WritableStream({
        write: (message) => void tree.stdin?.write(`${JSON.stringify(message)}\n`),
      }),
    };
    void acp
      .client({ name: 'praxis' })
      .onRequest(acp.methods.client.session.requestPermission, ({ params }) => this.#permit(params))
      .onNotification(acp.methods.client.session.update, ({ params }) => {
        if (this.#cancel) this.#updates.read(params.update);
      })
      .connectWith(stream, (agent) => this.#converse(agent))
      .catch((error: unknown) => turn.end(setbackOf(error)))
      .finally(() => {
        this.#deliver = () => {};
        tree.stop(STOP_GRACE_MS, () => {});
        tree.stdin?.end();
      });
  }

  onLine(line: string): void {
    const message = objectIn(line);
    // Programs and their plugins print stray lines.
    if (message) this.#deliver(message as acp.AnyMessage);
    else this.#parts.turn.note(line);
  }

  interrupt(): void {
    const { tree, profile } = this.#parts;
    if (this.#cancel && !profile.forgetsOnCancel) this.#cancel().catch(() => tree.kill());
    else tree.kill();
  }

  async #converse(agent: acp.ClientContext): Promise<void> {
    const { request, turn, saved } = this.#parts;
    const { host, task } = request.attempt;
    const { protocolVersion, agentCapabilities } = await agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (protocolVersion !== acp.PROTOCOL_VERSION) {
      throw new Error(
        `The agent speaks version ${protocolVersion} of ACP, and Praxis version ${acp.PROTOCOL_VERSION}.`,
      );
    }
    const session = await this.#openSession(agent, agentCapabilities?.loadSession === true);
    const { sessionId } = session;
    await this.#chooseModel(agent, session);
    const text = await readText(bytesOf(host.home, [...session.prompt, ...schemaRequest(task.schema)]));
    turn.name(saved.sessionOf(sessionId));
    this.#cancel = () => agent.notify('session/cancel', { sessionId });
    const response = await agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text: disarm(text) }],
    });
    // Updates that came with the response are still on their way through the library.
    await new Promise(setImmediate);
    const { stopReason, usage } = response as acp.PromptResponse & { usage?: { totalTokens?: number } };
    if (stopReason !== 'cancelled') turn.usage = this.#figures?.final(usage?.totalTokens);
    turn.end(
      stopReason === 'end_turn'
        ? 'completed'
        : { kind: 'agent', message: `The agent ended with ${stopReason}.` },
    );
  }

  async #openSession(agent: acp.ClientContext, canLoad: boolean): Promise<Session> {
    const { request, saved, turn } = this.#parts;
    const { path } = request.attempt.task.place.workspace;
    const where = { cwd: realPath(path) ?? path, mcpServers: mcpServers(request) };
    const { earlier } = saved;
    try {
      if (earlier) {
        if (!canLoad) throw new Error('the agent keeps no conversations');
        const loaded = await agent.request('session/load', { ...where, sessionId: earlier.id });
        this.#figures?.carryOver();
        const prompt = earlier.mode === 'resume' ? resumePrompt(request.job) : taskPrompt(request.job);
        return { ...loaded, sessionId: earlier.id, prompt };
      }
    } catch (error) {
      const { message } = setbackOf(error);
      if (earlier?.mode === 'continue') {
        throw new Error(`The conversation to continue could not be loaded: ${message}`, { cause: error });
      }
      turn.note(`praxis: Starting afresh, as the conversation could not be loaded: ${message}`);
    }
    return { ...(await agent.request('session/new', where)), prompt: taskPrompt(request.job) };
  }

  async #chooseModel(agent: acp.ClientContext, { sessionId, configOptions }: Session): Promise<void> {
    const { model } = this.#parts.request.job;
    if (model === undefined || this.#parts.profile.setsModel) return;
    const option = configOptions?.find(({ category }) => category === 'model');
    if (!option)
      throw new Error('This agent offers no choice of `model`. Pass it as an argument under `agents`.');
    if (option.currentValue === model) return;
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
  }

  #permit({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const { task, stopRequested } = this.#parts.request.attempt;
    const isBarred =
      (task.permissions.access !== 'write' && CHANGING_KINDS.includes(toolCall.kind)) ||
      (toolCall.kind === 'execute' && !mayRunAnyCommand(task));
    const isWindingDown = this.#parts.profile.relay?.isExhausted === true;
    const option = options.find(({ kind }) => kind === (isBarred ? 'reject_once' : 'allow_once'));
    if (!option || (stopRequested && !isWindingDown)) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }
}

/** Agents take a prompt that starts so for one of their own commands. */
function disarm(prompt: string): string {
  return /^\s*[/$!]/.test(prompt) ? `The task:\n\n${prompt}` : prompt;
}

function mcpServers(request: AgentRequest): acp.McpServer[] {
  const server = toolServer(request);
  if (!server) return [];
  const env = Object.entries(server.env).map(([name, value]) => ({ name, value }));
  return [{ ...server, name: SERVER_NAME, env }];
}

/** Some agents pass on the provider's HTTP status as the code. */
function setbackOf(error: unknown): Setback {
  if (!(error instanceof acp.RequestError)) return { kind: 'agent', message: messageOf(error) };
  const { details } = (error.data ?? {}) as { details?: unknown };
  const message = typeof details === 'string' ? `${error.message}: ${details}` : error.message;
  if ([AUTH_REQUIRED, 401, 403].includes(error.code)) return { kind: 'auth', message };
  return { kind: error.code === 429 ? 'quota' : 'agent', message };
}
