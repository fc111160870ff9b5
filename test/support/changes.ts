import type { Command, Work } from '../../src/index.ts';
import type { World } from './world.ts';

export const line = (text: string, rest: object = {}) => ({
  run: `echo ${text} >> ledger`,
  effect: 'workspace',
  ...rest,
});
export const post = (rest: object = {}) => ({ run: 'echo posted >> ledger', ...rest });
export const fails = (rest: object = {}) => ({ run: 'false', effect: 'none', onFailure: 'fail', ...rest });
export const say = (word: string, rest: object = {}) => ({ run: `echo ${word}`, effect: 'none', ...rest });
export const hear = (rest: object = {}) => ({ wait: { signal: 'go' }, ...rest });

export async function edit(
  world: World,
  work: Work,
  workflow: object | string,
  type: 'change' | 'propose' = 'change',
) {
  const { definition, origin } = await world.prepared(workflow);
  return { type, workOrderId: work.id, definition, folder: origin.folder } as Extract<
    Command,
    { type: 'change' }
  >;
}

export async function change(world: World, work: Work, workflow: object | string, repeat?: string[]) {
  await world.decide({ ...(await edit(world, work, workflow)), repeat });
  return work.wait();
}
