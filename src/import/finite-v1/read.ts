// Checks a mission's file, and gives its accounts and its history.

import { hash } from 'node:crypto';
import type { MissionEntry, MissionRecord } from '../../protocol/missions.ts';
import { digestOf } from '../../workflow/digest.ts';
import { Books } from './books.ts';
import { containerOf, type Row } from './containers.ts';
import { damaged, digest } from './json.ts';
import { narrate } from './narration.ts';
import { contractOf, eventOf, rejectionOf, type Contract, type Event } from './records.ts';

/** Gives the last digest. An export's rows have no links to compare. */
function chainOf(rows: Row[], first: string, key: 'event' | 'record'): string {
  let previous = first;
  for (const { where, value, links } of rows) {
    const isFirst = previous === first;
    if (links && links.previous !== previous)
      throw damaged(
        where,
        isFirst
          ? 'does not follow from the contract, so one of them is altered'
          : 'does not follow the row before it',
      );
    previous = digest({ previous, [key]: value });
    if (links && links.digest !== previous) throw damaged(where, 'does not match its digest');
  }
  return previous;
}

/** An event repeats itself in its observation, which can point to a damaged row even in an export. */
function eventProblem(
  { sequence, at, command, observation }: Event,
  number: number,
  contract: Contract,
): string | undefined {
  if (sequence !== String(number)) return `has the sequence ${sequence}, so a row is missing or out of order`;
  const agrees =
    observation.id === `event:${digestOf([contract.id, sequence])}` &&
    observation.type === command.type &&
    observation.recordedAt === at &&
    observation.refs.missionId === contract.missionId;
  return agrees ? undefined : 'does not agree with its own observation, or with the contract';
}

/** Throws `INVALID_INPUT`, naming the row at fault. */
export function readMission(bytes: Buffer): MissionRecord {
  const { form, events, diagnostics, seal, ...container } = containerOf(bytes);
  const contract = contractOf(container.contract);
  const contractDigest = digest(contract);
  const head = chainOf(events, contractDigest, 'event');
  chainOf(diagnostics, digest(['diagnostics', contract]), 'record');

  const books = new Books();
  const applied = events.map(({ where, value }, index): MissionEntry => {
    const event = eventOf(value, where);
    const problem = eventProblem(event, index + 1, contract) ?? books.enter(event);
    if (problem) throw damaged(where, problem);
    const { at, command } = event;
    return {
      at: Number(at),
      type: command.type,
      text: narrate(command),
      event: value as MissionEntry['event'],
    };
  });
  const rejected = diagnostics.map(({ where, value }): MissionEntry => {
    const { at, command } = rejectionOf(value, where);
    const text = `${command.rejectedType ?? 'a command'} was rejected: ${command.code}`;
    return { at: Number(at), type: command.type, text, event: value as MissionEntry['event'] };
  });
  if (seal && seal.digest !== digest(seal.of))
    throw damaged(
      'The export',
      'does not match its digest, and has none for each row to say where it is altered',
    );

  const { missionId, id: contractId, budget, deadline } = contract;
  return {
    mission: {
      missionId,
      contractId,
      contractDigest,
      budget,
      deadline,
      ...books.totals(),
      events: applied.length,
      rejectedCommands: rejected.length,
      head,
      original: { form, sha256: hash('sha256', bytes), size: bytes.length },
    },
    history: merged(applied, rejected),
  };
}

/** By time, with each list kept in its own order. */
function merged(applied: MissionEntry[], rejected: MissionEntry[]): MissionEntry[] {
  const all: MissionEntry[] = [];
  let next = 0;
  for (const entry of applied) {
    while (next < rejected.length && rejected[next]!.at < entry.at) all.push(rejected[next++]!);
    all.push(entry);
  }
  return all.concat(rejected.slice(next));
}
