// OpenCode, with folders of its own and one provider, behind the relay if that knows the provider.

import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { METERED_PROVIDERS, type Provider } from '../../../protocol/executor.ts';
import { findProgram } from '../../process/programs.ts';
import { SERVER_NAME } from '../../step-tools/launch.ts';
import type { AgentRequest } from '../adapter.ts';
import { OPENAI_API } from '../codex/adapter.ts';
import { Relay, STAND_IN_KEY } from '../relay/relay.ts';
import { findLogin } from '../logins.ts';
import { projectFolders, requireLogin, untrustedFolders } from '../surroundings.ts';
import { chooseToolNames, type Toolbox } from '../tool-choice.ts';
import { GEMINI_API } from './gemini.ts';
import type { Profile } from './profile.ts';

/** `version` is the part of the path that OpenCode expects in its base URL, and the variable lacks. */
const APIS: Record<Provider, { variable: string; url: string; version: string }> = {
  anthropic: { variable: 'ANTHROPIC_BASE_URL', url: 'https://api.anthropic.com', version: '/v1' },
  openai: { variable: 'OPENAI_BASE_URL', url: OPENAI_API, version: '' },
  google: { variable: 'GOOGLE_GEMINI_BASE_URL', url: GEMINI_API, version: '/v1beta' },
};

/** These are its names for permissions: `edit` covers every tool that writes a file. */
const TOOLBOX: Toolbox = {
  reading: ['read', 'glob', 'grep'],
  writing: ['edit'],
  shell: 'bash',
  web: ['webfetch', 'websearch'],
};

const NEED_RIPGREP = ['glob', 'grep'];
const PLUGIN_KIT_LOCK = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
const SWITCHES = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'];

export async function opencodeProfile(request: AgentRequest, history: string): Promise<Profile> {
  const { job } = request;
  // It runs the plugins in this folder whatever its switches say.
  const untrusted = untrustedFolders(request, '.opencode');
  const permission = permissions(request);
  const { provider, options, relay } = await connect(request);
  const modelId = job.model?.slice(provider.length + 1);
  const config = {
    model: job.model,
    enabled_providers: [provider],
    // Naming the model keeps one that its catalogue lacks from being swapped for the default.
    provider: { [provider]: { options, models: modelId === undefined ? {} : { [modelId]: {} } } },
    permission,
    agent: { title: { disable: true } },
    share: 'disabled',
    snapshot: false,
    ...(!job.trust && { formatter: false, lsp: false, instructions: instructionFiles(request) }),
  };
  const switches = [...SWITCHES, ...(job.trust ? [] : ['PROJECT_CONFIG'])];
  return {
    env: {
      ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      ...privateFolders(request),
      OPENCODE_DB: join(history, 'opencode.db'),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    },
    relay,
    mount: (mounts) => untrusted.forEach((folder) => mounts.hide(folder)),
  };
}

async function connect(request: AgentRequest): Promise<{ provider: string; options: object; relay?: Relay }> {
  const { attempt, job } = request;
  const { credentials, place } = attempt.task;
  const login = findLogin('opencode', { credentials, env: place.env }, job.model);
  const named = job.model?.split('/')[0] ?? login?.provider ?? 'anthropic';
  const provider = METERED_PROVIDERS.find((each) => each === named);
  if (!provider) {
    if (login?.key) attempt.loan.secrets.push(login.key);
    return { provider: named, options: { apiKey: login?.key } };
  }
  const { key } = requireLogin(request, 'opencode');
  const { variable, url, version } = APIS[provider];
  const given = (credentials[variable] || url).replace(/\/$/, '');
  const baseUrl = given.endsWith(version) ? given.slice(0, given.length - version.length) : given;
  const relay = await Relay.open(attempt, { provider, baseUrl, key });
  return { provider, options: { baseURL: relay.url + version, apiKey: STAND_IN_KEY }, relay };
}

/** It downloads ripgrep when that is missing, which a sandbox does not allow. */
function usableTools({ attempt: { task }, job }: AgentRequest): string[] {
  const names = chooseToolNames(task, job.tools, TOOLBOX);
  if (!task.place.confined || findProgram('rg', task.place.env)) return names;
  if (job.tools?.some((name) => NEED_RIPGREP.includes(name))) {
    throw new Error("OpenCode's `glob` and `grep` need ripgrep. Install it, so that `rg` is in your PATH.");
  }
  return names.filter((name) => !NEED_RIPGREP.includes(name));
}

/** The last rule that matches wins. */
function permissions(request: AgentRequest): Record<string, string> {
  const { job } = request;
  // The tools of an MCP server are named SERVER_TOOL.
  const servers = job.trust && !job.tools ? '*_*' : `${SERVER_NAME}_*`;
  // The sandbox decides which folders can be reached.
  const allowed = [...usableTools(request), servers, 'external_directory', 'doom_loop'];
  return { '*': 'deny', ...Object.fromEntries(allowed.map((name) => [name, 'allow'])) };
}

/** Switching off the project's settings also switches off the search for its instructions. */
function instructionFiles(request: AgentRequest): string[] {
  const named = (name: string): string[] =>
    projectFolders(request)
      .map((folder) => join(folder, name))
      .filter((file) => existsSync(file));
  return [named('AGENTS.md'), named('CLAUDE.md')].find((files) => files.length > 0) ?? [];
}

function privateFolders({ attempt, scratch }: AgentRequest): Record<string, string> {
  const folder = (name: string): string => join(scratch, 'opencode', name);
  // It would download its plugin kit into this folder at each start, unless that seems to be installed.
  mkdirSync(folder('config/opencode/node_modules'), { recursive: true });
  writeFileSync(folder('config/opencode/package-lock.json'), JSON.stringify(PLUGIN_KIT_LOCK));
  // Its shell inherits these variables, and git and gh must still find the user's settings.
  for (const name of ['git', 'gh']) {
    symlinkSync(
      join(attempt.task.place.env.HOME ?? '/', '.config', name),
      join(folder('config'), name),
      'junction',
    );
  }
  return {
    XDG_CONFIG_HOME: folder('config'),
    XDG_DATA_HOME: folder('data'),
    XDG_STATE_HOME: folder('state'),
  };
}
