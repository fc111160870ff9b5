// Programs that exit with 0 although nothing was done. The real ones cannot be made to, so scripts play them.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DUMMY_KEY } from '../support/agent-programs.ts';
import { Bench, errorOf, write } from './harness.ts';

const GREETINGS = {
  codex: 'cat >/dev/null',
  claude: `read -r hooks
    echo '{"type":"control_response","response":{"subtype":"success","request_id":"praxis-1"}}'
    read -r prompt`,
};

test.for<['claude' | 'codex', string, object, string]>([
  [
    'claude',
    'an error flag',
    { type: 'result', subtype: 'success', is_error: true, result: 'Oops.' },
    'Oops.',
  ],
  ['claude', 'no turns', { type: 'result', is_error: false, result: 'done' }, 'without calling a model'],
  [
    'claude',
    'a stream cut off',
    { type: 'system', subtype: 'init', session_id: 's' },
    'before it gave a result',
  ],
  ['codex', 'an error flag', { type: 'turn.failed', error: { message: 'Oops.' } }, 'Oops.'],
  ['codex', 'no turns', { type: 'turn.completed' }, 'without calling a model'],
  ['codex', 'a stream cut off', { type: 'thread.started', thread_id: 't' }, 'before it gave a result'],
])('%s fails with %s', async ([type, , event, reason]) => {
  const bench = new Bench();
  write(bench.root, { [`bin/${type}`]: `#!/bin/sh\n${GREETINGS[type]}\necho '${JSON.stringify(event)}'\n` });
  bench.place.env.PATH = `${join(bench.root, 'bin')}:/usr/bin:/bin`;
  const credentials = { ANTHROPIC_API_KEY: DUMMY_KEY, OPENAI_API_KEY: DUMMY_KEY };
  const result = await bench.run({ kind: 'agent', program: { type }, prompt: ['Do it.'] }, { credentials });
  expect(errorOf(result)).toMatch(new RegExp(`^agent: .*${reason}`));
});
