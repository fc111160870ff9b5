// The pieces that the grammar of the command line is made of.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command as BaseCommand, Option } from 'commander';
import { PACKAGE_ROOT } from '../protocol/installation.ts';
import type { Context } from './context.ts';
import type { Outcome } from './output.ts';

export type Action = (context: Context) => Promise<Outcome>;

/** It receives the command's arguments in order, then its flags. */
type Handler = (context: Context, ...given: never[]) => Outcome | Promise<Outcome>;
export type Define = (
  usage: string,
  description: string,
  load: () => Promise<Handler>,
  parent?: Command,
) => Command;

export class Command extends BaseCommand {
  override createCommand(name?: string): Command {
    return new Command(name);
  }

  addOptions(options: Option[]): this {
    for (const option of options) this.addOption(option);
    return this;
  }
}

export function packageVersion(): string {
  const manifest = readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

export function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): () => Promise<Handler> {
  return async () => (await load())[name];
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function inputOption(description = 'an input; give one flag for each'): Option {
  return new Option('-i, --input <key=value>', description).argParser(collect);
}

export function repeatOption(): Option {
  return new Option('--repeat <step>', 'agree to run this finished external step again').argParser(collect);
}

export function unconfinedOption(): Option {
  return new Option('--unconfined', 'run without the sandbox (a human decision)');
}

export function cwdOption(): Option {
  return new Option(
    '--cwd <folder>',
    'with --url: the folder on the server (default: the same path as here)',
  );
}

export function stdinOption(description = 'read the passphrase from stdin, and ask nothing'): Option {
  return new Option('--passphrase-stdin', description);
}

export function proofOptions(): Option[] {
  return [
    stdinOption(),
    new Option('--show', 'print the material and its digest, and decide nothing'),
    new Option('--material <digest>', 'refuse unless the material still has this digest'),
  ];
}

export function limitOptions(): Option[] {
  return [
    new Option('--cost <amount>', 'in dollars, such as 12.50'),
    new Option('--tokens <count>', 'model tokens'),
    new Option('--attempts <count>', 'attempts of steps'),
    new Option('--active <duration>', 'time spent working, such as 2h'),
    new Option('--elapsed <duration>', 'time since the start, such as 3d'),
    new Option('--reserve <amount>', 'the part of the cost kept for summaries and recovery'),
  ];
}
