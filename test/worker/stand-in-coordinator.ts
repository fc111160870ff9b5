// Starts the given task and then waits, so that a test can freeze or kill it.

import { createExecutor } from '../../src/host/executor.ts';
import type { Task } from '../../src/protocol/executor.ts';
import { homeLayout } from '../../src/protocol/home.ts';

const [home = '', task = ''] = process.argv.slice(2);
createExecutor(homeLayout(home)).start(JSON.parse(task) as Task, (report) => {
  if (report.type === 'ended') console.log(JSON.stringify(report.result));
});
