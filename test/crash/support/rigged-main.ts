// The real coordinator, with wrappers that SIGKILL it at one point: rigged-main HOME RIGGING

import { writeSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import type { Executor } from '../../../src/protocol/executor.ts';
import type { Batch, Store } from '../../../src/store/store.ts';
import { LAST_WORDS, type Rigging } from './crash-point.ts';

// The cache serves only what is imported after it is enabled.
enableCompileCache();
const { entriesOf } = await import('../../../src/engine/journal.ts');
const { createExecutor } = await import('../../../src/host/executor.ts');
const { startHost } = await import('../../../src/host/host.ts');
const { systemClock } = await import('../../../src/host/system.ts');

const { point, clockOffsetMs = 0 } = JSON.parse(process.argv[3]!) as Rigging;

function die(): void {
  writeSync(1, LAST_WORDS);
  process.kill(process.pid, 'SIGKILL');
}

function holdsTheEvent(batch: Batch): boolean {
  if (!point || !('event' in point)) return false;
  const { event: type, step } = point;
  return batch.journal
    .flatMap(entriesOf)
    .some(([, event]) => event.type === type && (!step || ('step' in event && event.step === step)));
}

function rigStore(store: Store): Store {
  const commit = store.commit.bind(store);
  store.commit = async (batch) => {
    if (point?.at === 'before commit' && holdsTheEvent(batch)) die();
    await commit(batch);
    if (point?.at === 'after commit' && holdsTheEvent(batch)) die();
  };
  return store;
}

function rigExecutor(executor: Executor): Executor {
  const start = executor.start.bind(executor);
  const sweep = executor.sweep.bind(executor);
  executor.start = (task, hear) => {
    if (point?.at === 'before dispatch' && point.step === task.step) die();
    start(task, (report) => {
      if (point?.at === 'before hearing' && point.step === task.step && point.report === report.type) die();
      hear(report);
    });
  };
  executor.sweep = async (attemptIds) => {
    if (point?.at === 'before sweep') die();
    await sweep(attemptIds);
    if (point?.at === 'after sweep') die();
  };
  return executor;
}

const host = await startHost(process.argv[2]!, {
  store: rigStore,
  executor: (...settings) => rigExecutor(createExecutor(...settings)),
  clock: { ...systemClock, now: () => Date.now() + clockOffsetMs },
});
process.send!('listening');
await host.ended;
process.exit(0);
