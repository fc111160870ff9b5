import { hash } from 'node:crypto';
import { globSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { artifactPath } from '../../src/protocol/home.ts';
import { needs } from '../support/needs.ts';
import { Postgres } from '../support/postgres.ts';
import { World, type WorldOptions } from '../support/world.ts';

export const STORES = ['SQLite', 'PostgreSQL'] as const;

export async function worldOn(
  context: TestContext,
  store: string,
  options: WorldOptions = {},
): Promise<World> {
  if (store === 'SQLite') return World.create(options);
  needs(context, 'postgres');
  const server = await Postgres.start();
  onTestFinished(() => server.close());
  return World.create({ ...options, config: `database: ${await server.database()}\n` });
}

export async function gc({ praxis }: World, olderThanMs = 0) {
  return (await praxis.command({ type: 'gc', olderThanMs })).reclaimed!;
}

/** A step that prints, hands on a file with this text, and leaves something in the shared folder. */
export const making = (text: string) => ({
  run: `echo made; printf ${text} > "$PRAXIS_ARTIFACTS/notes"; touch "$PRAXIS_SHARED/left"`,
});

export const fileOf = ({ praxis }: World, text: string): string =>
  artifactPath(praxis.home, hash('sha256', text));

/** Every file that `gc` could make or remove. */
export function filesIn({ home }: World): string[] {
  return globSync('{archive,artifacts,logs,runs,trash,workspaces,writes}/**', { cwd: home })
    .filter((path) => !lstatSync(join(home, path)).isDirectory())
    .sort();
}
