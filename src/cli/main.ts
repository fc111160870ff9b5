import { CommanderError, type Command } from 'commander';
import { Praxis } from '../client/client.ts';
import { badUsage, describeFailure, exitCodeOf } from './failure.ts';
import { EXIT, print } from './output.ts';
import { buildProgram, type Action } from './program.ts';
import { safeJson, visible } from './text/escape.ts';

/** Runs one command line and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', leaveOnBrokenPipe);
  // Known before parsing, so that a mistake on the command line is reported as JSON too.
  const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');
  try {
    const chosen = parse(args);
    return chosen ? await perform(chosen.action, chosen.home, json) : EXIT.done;
  } catch (error) {
    const failure = describeFailure(error);
    if (json) print(safeJson({ error: failure }));
    else print(visible(failure.message), process.stderr);
    return exitCodeOf(failure);
  }
}

/** Undefined when the line only asked for help or the version. */
function parse(args: string[]): { action: Action; home?: string } | undefined {
  let action: Action | undefined;
  const program = buildProgram((chosen) => (action = chosen));
  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    if (error.code === 'commander.help') throw badUsage('Name one of the commands.');
    const problem = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    throw badUsage(`${problem}\nFor usage: ${namedCommand(program, program.args).join(' ')} --help`);
  }
  return action && { action, home: program.opts<{ home?: string }>().home };
}

/** The leading words that do name a command, such as `praxis schedule add`. */
function namedCommand(command: Command, [word, ...rest]: string[]): string[] {
  const inner = command.commands.find((candidate) => candidate.name() === word);
  return [command.name(), ...(inner ? namedCommand(inner, rest) : [])];
}

async function perform(action: Action, home: string | undefined, json: boolean): Promise<number> {
  const praxis = new Praxis({ home });
  try {
    const outcome = await action({ praxis, json });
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
