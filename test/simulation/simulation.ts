// One history: the real engine in a simulated world, with the oracles looking on.

import { setImmediate } from 'node:timers/promises';
import { Witness, type Objection, type WitnessOptions } from './oracles/witness.ts';
import { calm } from './people/calm.ts';
import { Client } from './people/client.ts';
import { Scene } from './people/scene.ts';
import { storm } from './people/storm.ts';
import { Random } from './random.ts';
import { OWNER } from './workflows/generate.ts';
import { drawClimate, type Climate } from './world/climate.ts';
import { Machine } from './world/machine.ts';
import type { Surroundings } from './world/surroundings.ts';
import { Timeline } from './world/timeline.ts';

export interface Options extends WitnessOptions {
  climate?: Climate;
  /** What happens before the calm. By default, whatever the seed brings. */
  plot?: (simulation: Simulation) => Promise<void>;
}

export interface History {
  objections: Objection[];
  coverage: Map<string, number>;
  /** The last hash of each journal, which stands for all that is in it. */
  hashes: string[];
}

export class Simulation implements Surroundings {
  readonly timeline = new Timeline();
  readonly random: Random;
  readonly climate: Climate;
  readonly witness: Witness;
  readonly machine: Machine;
  readonly client: Client;
  readonly scene: Scene;

  constructor(seed: number, options: Options) {
    this.random = new Random(seed);
    this.climate = options.climate ?? drawClimate(this.random);
    this.witness = new Witness(this.timeline, this.climate, options);
    this.witness.trace('climate', this.climate);
    this.machine = new Machine(this);
    this.client = new Client(this, this.machine);
    this.scene = new Scene(this);
  }
}

async function live(simulation: Simulation, plot: NonNullable<Options['plot']>): Promise<void> {
  await simulation.client.give({ type: 'enroll', name: OWNER });
  await plot(simulation);
  await calm(simulation);
  await Promise.all(simulation.witness.deferred);
}

/** A history ends at its first objection. Only one can be under way at a time. */
export async function simulate(seed: number, options: Options = {}): Promise<History> {
  const simulation = new Simulation(seed, options);
  const { timeline, witness, machine } = simulation;
  const { objections, coverage } = witness;
  const faulted = (error: unknown): void => witness.tell('faulted', error);
  let isOver = false;
  process.on('unhandledRejection', faulted);
  void live(simulation, options.plot ?? storm)
    .catch(faulted)
    .finally(() => (isOver = true));
  await timeline.run(() => isOver || objections.length > 0).catch(faulted);
  // Node reports a rejection that nobody handled only when it gets back to its event loop.
  await setImmediate();
  process.off('unhandledRejection', faulted);
  if (!isOver && objections.length === 0)
    witness.tell('stuck', 'a request is never answered, or the engine never comes to rest');
  const hashes = [...machine.disk.heads.values()];
  return { objections, coverage, hashes };
}
