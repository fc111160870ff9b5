// A coordinator with an owner, and another machine's home and folder from which to reach it.

import { split } from 'shlex';
import { expect } from 'vitest';
import type { CommandOf } from '../../src/protocol/commands.ts';
import type { Role } from '../../src/protocol/identity.ts';
import { homelessProject, type CliOptions, type CliResult } from '../support/cli.ts';
import { addressIn } from '../support/files.ts';
import { World, type WorldOptions } from '../support/world.ts';
import { GATED } from './fixtures.ts';

export const phraseOf = (name: string): string => `the phrase of ${name}`;

export async function server(files: Record<string, string> = { 'w.yaml': GATED }, options?: WorldOptions) {
  const world = await World.create(options);
  await world.enroll();
  const { url } = addressIn(world.home);
  const here = homelessProject(files);
  return {
    world,
    url,
    here,
    remote: (args: string[], given?: Partial<CliOptions>) => here.praxis(['--url', url, ...args], given),
    addUser: async (name: string, role: Role): Promise<void> => {
      const { secret } = await world.decide({ type: 'user.invite', name, role });
      await world.praxis.signIn({ type: 'invitation', code: secret!, newPassphrase: phraseOf(name) });
    },
    tokenEnv: async (fields: Partial<CommandOf<'token.create'>> = {}): Promise<Record<string, string>> => {
      const command = {
        type: 'token.create',
        name: 'ci',
        kind: 'SERVICE',
        role: 'operator',
        ...fields,
      } as const;
      return { PRAXIS_TOKEN: (await world.decide(command)).secret! };
    },
  };
}

/** The arguments of the first printed command that has this word. */
export function printed({ stdout, stderr }: Pick<CliResult, 'stdout' | 'stderr'>, word: string): string[] {
  const [, line] = new RegExp(`praxis ((?:--\\S+ \\S+ )*${word}\\b.*)`).exec(stdout + stderr) ?? [];
  expect(line, stdout + stderr).toBeDefined();
  return split(line!);
}
