// An ACP agent that Praxis knows nothing of. Its prompt is a script: a JSON list of things to do.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';

export type Move =
  | { say: string }
  /** Adds to the conversation's total, and reports that. */
  | { spend: number }
  | { tool: acp.ToolKind }
  | { show: 'model' | 'login' }
  | { refuse: number }
  | { end: acp.StopReason }
  | { exit: number }
  | { wait: true };

const totalFile = `${process.env.XDG_STATE_HOME}/total`;
const canceled = Promise.withResolvers<acp.PromptResponse>();
let model = 'small';

function configOptions(): acp.SessionConfigOption[] {
  if (process.argv.includes('--one-model')) return [];
  const options = ['small', 'large'].map((value) => ({ value, name: value }));
  return [{ id: 'brain', name: 'Model', category: 'model', type: 'select', currentValue: model, options }];
}

async function play(moves: Move[], client: acp.AgentContext): Promise<acp.PromptResponse> {
  const sessionId = 'talk';
  const tell = (update: acp.SessionUpdate): Promise<void> =>
    client.notify('session/update', { sessionId, update });
  const say = (text: string): Promise<void> =>
    tell({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  for (const move of moves) {
    if ('say' in move) await say(move.say);
    else if ('show' in move) {
      await say(
        move.show === 'model'
          ? model
          : `${process.env.OWN_KEY} ${readFileSync(`${process.env.HOME}/.aws/own`, 'utf8')}`,
      );
    } else if ('spend' in move) {
      const amount = (existsSync(totalFile) ? Number(readFileSync(totalFile, 'utf8')) : 0) + move.spend;
      writeFileSync(totalFile, String(amount));
      await tell({ sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount, currency: 'USD' } });
    } else if ('tool' in move) {
      const toolCall = { toolCallId: crypto.randomUUID(), title: move.tool, kind: move.tool };
      const options = (['allow_once', 'reject_once'] as const).map((kind) => ({
        kind,
        optionId: kind,
        name: kind,
      }));
      const { outcome } = await client.request('session/request_permission', {
        sessionId,
        toolCall,
        options,
      });
      await tell({ sessionUpdate: 'tool_call', ...toolCall, status: 'completed' });
      await say('optionId' in outcome ? outcome.optionId : outcome.outcome);
    } else if ('refuse' in move) throw new acp.RequestError(move.refuse, 'Refused by the provider.');
    else if ('end' in move) return { stopReason: move.end };
    else if ('exit' in move) process.exit(move.exit);
    else return canceled.promise;
  }
  return { stopReason: 'end_turn' };
}

acp
  .agent({ name: 'stand-in' })
  .onRequest('initialize', () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: { loadSession: true },
  }))
  .onRequest('session/new', () => ({ sessionId: 'talk', configOptions: configOptions() }))
  .onRequest('session/load', () => ({ configOptions: configOptions() }))
  .onRequest('session/set_config_option', ({ params }) => {
    model = String(params.value);
    return { configOptions: configOptions() };
  })
  .onRequest('session/prompt', ({ params: { prompt }, client }) =>
    play(JSON.parse(prompt[0]?.type === 'text' ? prompt[0].text : '[]') as Move[], client),
  )
  .onNotification('session/cancel', () => canceled.resolve({ stopReason: 'cancelled' }))
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
