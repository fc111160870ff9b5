// Gemini CLI, in a home of its own and behind the relay.

import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVER_NAME, TOOL_NAMES } from '../../step-tools/launch.ts';
import type { AgentRequest } from '../adapter.ts';
import { Relay, STAND_IN_KEY } from '../relay/relay.ts';
import { lendLoginFile, requireLogin, untrustedFolders } from '../surroundings.ts';
import { chooseToolNames, type Toolbox } from '../tool-choice.ts';
import type { Profile } from './profile.ts';

export const GEMINI_API = 'https://generativelanguage.googleapis.com';
const SUBSCRIPTION_API = 'https://cloudcode-pa.googleapis.com';
const REFRESH_HOSTS = ['oauth2.googleapis.com:443', 'www.googleapis.com:443'];

const TOOLBOX = {
  reading: ['read_file', 'list_directory', 'glob', 'grep_search'],
  writing: ['write_file', 'replace'],
  shell: 'run_shell_command',
  web: ['web_fetch', 'google_web_search'],
} satisfies Toolbox;

export async function geminiProfile(request: AgentRequest, history: string): Promise<Profile> {
  const { attempt, job, scratch } = request;
  const { GOOGLE_GEMINI_BASE_URL, GOOGLE_CLOUD_PROJECT } = attempt.task.credentials;
  const login = requireLogin(request, 'gemini');
  const isSubscription = login.key === undefined;
  // In a folder that it does not trust, it reads no GEMINI.md and starts no MCP server, not even that of Praxis.
  const untrusted = untrustedFolders(request, '.gemini');

  const home = join(scratch, 'gemini');
  const own = join(home, '.gemini');
  const policy = join(home, 'policy.toml');
  mkdirSync(own, { recursive: true });
  symlinkSync(history, join(own, 'tmp'), 'junction');
  // These tie a conversation to the path that it began in, which a restore can change. It writes them anew.
  for (const project of readdirSync(history, { withFileTypes: true }))
    if (project.isDirectory())
      rmSync(join(history, project.name, '.project_root'), { recursive: true, force: true });
  if (isSubscription) symlinkSync(login.source, join(own, 'oauth_creds.json'));
  writeFileSync(join(own, 'settings.json'), JSON.stringify(settings(isSubscription)));
  writeFileSync(policy, toolPolicy(request));

  const baseUrl = isSubscription ? SUBSCRIPTION_API : GOOGLE_GEMINI_BASE_URL || GEMINI_API;
  const relay = await Relay.open(attempt, { provider: 'google', baseUrl, key: login.key });
  return {
    args: [`--policy=${policy}`, ...(job.model === undefined ? [] : [`--model=${job.model}`])],
    env: {
      GEMINI_CLI_HOME: home,
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      NO_BROWSER: 'true',
      ...(isSubscription
        ? { CODE_ASSIST_ENDPOINT: relay.url, ...(GOOGLE_CLOUD_PROJECT && { GOOGLE_CLOUD_PROJECT }) }
        : { GOOGLE_GEMINI_BASE_URL: relay.url, GEMINI_API_KEY: STAND_IN_KEY }),
    },
    hosts: isSubscription ? REFRESH_HOSTS : [],
    relay,
    setsModel: true,
    forgetsOnCancel: true,
    mount(mounts) {
      lendLoginFile(mounts, login);
      for (const folder of untrusted) mounts.hide(folder);
    },
  };
}

function settings(isSubscription: boolean): object {
  return {
    security: { auth: { selectedType: isSubscription ? 'oauth-personal' : 'gemini-api-key' } },
    general: { enableAutoUpdate: false, maxAttempts: 2, sessionRetention: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    advanced: { ignoreLocalEnv: true },
  };
}

function toolPolicy({ attempt, job }: AgentRequest): string {
  const rule = (tool: string, decision: string, priority: number): string =>
    `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = ${priority}\n`;
  const chosen = chooseToolNames(attempt.task, job.tools, TOOLBOX);
  // Over ACP, a rule that names an MCP server has its tools offered, but not run. So the tools of Praxis are
  // named one by one, and those of a trusted repository, whose names are unknown, are left to ask.
  const allowed = [...chosen, ...TOOL_NAMES.map((name) => `mcp_${SERVER_NAME}_${name}`)];
  const denied = job.trust && !job.tools ? Object.values(TOOLBOX).flat() : ['*'];
  return [
    ...denied.map((name) => rule(name, 'deny', 900)),
    ...allowed.map((name) => rule(name, 'allow', 901)),
  ].join('\n');
}
