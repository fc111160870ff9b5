// Sets up the user's own Claude Code for one step: its login, its sessions and little else.

import { globSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Task, Text } from '../../../protocol/executor.ts';
import type { JobOf } from '../../../protocol/worker-messages.ts';
import { sessionsFolder } from '../../../protocol/run-folder.ts';
import type { Mounts } from '../../sandbox/mounts.ts';
import { jsonStringOf } from '../../store/content-store.ts';
import type { AgentAdapter, AgentRequest } from '../adapter.ts';
import { parseBaseUrl } from '../relay/upstream.ts';
import { requireProgram } from '../installs.ts';
import { CLAUDE_KEYS, findLogin, secretsOf } from '../logins.ts';
import { resumePrompt, taskPrompt } from '../prompts.ts';
import { lendLoginFile, revealProgram } from '../surroundings.ts';
import { claudeArguments, needsWrapping } from './arguments.ts';
import { ClaudeConversation } from './conversation.ts';

const API_HOST = 'api.anthropic.com:443';
const REFRESH_HOSTS = ['platform.claude.com:443', 'console.anthropic.com:443'];

const SETTINGS = {
  CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  // Only a streamed call can be metered as it ends.
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  // By default it keeps trying a wrong key for three minutes.
  CLAUDE_CODE_MAX_RETRIES: '3',
  DISABLE_AUTOUPDATER: '1',
};

export function claudeAdapter(request: AgentRequest): AgentAdapter {
  const { attempt, job, scratch } = request;
  const { task } = attempt;
  const program = requireProgram(job.program, task.place.env);
  const sessions = join(sessionsFolder(task.place.folder), 'claude');
  const history = historyOf(job, sessions);
  // With none found, the program may still have a login in the macOS keychain.
  const login = findLogin('claude', { credentials: task.credentials, env: task.place.env });
  if (login) attempt.loan.secrets.push(...secretsOf(login));

  const mount = (mounts: Mounts): void => {
    mounts.write(sessions);
    revealProgram(mounts, program);
    // Older installs put the program inside the folder of the login, which is hidden.
    if (dirname(program).endsWith('/.claude/local')) mounts.read(dirname(program));
    lendLoginFile(mounts, login);
  };
  const wrapped = task.schema !== undefined && needsWrapping(task.schema);
  return {
    command: {
      argv: [program, ...claudeArguments(request), ...history.args],
      env: { ...SETTINGS, ...privateFolders(task, scratch, sessions) },
      providerHosts: [apiHost(task), ...(login?.key === undefined ? REFRESH_HOSTS : [])],
      sandbox: { mount },
    },
    converse: (tree) =>
      new ClaudeConversation(attempt, tree, {
        prompt: jsonStringOf(attempt.host.home, history.prompt),
        approvesServers: job.trust !== undefined && job.tools === undefined,
        hasHistory: history.args.length > 0,
        answerOf: (structured) => (wrapped ? (structured as { answer: unknown }).answer : structured),
      }),
  };
}

function apiHost({ credentials }: Task): string {
  if (!credentials.ANTHROPIC_BASE_URL) return API_HOST;
  const { hostname, port, protocol } = parseBaseUrl(credentials.ANTHROPIC_BASE_URL);
  return `${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`;
}

function historyOf(job: JobOf<'agent'>, sessions: string): { args: string[]; prompt: Text } {
  const { session } = job;
  const prompt = taskPrompt(job);
  if (!session) return { args: [], prompt };
  const isSaved =
    /^[0-9a-f-]{36}$/.test(session.id) && globSync(`*/${session.id}.jsonl`, { cwd: sessions }).length > 0;
  if (!isSaved && session.from)
    return historyOf({ ...job, session: { id: session.from, mode: 'continue' } }, sessions);
  const resume = `--resume=${session.id}`;
  if (session.mode === 'resume')
    return isSaved ? { args: [resume], prompt: resumePrompt(job) } : { args: [], prompt };
  if (!isSaved) throw new Error(`The conversation to continue, ${session.id}, is not among this run's.`);
  return { args: [resume, '--fork-session'], prompt };
}

/** The program's own folder is new for each attempt, so that no agent can leave settings for the next. */
function privateFolders({ credentials }: Task, scratch: string, sessions: string): Record<string, string> {
  const own = join(scratch, 'claude');
  const shellPrelude = join(scratch, 'claude-shell.sh');
  for (const folder of [own, sessions]) mkdirSync(folder, { recursive: true });
  symlinkSync(sessions, join(own, 'projects'), 'junction');
  writeFileSync(shellPrelude, `unset ${CLAUDE_KEYS.join(' ')}\n`);
  return {
    CLAUDE_CONFIG_DIR: own,
    CLAUDE_CODE_TMPDIR: scratch,
    CLAUDE_ENV_FILE: shellPrelude,
    // The login stays where it is, as a refresh replaces its tokens. Empty means the usual place.
    CLAUDE_SECURESTORAGE_CONFIG_DIR: credentials.CLAUDE_CONFIG_DIR ?? '',
  };
}
