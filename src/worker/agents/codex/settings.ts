// Codex's `config.toml` for one step.

import { realPath } from '../../sandbox/mounts.ts';
import { SERVER_NAME, toolServer } from '../../step-tools/launch.ts';
import type { AgentRequest } from '../adapter.ts';
import { projectFolders } from '../surroundings.ts';
import { mayRunAnyCommand } from '../tool-choice.ts';

export const KEY_VARIABLE = 'PRAXIS_RELAY_KEY';

/** They reach other services, outlive the step, or hide a call from the relay. */
const FEATURES_OFF = [
  'apps',
  'plugins',
  'daemon_auto_start',
  'enable_request_compression',
  'image_generation',
  'shell_snapshot',
  'skill_mcp_dependency_install',
  'unbounded_connection_retries',
];

type Table = Record<string, string | number | boolean | string[]>;

export function codexSettings(request: AgentRequest, relayUrl: string, isSubscription: boolean): string {
  const { attempt, job } = request;
  const { access, network } = attempt.task.permissions;
  const server = toolServer(request);
  const tables: Record<string, Table> = {
    '': {
      model_provider: 'praxis',
      approval_policy: 'never',
      // Its own sandbox does not work inside another.
      sandbox_mode: mayRunAnyCommand(attempt.task) ? 'danger-full-access' : 'read-only',
      // The provider runs the search, beyond the reach of a list of hosts.
      web_search: network === true ? 'live' : 'disabled',
      // A login shell would replace the starter's PATH.
      allow_login_shell: false,
      check_for_update_on_startup: false,
      cli_auth_credentials_store: 'file',
    },
    analytics: { enabled: false },
    features: {
      ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
      hooks: job.trust !== undefined,
      shell_tool: access !== 'none',
    },
    'model_providers.praxis': {
      name: 'Praxis relay',
      base_url: relayUrl,
      wire_api: 'responses',
      ...(isSubscription ? { requires_openai_auth: true } : { env_key: KEY_VARIABLE }),
    },
  };
  if (server) {
    tables[`mcp_servers.${SERVER_NAME}`] = {
      command: server.command,
      args: server.args,
      env_vars: Object.keys(server.env),
      required: true,
      startup_timeout_sec: 120,
      default_tools_approval_mode: 'approve',
    };
  }
  for (const folder of job.trust ? projectFolders(request) : []) {
    tables[`projects.${JSON.stringify(realPath(folder) ?? folder)}`] = { trust_level: 'trusted' };
  }
  return Object.entries(tables).flatMap(tomlLines).join('\n');
}

/** For these kinds of value, JSON is TOML too. */
function tomlLines([name, table]: [string, Table]): string[] {
  const lines = Object.entries(table).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return name === '' ? lines : [`[${name}]`, ...lines];
}
