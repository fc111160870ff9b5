// One human decision: fetch the material, show it, settle what to send, and prove who sent it.

import type { Praxis } from '../../client/client.ts';
import type { Command, CommandOf, CommandResult } from '../../protocol/commands.ts';
import { hasCode, PraxisError } from '../../protocol/errors.ts';
import type { Challenge, Material } from '../../protocol/views.ts';
import { isCovered } from '../../workflow/step-path.ts';
import { Abandoned } from '../failure.ts';
import type { Outcome } from '../output.ts';
import { renderMaterial } from '../render/material.ts';
import { count } from '../text/format.ts';
import { paragraphs } from '../text/layout.ts';
import { dim, yellow } from '../text/style.ts';
import type { Person } from './person.ts';

export interface ProofFlags {
  passphraseStdin?: boolean;
  show?: boolean;
  material?: string;
}

export interface Decision {
  command: Command;
  /** Borrowed variables. By default, those that the command's work order names. */
  credentials?: Record<string, string>;
  /** The digest that the material must have. */
  material?: string;
  /** Once the material is shown, lets the person pick the command that is sent on it. */
  choose?: (material: Material) => Promise<Command>;
}

export async function takeDecision(
  praxis: Praxis,
  person: Person,
  decision: Decision,
): Promise<CommandResult> {
  // An agent has no passphrase to be asked for. The coordinator refuses the command itself, and records that.
  if (praxis.isInStep) return praxis.command(decision.command);
  for (;;) {
    const challenge = await challengeFor(praxis, decision);
    person.tell(`${materialText(decision.command, challenge)}\n`);
    const chosen = await (decision.choose?.(challenge.material) ?? confirmed(person, decision.command));
    const command = await withRepeats(person, chosen, challenge.material);
    try {
      return await person.submit(
        command,
        challenge,
        decision.command,
        await credentialsFor(praxis, decision),
      );
    } catch (error) {
      if (!person.prompts || !hasCode(error, 'STALE_MATERIAL')) throw error;
      person.tell(`\n${yellow('That changed while you were looking, so nothing was decided. It is now:')}\n`);
    }
  }
}

/** For commands that need a human only in some states, which the coordinator knows and we do not. */
export async function sendOrDecide(
  praxis: Praxis,
  findPerson: () => Promise<Person>,
  decision: Decision,
): Promise<CommandResult> {
  if (decision.material === undefined && !praxis.isInStep) {
    try {
      return await praxis.command(decision.command, { credentials: await credentialsFor(praxis, decision) });
    } catch (error) {
      if (!hasCode(error, 'HUMAN_REQUIRED', 'REPEAT_UNCONFIRMED')) throw error;
    }
  }
  return takeDecision(praxis, await findPerson(), decision);
}

export async function showOnly(praxis: Praxis, decision: Decision, closing?: string): Promise<Outcome> {
  const challenge = await challengeFor(praxis, decision);
  const { material, materialDigest } = challenge;
  const digest = `Material ${materialDigest}\n${dim('To decide on exactly this, pass that digest as --material.')}`;
  return {
    json: { material, materialDigest },
    text: () => paragraphs(materialText(decision.command, challenge), closing ?? digest),
  };
}

async function challengeFor(praxis: Praxis, { command, material }: Decision): Promise<Challenge> {
  const challenge = await praxis.challenge(command);
  if (material === undefined || material === challenge.materialDigest) return challenge;
  const message = `The material no longer has the digest ${material}, so nothing was decided. See it again with --show.`;
  throw new PraxisError('STALE_MATERIAL', message);
}

function materialText(command: Command, { material }: Challenge): string {
  const verdict = material.repeatsIfApproved ? 'An approval' : 'A rejection';
  const when = command.type === 'approve' || command.type === 'reject' ? verdict : 'This';
  return renderMaterial(material, `${when} would run these finished external steps again:`);
}

/** Typing the passphrase is the person's yes. While a session stands in for it, the yes must be asked for. */
async function confirmed(person: Person, command: Command): Promise<Command> {
  if (person.prompts && person.verified && !(await person.prompts.confirm('Go ahead?')))
    throw new Abandoned(false);
  return command;
}

function wouldRepeat(
  command: Command,
  { repeatsIfApproved }: Material,
): command is CommandOf<'approve' | 'reject' | 'retry' | 'rerun' | 'change'> {
  return ['retry', 'rerun', 'change', repeatsIfApproved ? 'approve' : 'reject'].includes(command.type);
}

async function withRepeats(person: Person, command: Command, material: Material): Promise<Command> {
  if (!wouldRepeat(command, material)) return command;
  const agreed = command.repeat ?? [];
  const open = material.repeats.filter((path) => !isCovered(path, agreed));
  // Without a prompt the coordinator refuses, and names the flags that are missing.
  if (open.length === 0 || !person.prompts) return command;
  const question = `Run ${count(open.length, 'finished external step')} again, effects included?`;
  if (!(await person.prompts.confirm(question))) throw new Abandoned(false);
  return { ...command, repeat: [...agreed, ...open] };
}

async function credentialsFor(
  praxis: Praxis,
  { command, credentials }: Decision,
): Promise<Record<string, string> | undefined> {
  const id = 'workOrderId' in command ? command.workOrderId : undefined;
  return credentials ?? (id === undefined ? undefined : praxis.work(id).credentials());
}
