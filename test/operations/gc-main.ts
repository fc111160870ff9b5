// The real coordinator, which kills itself at one point of a `gc`: gc-main HOME POINT

import { createExecutor } from '../../src/host/executor.ts';
import { startHost } from '../../src/host/host.ts';

const [home, point] = process.argv.slice(2);

function pass(here: string): void {
  if (here === point) process.kill(process.pid, 'SIGKILL');
}

await startHost(home!, {
  store(store) {
    const commit = store.commit.bind(store);
    store.commit = async (batch) => {
      if (batch.archived.length > 0) pass('before the rows go');
      await commit(batch);
      if (batch.archived.length > 0) pass('after the rows go');
    };
    return store;
  },
  executor(...settings) {
    const executor = createExecutor(...settings);
    const { housekeeping } = executor;
    const real = { ...housekeeping };
    housekeeping.discard = (kind, ...rest) =>
      real.discard(kind, ...rest).finally(() => pass(`after ${kind}`));
    housekeeping.discardStored = (...what) =>
      real.discardStored(...what).finally(() => pass('after artifacts'));
    return executor;
  },
});
process.send!('listening');
