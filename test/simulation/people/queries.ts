// Every query of the protocol. Asking must never trip the engine up, whatever state it is in.

import type { Query } from '../../../src/protocol/queries.ts';
import type { Scene } from './scene.ts';

type Fields<Type extends Query['type']> = Omit<Extract<Query, { type: Type }>, 'type'>;

function paged(scene: Scene): Fields<'status'> | undefined {
  const order = scene.order();
  return order && { ...order, limit: scene.random.of(2, undefined) };
}

const QUESTIONS: { [Type in Query['type']]: (scene: Scene) => Fields<Type> | undefined } = {
  status: paged,
  wait: paged,
  history: paged,
  why: (scene) => scene.orderOrStep(),
  logs: (scene) => scene.orderOrStep(),
  diff: (scene) => scene.orderOrStep(),
  inputs: (scene) => scene.order(),
  list: ({ random }) => ({ filter: random.of('all', 'open', 'inbox', 'schedules') }),
  probe: () => ({ env: {}, credentials: {}, agents: [], thorough: true }),
};

export function drawQuery(scene: Scene): Query | undefined {
  const type = scene.random.among(Object.keys(QUESTIONS) as Query['type'][])!;
  const fields = QUESTIONS[type](scene);
  return fields && ({ type, ...fields } as Query);
}
