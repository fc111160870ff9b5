// Which of a run's borrowed variables one step may have.

import {
  LENT_VARIABLES,
  type AgentProgram,
  type AttemptResult,
  type Permissions,
  type Task,
} from './executor.ts';

const SECRET_NAME = /KEY|TOKEN/;

export interface Loan {
  env: Record<string, string>;
  /** The values to keep out of all that the step leaves behind. */
  secrets: string[];
}

export function isGrant(name: string): name is 'git' | 'gh' {
  return name === 'git' || name === 'gh';
}

export function declaredSecrets({ permissions, credentials }: Task): Record<string, string> {
  const values: Record<string, string> = {};
  for (const name of permissions.secrets) {
    const value = credentials[name];
    if (value !== undefined && !isGrant(name)) values[name] = value;
  }
  return values;
}

export function refuseWithoutSecrets({ permissions, credentials }: Task): AttemptResult | undefined {
  const missing = permissions.secrets.filter((name) => !isGrant(name) && credentials[name] === undefined);
  if (missing.length === 0) return undefined;
  return {
    end: 'unstarted',
    obstacle: 'CREDENTIAL_REQUIRED',
    message: `The step needs ${missing.join(', ')}, which is not set. Set it in your environment and resume.`,
  };
}

export function reachesNetwork(
  job: { kind: string; program?: AgentProgram },
  { network }: Permissions,
  confined: boolean,
): boolean {
  const hasProvider = job.program !== undefined && job.program.type !== 'command';
  return hasProvider || network !== false || !confined;
}

export function loanFor(task: Task): Loan {
  const { job, permissions, credentials } = task;
  if (Object.keys(credentials).length === 0) return { env: {}, secrets: [] };
  const lenders: (keyof typeof LENT_VARIABLES)[] = permissions.secrets.filter(isGrant);
  const isClaude = job.kind === 'agent' && job.program.type === 'claude';
  if (isClaude) lenders.push('claude');
  if (reachesNetwork(job, permissions, task.place.confined)) lenders.push('network');

  const env = declaredSecrets(task);
  const secrets = Object.values(env);
  for (const name of lenders.flatMap((lender) => LENT_VARIABLES[lender])) {
    const value = credentials[name];
    if (value === undefined) continue;
    env[name] = value;
    const secret = SECRET_NAME.test(name) ? value : URL.parse(value)?.password;
    if (secret) secrets.push(secret);
  }
  return { env, secrets };
}
