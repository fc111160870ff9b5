// A command that is printed must reach the same coordinator, as the same user, as the command that printed it.

import { quote } from 'shlex';

type Flags = Partial<Record<'home' | 'url' | 'as', string>>;

/** A command begins a line, a quotation or a link of a chain, or follows a colon. */
const COMMAND = /(?<=^|"|: |&& )praxis (?!demo|init|validate)([a-z]+)/gm;
/** A server that names one of these means its own machine. */
const ON_THE_MACHINE = ['enroll', 'serve', 'verify'];

let carried: Flags = {};

/** Sets the flags for the rest of this process. */
export function carryFlags(flags: Flags): void {
  carried = flags;
}

export function withFlags(flags: Flags, command: string): string {
  const words = Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}`, quote(value)] : []));
  return ['praxis', ...words, command].join(' ');
}

/** For commands and the coordinator's own messages, and never for what a step has written. */
export function addressed(text: string): string {
  return text.replace(COMMAND, (whole, command: string) =>
    carried.url && ON_THE_MACHINE.includes(command) ? whole : withFlags(carried, command),
  );
}
