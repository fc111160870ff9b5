// What an agent's program needs to see in its sandbox, and what it must not.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { KnownAgent } from '../../protocol/executor.ts';
import { unstarted } from '../failure.ts';
import { ancestorsOf } from '../sandbox/base.ts';
import { realPath, type Mounts } from '../sandbox/mounts.ts';
import type { AgentRequest } from './adapter.ts';
import { titleOf } from './installs.ts';
import { findLogin, LOGIN_REMEDIES, secretsOf, type Login } from './logins.ts';

/** A program from npm needs the packages beside its own. */
export function revealProgram(mounts: Mounts, program: string): void {
  const real = realPath(program) ?? program;
  mounts.reveal(ancestorsOf(real).findLast((folder) => basename(folder) === 'node_modules') ?? real);
}

/** Shows the one file of a subscription, writable because a refresh replaces its tokens. */
export function lendLoginFile(mounts: Mounts, login: Login | undefined): void {
  if (!login || login.key !== undefined) return;
  mounts.blank(dirname(login.source));
  mounts.write(login.source);
}

/** Finds the login, and has its secrets masked. Without one, the step is held before anything is spent. */
export function requireLogin({ attempt, job }: AgentRequest, agent: KnownAgent): Login {
  const { credentials, place } = attempt.task;
  const login = findLogin(agent, { credentials, env: place.env }, job.model);
  if (!login)
    throw unstarted('CREDENTIAL_REQUIRED', `${titleOf(job.program)} has no login. ${LOGIN_REMEDIES[agent]}`);
  attempt.loan.secrets.push(...secretsOf(login));
  return login;
}

/** The workspace and the folders above it, up to the top of its repository. */
export function projectFolders({ attempt }: AgentRequest): string[] {
  const { place, permissions } = attempt.task;
  if (permissions.access === 'none' && place.confined) return [];
  const folders = ancestorsOf(place.workspace.path);
  const top = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  return folders.slice(0, Math.max(top, 0) + 1);
}

/** The repository's folders of this name, which the sandbox hides from a program that would run their code. */
export function untrustedFolders(request: AgentRequest, name: string): string[] {
  if (request.job.trust) return [];
  const { place } = request.attempt.task;
  const found = projectFolders(request)
    .filter((folder) => folder !== place.env.HOME)
    .map((folder) => join(folder, name))
    .filter((path) => existsSync(path));
  if (found.length === 0 || place.confined) return found;
  throw new Error(
    `Only a sandbox can keep this agent from running what is in ${name}/. ` +
      'Run it confined, or give the step `trust: repository`.',
  );
}
