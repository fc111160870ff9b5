// What a mission's events add up to. It follows the money exactly, and infers no state that an event does not name.

import type { Mission } from '../../protocol/missions.ts';
import type { Command, Event } from './records.ts';

interface Run {
  runId: string;
  lastTransition: string | null;
  acceptance: string | null;
  spent: bigint;
  reserved: bigint;
}

interface Attempt {
  run: Run;
  amount: bigint;
  state: 'prepared' | 'unknown' | 'settled';
}

export class Books {
  #state: Mission['state'] = 'OPEN';
  readonly #runs = new Map<string, Run>();
  readonly #operations = new Map<string, Run>();
  readonly #attempts = new Map<string, Attempt>();

  /** Gives what makes the event impossible, if anything does. */
  enter({ command, observation: { refs } }: Event): string | undefined {
    if (refs.runId !== null) this.#run(refs.runId);
    switch (command.type) {
      case 'missionState':
        this.#state = command.state;
        break;
      case 'transition':
        this.#run(command.runId).lastTransition = command.to;
        break;
      case 'accept':
        this.#run(command.runId).acceptance = command.decision;
        break;
      case 'invalidate':
        this.#run(command.runId).acceptance &&= 'INVALIDATED';
        break;
      case 'admit':
      case 'retry':
        return this.#reserve(command);
      case 'dispatch':
      case 'settle':
        return this.#follow(command);
      default:
    }
    return undefined;
  }

  totals(): Pick<Mission, 'state' | 'spent' | 'reserved' | 'attempts' | 'unknownEffects' | 'runs'> {
    const runs = [...this.#runs.values()];
    const sum = (figure: 'spent' | 'reserved'): string =>
      String(runs.reduce((all, run) => all + run[figure], 0n));
    return {
      state: this.#state,
      spent: sum('spent'),
      reserved: sum('reserved'),
      attempts: this.#attempts.size,
      unknownEffects: [...this.#attempts].flatMap(([id, { state }]) => (state === 'unknown' ? id : [])),
      runs: runs.map((run) => ({ ...run, spent: String(run.spent), reserved: String(run.reserved) })),
    };
  }

  /** A trigger's run has no event that starts it. */
  #run(runId: string): Run {
    if (!this.#runs.has(runId))
      this.#runs.set(runId, { runId, lastTransition: null, acceptance: null, spent: 0n, reserved: 0n });
    return this.#runs.get(runId)!;
  }

  #reserve(command: Extract<Command, { type: 'admit' | 'retry' }>): string | undefined {
    const { operationId, attemptId } = command;
    if (this.#attempts.has(attemptId)) return undefined;
    const run = command.type === 'admit' ? this.#run(command.runId) : this.#operations.get(operationId);
    if (!run) return `retries ${operationId}, which was never admitted`;
    const amount = BigInt(command.amount);
    this.#operations.set(operationId, run);
    this.#attempts.set(attemptId, { run, amount, state: 'prepared' });
    run.reserved += amount;
    return undefined;
  }

  #follow(command: Extract<Command, { type: 'dispatch' | 'settle' }>): string | undefined {
    const attempt = this.#attempts.get(command.attemptId);
    if (!attempt) return `names the attempt ${command.attemptId}, which was never admitted`;
    if (attempt.state === 'settled') return undefined;
    if (command.type === 'dispatch' || command.effect === 'UNKNOWN') return void (attempt.state = 'unknown');
    const cost = BigInt(command.actualCost);
    if (cost > attempt.amount) return `settles ${command.attemptId} for more than it had reserved`;
    attempt.state = 'settled';
    attempt.run.reserved -= attempt.amount;
    attempt.run.spent += cost;
    return undefined;
  }
}
