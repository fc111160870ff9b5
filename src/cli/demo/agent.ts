// The demo's agent. It is a script: no model is called, and the costs that it reports are made up.
// It speaks the protocol of a `command` agent. Its argument is the demo's folder.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { FEEDBACK_LABEL, marks, SOURCE_FILE, VERSIONS } from './script.ts';

const PACE_MS = 450;
const LONGEST_WAIT_MS = 30_000;

const mark = marks(process.argv[2]!);

function emit(message: Record<string, string | number>): void {
  console.log(JSON.stringify(message));
}

async function say(text: string, cost: string): Promise<void> {
  emit({ type: 'text', text });
  emit({ type: 'usage', cost, tokens: 1500 });
  await sleep(PACE_MS);
}

async function firstPass(): Promise<string> {
  await say(`Reading ${SOURCE_FILE} and its test`, '0.03');
  await say('Replacing every space, not only the first', '0.05');
  writeFileSync(SOURCE_FILE, VERSIONS.halfMended);
  appendFileSync(mark.edits, 'first\n');
  return 'Replaced every space with a dash.';
}

async function secondPass(): Promise<string> {
  await say('The test still fails: punctuation survives', '0.04');
  if (!existsSync(mark.midway)) {
    // Standing still here gives the crash a fixed place: the step has begun, and has changed nothing.
    writeFileSync(mark.midway, '');
    await sleep(LONGEST_WAIT_MS);
  }
  await say('Keeping only letters and digits', '0.06');
  writeFileSync(SOURCE_FILE, VERSIONS.mended);
  appendFileSync(mark.edits, 'second\n');
  return 'Joined the words with dashes, and dropped the rest.';
}

async function afterRejection(feedback: string): Promise<string> {
  await say('A script cannot act on feedback, so it goes into a comment', '0.02');
  appendFileSync(SOURCE_FILE, `// From the review: ${feedback.replace(/\s+/g, ' ').trim()}\n`);
  return 'Noted the feedback.';
}

function work(prompt: string): Promise<string> {
  const source = readFileSync(SOURCE_FILE, 'utf8');
  if (source === VERSIONS.broken) return firstPass();
  if (source === VERSIONS.halfMended) return secondPass();
  return afterRejection(prompt.slice(prompt.indexOf(FEEDBACK_LABEL) + FEEDBACK_LABEL.length));
}

const { prompt } = (await json(process.stdin)) as { prompt: string };
emit({ type: 'result', output: await work(prompt) });
