// Praxis as a program uses it: through connect(), with a separate coordinator and its default durability.

import type { Contender } from './contender.ts';
import { library } from './support.ts';
import { chainOf, outputOf, wideOf } from './workflows.ts';

export async function start(home: string): Promise<Contender> {
  const praxis = await library.connect({ home });
  const written = new Map<string, object>();
  const run = (write: (size: number) => object, size: number): Promise<unknown> => {
    const key = write.name + size;
    if (!written.has(key)) written.set(key, write(size));
    return outputOf(praxis, written.get(key)!);
  };
  return {
    chain: (length) => run(chainOf, length),
    wide: (width) => run(wideOf, width),
    pids: async () => [(await praxis.coordinatorPid())!],
    stop: () => praxis.stop().then(() => praxis.close()),
  };
}
