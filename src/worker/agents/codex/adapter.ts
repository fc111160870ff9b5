// Sets up the user's own Codex for one step, in a home of its own and behind the relay.

import { globSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { bytesOf } from '../../store/content-store.ts';
import type { AgentAdapter, AgentRequest } from '../adapter.ts';
import { Relay, STAND_IN_KEY } from '../relay/relay.ts';
import { requireProgram } from '../installs.ts';
import { resumePrompt, schemaRequest, taskPrompt } from '../prompts.ts';
import { openConversation } from '../saved-conversation.ts';
import { SupervisedConversation } from '../supervised-conversation.ts';
import { lendLoginFile, requireLogin, revealProgram } from '../surroundings.ts';
import { readCodexLine } from './events.ts';
import { codexSettings, KEY_VARIABLE } from './settings.ts';

export const OPENAI_API = 'https://api.openai.com/v1';
const PROTOCOL = ['exec', '--json', '--skip-git-repo-check'];
const SUBSCRIPTION_API = 'https://chatgpt.com/backend-api/codex';
const REFRESH_HOST = 'auth.openai.com:443';

export async function codexAdapter(request: AgentRequest): Promise<AgentAdapter> {
  const { attempt, job, scratch } = request;
  const { task } = attempt;
  if (job.tools) throw new Error('`tools` cannot be enforced on Codex.');
  const program = requireProgram(job.program, task.place.env);
  const login = requireLogin(request, 'codex');
  const isSubscription = login.key === undefined;
  const { folder, earlier, sessionOf } = await openConversation(request);
  const isSaved = globSync('**/rollout-*', { cwd: folder }).some(
    (file) => earlier && file.includes(earlier.id),
  );
  if (earlier?.mode === 'continue' && !isSaved)
    throw new Error('Codex did not save the conversation to continue.');
  const prompt = isSaved && earlier?.mode === 'resume' ? resumePrompt(job) : taskPrompt(job);
  const relay = await Relay.open(attempt, {
    provider: 'openai',
    baseUrl: task.credentials.OPENAI_BASE_URL || (isSubscription ? SUBSCRIPTION_API : OPENAI_API),
    key: login.key,
  });

  const home = join(scratch, 'codex');
  mkdirSync(home);
  symlinkSync(folder, join(home, 'sessions'), 'junction');
  if (isSubscription) symlinkSync(login.source, join(home, 'auth.json'));
  writeFileSync(join(home, 'config.toml'), codexSettings(request, relay.url, isSubscription));

  return {
    command: {
      argv: [
        program,
        ...PROTOCOL,
        // A saved conversation would otherwise go on in the folder that it began in.
        `--cd=${task.place.workspace.path}`,
        ...(job.trust ? ['--dangerously-bypass-hook-trust'] : ['--ignore-rules']),
        ...(job.model === undefined ? [] : [`--model=${job.model}`]),
        ...(earlier && isSaved ? ['resume', earlier.id] : []),
        '-',
      ],
      env: { ...relay.env, CODEX_HOME: home, [KEY_VARIABLE]: STAND_IN_KEY },
      providerHosts: [relay.host, ...(isSubscription ? [REFRESH_HOST] : [])],
      sandbox: {
        mount(mounts) {
          mounts.write(folder);
          revealProgram(mounts, program);
          lendLoginFile(mounts, login);
        },
      },
    },
    converse(tree) {
      const text = bytesOf(attempt.host.home, [...prompt, ...schemaRequest(task.schema)]);
      // A program that dies early is judged by its exit.
      if (tree.stdin) pipeline(text, tree.stdin).catch(() => {});
      return new SupervisedConversation(request, tree, relay, (turn) => ({
        onLine: (line) => readCodexLine(line, turn, sessionOf),
        interrupt: () => tree.signal('SIGINT'),
      }));
    },
  };
}
