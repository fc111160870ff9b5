import { hash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { artifactPath } from '../../src/protocol/home.ts';
import { needs } from '../support/needs.ts';
import { Postgres } from '../support/postgres.ts';
import type { World } from '../support/world.ts';

/** The URL of an empty database on a server of this test's own, or false for SQLite. */
export async function databaseOn(context: TestContext, store: string): Promise<string | false> {
  if (store === 'SQLite') return false;
  needs(context, 'postgres');
  const server = await Postgres.start();
  onTestFinished(() => server.close());
  return server.database();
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
  return readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((path) => /^(archive|artifacts|logs|runs|workspaces|writes)\//.test(path))
    .filter((path) => !lstatSync(join(home, path)).isDirectory())
    .sort();
}
