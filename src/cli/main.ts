import { CommanderError, type Command } from 'commander';
import { hasCode, PraxisError } from '../protocol/errors.ts';
import { badUsage, describeFailure, exitCodeOf } from './failure.ts';
import type { Action } from './grammar.ts';
import { EXIT, print } from './output.ts';
import { buildProgram } from './program.ts';
import { Client, targetOf, type GlobalFlags } from './target.ts';
import { safeJson, visible } from './text/escape.ts';
import { carryFlags } from './text/hints.ts';

interface Chosen {
  action: Action;
  command: Command;
}

/** Runs one command line and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', leaveOnBrokenPipe);
  // Known before parsing, so that a mistake on the command line is reported as JSON too.
  const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');
  try {
    const chosen = parse(args);
    return chosen ? await perform(chosen, json) : EXIT.done;
  } catch (error) {
    const failure = describeFailure(error);
    if (json) print(safeJson({ error: failure }));
    else print(visible(failure.message), process.stderr);
    return exitCodeOf(failure);
  }
}

/** Undefined when the line only asked for help or the version. */
function parse(args: string[]): Chosen | undefined {
  let chosen: Chosen | undefined;
  const program = buildProgram((action, command) => (chosen = { action, command }));
  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    if (error.code === 'commander.help') throw badUsage('Name one of the commands.');
    const problem = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    const named = namedCommand(program, program.args);
    const isStrayInput =
      ['commander.excessArguments', 'commander.unknownOption'].includes(error.code) &&
      named.at(-1)!.options.some(({ long }) => long === '--input');
    const hint = isStrayInput ? '\nAn input is written -i KEY="some text", with plain quotes.' : '';
    throw badUsage(
      `${problem}${hint}\nFor usage: ${named.map((command) => command.name()).join(' ')} --help`,
    );
  }
  return chosen;
}

/** The leading words that do name a command, such as `praxis schedule add`. */
function namedCommand(command: Command, [word, ...rest]: string[]): Command[] {
  const inner = command.commands.find((candidate) => candidate.name() === word);
  return [command, ...(inner ? namedCommand(inner, rest) : [])];
}

async function perform({ action, command }: Chosen, json: boolean): Promise<number> {
  const flags = command.optsWithGlobals<GlobalFlags & { passphraseStdin?: boolean }>();
  const target = targetOf(command.name(), flags);
  const praxis = new Client(target);
  const context = { praxis, json, as: flags.as, target };
  carryFlags({ home: flags.home && praxis.home.root, url: flags.url && praxis.url, as: flags.as });
  try {
    // Signing in waits for the first refusal, so that a bad file or a dry run asks for nothing.
    const outcome = await action(context).catch(async (error: unknown) => {
      if (!hasCode(error, 'UNAUTHENTICATED') || command.name() === 'login') throw error;
      if (target.hasGivenToken)
        throw new PraxisError(error.code, `$PRAXIS_TOKEN was refused. ${error.message}`);
      if (!praxis.url || praxis.hasCommanded) throw error;
      return (await import('./sign-in/sign-in.ts')).afterSigningIn(context, target, flags, action);
    });
    // `serve` hands its stdout to the coordinator, and has no value of its own.
    if (json && outcome.json !== undefined) print(safeJson(outcome.json));
    else print(outcome.text?.() ?? '');
    return outcome.exitCode ?? EXIT.done;
  } finally {
    await praxis.close();
  }
}

/** The reader has seen enough, as `head` does. */
function leaveOnBrokenPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
}
