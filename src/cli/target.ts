// Which coordinator a command speaks to, under which token, and what it may send there.

import { Praxis, type CommandOptions } from '../client/client.ts';
import { homeFolder, stepEndpoint } from '../client/coordinator.ts';
import { borrow } from '../client/environment.ts';
import { serverUrl } from '../client/transport.ts';
import type { Command, CommandResult } from '../protocol/commands.ts';
import { badUsage } from './failure.ts';
import { keptSignIn } from './sign-in/kept.ts';

export interface GlobalFlags {
  home?: string;
  url?: string;
  as?: string;
  lend?: string[];
  token?: unknown;
  /** Of `verify`, which then needs no home. */
  file?: string;
}

export interface Target {
  home?: string;
  url?: string;
  token?: string;
  /** The token is `$PRAXIS_TOKEN`, which no sign-in replaces. */
  hasGivenToken?: boolean;
  /** The variables that may go to `url`. */
  lent: string[];
}

/** These have no use for `$PRAXIS_URL`, and must not fail for it. */
const HOMELESS = ['demo', 'init', 'validate'];
const ON_FILES = ['serve', 'verify', 'backup', 'restore', 'migrate', 'export'];

export function targetOf(command: string, flags: GlobalFlags): Target {
  const { home, as } = flags;
  if (flags.token !== undefined)
    throw badUsage('A token on the command line is visible to every program. Put it in $PRAXIS_TOKEN.');
  if (as === '') throw badUsage('--as cannot be empty. Name a user, or leave it out.');
  const lent = (flags.lend ?? []).map(lendable);
  if (command === 'demo' && flags.url !== undefined)
    throw badUsage('The demo makes a coordinator of its own. Leave out --url.');
  const given =
    flags.url ??
    (home || flags.file || HOMELESS.includes(command) ? undefined : process.env.PRAXIS_URL || undefined);
  if (given !== undefined && ON_FILES.includes(command))
    throw badUsage(
      `"${command}" works on a home's own files, so it cannot go through a URL. Run it on that machine, with --home and without --url.`,
    );
  const url = given === undefined ? undefined : serverUrl(given).origin;
  const token = givenToken(url);
  if (token) return { home, url, token, hasGivenToken: true, lent };
  const kept = url === undefined ? undefined : keptSignIn(homeFolder(home), url);
  return { home, url, token: as === undefined || as === kept?.user ? kept?.token : undefined, lent };
}

/** A step's token is for its socket, and one beside `$PRAXIS_URL` for that server alone. */
function givenToken(url: string | undefined): string | undefined {
  const { PRAXIS_URL, PRAXIS_TOKEN } = process.env;
  const isForAnother = PRAXIS_URL && (url === undefined || URL.parse(PRAXIS_URL)?.origin !== url);
  return stepEndpoint() || isForAnother ? undefined : PRAXIS_TOKEN;
}

function lendable(name: string): string {
  // What is no name may be the secret itself, and is not repeated.
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw badUsage('--lend takes the name of a variable, without a $ or its value.');
  if (process.env[name] === undefined)
    throw badUsage('--lend names a variable that is not set. Export it first.');
  return name;
}

export class Client extends Praxis {
  readonly target: Target;
  /** Once a command has taken effect, the line that sent it must not be run again. */
  hasCommanded = false;

  constructor(target: Target) {
    const { home, url, token } = target;
    super({ home, url, token });
    this.target = target;
  }

  override lend(names: readonly string[]): Record<string, string> {
    return this.url ? borrow(this.target.lent.filter((name) => names.includes(name))) : super.lend(names);
  }

  override async command(command: Command, options?: CommandOptions): Promise<CommandResult> {
    const result = await super.command(command, options);
    this.hasCommanded = true;
    return result;
  }
}
