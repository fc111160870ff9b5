// Every query of the protocol. Asking must never trip the engine up, whatever state it is in.

import { insightQueries, type InsightQuery } from '../../../src/protocol/insights.ts';
import type { Query } from '../../../src/protocol/queries.ts';
import type { Scene } from './scene.ts';

type Fields<Type extends Query['type']> = Omit<Extract<Query, { type: Type }>, 'type'>;

function paged(scene: Scene): Fields<'status'> | undefined {
  const order = scene.order();
  return order && { ...order, limit: scene.random.of(2, undefined) };
}

/** The simulator has no files to read. */
type Asked = Exclude<Query['type'], 'workflows' | 'prepare'>;

const insights = Object.fromEntries(
  insightQueries.map(({ shape }) => [
    shape.type.value,
    (scene: Scene) => ('step' in shape ? scene.step(() => true) : scene.order()),
  ]),
);

const QUESTIONS: {
  [Type in Exclude<Asked, InsightQuery['type']>]: (scene: Scene) => Fields<Type> | undefined;
} = {
  status: paged,
  wait: paged,
  history: paged,
  why: (scene) => scene.orderOrStep(),
  logs: (scene) => scene.orderOrStep(),
  diff: (scene) => scene.orderOrStep(),
  inputs: (scene) => scene.order(),
  list: ({ random }) => ({ filter: random.of('all', 'open', 'inbox', 'schedules') }),
  material: (scene) => ({ ...scene.order(), materialDigest: 'none' }),
  receipt: () => ({ requestId: 'request2' }),
  whoami: () => ({}),
  users: () => ({}),
  tokens: () => ({ limit: 1 }),
  audit: () => ({ limit: 2 }),
  gcPreview: () => ({ olderThanMs: 0 }),
  gcProgress: () => ({}),
  ...insights,
  probe: () => ({ env: {}, credentials: {}, agents: [], thorough: true }),
};

export function drawQuery(scene: Scene): Query | undefined {
  const type = scene.random.among(Object.keys(QUESTIONS) as (keyof typeof QUESTIONS)[])!;
  const fields = QUESTIONS[type](scene);
  return fields && ({ type, ...fields } as Query);
}
