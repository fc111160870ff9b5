// Sets up the user's own Claude Code for one step: its login, its sessions and little else.

import { existsSync, globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Task, Text } from '../../../protocol/executor.ts';
import type { JobOf } from '../../../protocol/worker-messages.ts';
import { findProgram } from '../../process/programs.ts';
import { sessionsFolder } from '../../run-folder.ts';
import { realPath, type Mounts } from '../../sandbox/mounts.ts';
import { jsonStringOf } from '../../store/content-store.ts';
import type { AgentAdapter, AgentRequest } from '../adapter.ts';
import { claudeArguments, needsWrapping } from './arguments.ts';
import { ClaudeConversation } from './conversation.ts';

const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];
/** The API, and where a login is refreshed. */
const ANTHROPIC_HOSTS = ['api.anthropic.com:443', 'platform.claude.com:443', 'console.anthropic.com:443'];
const CARRY_ON = 'You were interrupted. Carry on with the task from where you stopped.';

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

export function claudeAdapter({ attempt, job, scratch }: AgentRequest): AgentAdapter {
  const { task } = attempt;
  const program = findProgram('claude', task.place.env);
  if (program === undefined) {
    throw new Error(
      'Claude Code is not in your PATH. Install it: `npm install -g @anthropic-ai/claude-code`.',
    );
  }
  const sessions = join(sessionsFolder(task.place.folder), 'claude');
  const history = historyOf(job, sessions);
  const login = loginOf(task);
  if (login) attempt.loan.secrets.push(...tokensIn(login));

  const mount = (mounts: Mounts): void => {
    mounts.write(sessions);
    mounts.reveal(realPath(program) ?? program);
    // Older installs put the program inside the folder of the login, which is hidden.
    if (dirname(program).endsWith('/.claude/local')) mounts.read(dirname(program));
    if (!login) return;
    mounts.blank(dirname(login));
    mounts.write(login);
  };
  const wrapped = task.schema !== undefined && needsWrapping(task.schema);
  return {
    command: {
      argv: [program, ...claudeArguments(task, job), ...history.args],
      env: { ...SETTINGS, ...privateFolders(task, scratch, sessions) },
      sandbox: { mount },
      providerHosts: providerHosts(task),
    },
    converse: (tree) =>
      new ClaudeConversation(attempt, tree, {
        prompt: jsonStringOf(attempt.host.home, history.prompt),
        hasHistory: history.args.length > 0,
        answerOf: (structured) => (wrapped ? (structured as { answer: unknown }).answer : structured),
      }),
  };
}

function providerHosts({ credentials }: Task): string[] {
  const url = URL.parse(credentials.ANTHROPIC_BASE_URL ?? '');
  return url ? [`${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`] : ANTHROPIC_HOSTS;
}

function historyOf({ session, prompt }: JobOf<'agent'>, sessions: string): { args: string[]; prompt: Text } {
  if (!session) return { args: [], prompt };
  const isSaved =
    /^[0-9a-f-]{36}$/.test(session.id) && globSync(`*/${session.id}.jsonl`, { cwd: sessions }).length > 0;
  const resume = `--resume=${session.id}`;
  if (session.mode === 'resume')
    return isSaved ? { args: [resume], prompt: [CARRY_ON] } : { args: [], prompt };
  if (!isSaved) throw new Error(`The conversation to continue, ${session.id}, is not among this run's.`);
  return { args: [resume, '--fork-session'], prompt };
}

/** The program's own folder is new for each attempt, so that no agent can leave settings for the next. */
function privateFolders({ credentials }: Task, scratch: string, sessions: string): Record<string, string> {
  const own = join(scratch, 'claude');
  const shellPrelude = join(scratch, 'claude-shell.sh');
  for (const folder of [own, sessions]) mkdirSync(folder, { recursive: true });
  symlinkSync(sessions, join(own, 'projects'));
  writeFileSync(shellPrelude, `unset ${KEY_VARIABLES.join(' ')}\n`);
  return {
    CLAUDE_CONFIG_DIR: own,
    CLAUDE_CODE_TMPDIR: scratch,
    CLAUDE_ENV_FILE: shellPrelude,
    // The login stays where it is, as a refresh replaces its tokens. Empty means the usual place.
    CLAUDE_SECURESTORAGE_CONFIG_DIR: credentials.CLAUDE_CONFIG_DIR ?? '',
  };
}

/** The file of the user's login, unless a key is used instead. */
function loginOf({ credentials, place }: Task): string | undefined {
  if (KEY_VARIABLES.some((name) => credentials[name])) return undefined;
  const path = join(
    credentials.CLAUDE_CONFIG_DIR ?? join(place.env.HOME ?? '/', '.claude'),
    '.credentials.json',
  );
  return existsSync(path) ? path : undefined;
}

function tokensIn(login: string): string[] {
  return [...readFileSync(login, 'utf8').matchAll(/Token"\s*:\s*"([^"]+)"/g)].flatMap(
    ([, token]) => token ?? [],
  );
}
