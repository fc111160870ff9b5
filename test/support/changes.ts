import type { Work } from '../../src/index.ts';
import type { CommandOf } from '../../src/protocol/commands.ts';
import type { World } from './world.ts';

export async function changeTo(world: World, work: Work, workflow: object): Promise<CommandOf<'change'>> {
  const { definition, origin } = await world.prepared(workflow);
  return { type: 'change', workOrderId: work.id, definition, folder: origin.folder };
}
