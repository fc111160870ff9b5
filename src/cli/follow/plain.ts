// One line for each thing that happens, for pipes and log files.

import type { Praxis } from '../../client/client.ts';
import type { Work } from '../../client/work.ts';
import type { AttemptResult } from '../../protocol/executor.ts';
import type { HistoryEntry, Status, StreamMessage } from '../../protocol/views.ts';
import { isEnginePath } from '../../workflow/step-path.ts';
import { byteSize } from '../../workflow/units.ts';
import { wholeStatus } from '../context.ts';
import { print } from '../output.ts';
import { excerpt } from '../render/steps.ts';
import { headline, renderProgress, renderResult, usageLine } from '../render/work-order.ts';
import { oneLine } from '../text/escape.ts';
import { valueText } from '../text/format.ts';
import { indent, lines, paragraphs } from '../text/layout.ts';
import type { Display } from './display.ts';

const CLOSING_ROWS = 60;

/** `praxis history` has these. Here they would only repeat their neighbours. */
const BOOKKEEPING = new Set([
  'run.started',
  'run.ended',
  'step.started',
  'member.opened',
  'attempt.session',
  'attempt.metered',
  'handoff.acknowledged',
  'human.decided',
]);

export class PlainDisplay implements Display {
  readonly #praxis: Praxis;
  readonly #work: Work;
  readonly #fromStart: boolean;
  #cursor: string;

  constructor(praxis: Praxis, work: Work, fromStart: boolean) {
    this.#praxis = praxis;
    this.#work = work;
    this.#fromStart = fromStart;
    this.#cursor = fromStart ? '' : 'now';
  }

  async follow(signal: AbortSignal): Promise<Status> {
    const settled = new AbortController();
    const [firstPage] = await Promise.all([
      this.#work.wait({ signal }).finally(() => settled.abort()),
      this.#stream(settled.signal),
    ]);
    await this.#catchUp();
    const status = await wholeStatus(this.#work, firstPage);
    print(`\n${paragraphs(this.#standing(status), renderResult(status))}`);
    return status;
  }

  note(text: string): void {
    print(`\n${text}\n`);
  }

  /** Someone who joined late has missed lines, and gets the whole picture instead. */
  #standing(status: Status): string {
    if (this.#fromStart) return lines(headline(status), usageLine(status));
    return renderProgress(status, { now: Date.now(), width: Infinity, height: CLOSING_ROWS });
  }

  async #stream(signal: AbortSignal): Promise<void> {
    for await (const message of this.#praxis.events(this.#work.id, { cursor: this.#cursor, signal })) {
      this.#print(message);
    }
  }

  /** The stream may lag behind the answer to `wait`. */
  async #catchUp(): Promise<void> {
    for (let more = this.#cursor !== 'now'; more;) {
      const cursor = this.#cursor || undefined;
      const page = await this.#praxis.query({ type: 'history', workOrderId: this.#work.id, cursor });
      for (const entry of page.entries) this.#print({ entry });
      more = page.nextCursor !== undefined;
    }
  }

  #print(message: StreamMessage): void {
    if ('activity' in message) return print(oneLine(`${message.activity.step} … ${message.activity.text}`));
    this.#cursor = message.entry.cursor;
    print(entryLines(message.entry, this.#work.id));
  }
}

function entryLines({ type, step, text, event }: HistoryEntry, workOrderId: string): string {
  if (BOOKKEEPING.has(type)) return '';
  if (type === 'step.ended' && (step === undefined || (isEnginePath(step) && event.status === 'skipped')))
    return '';
  if (type !== 'attempt.ended' || step === undefined) return oneLine(text);
  const { end, output, stored, log = '', usage } = event.result as AttemptResult;
  const said = stored ? `(${byteSize(stored.size)} of output)` : valueText(output);
  // Why a step failed is mostly on stderr, which only the log has.
  const shown = excerpt(end === 'succeeded' ? said || log : log || said, workOrderId, step);
  // A success that cost nothing is told by the step's own last line.
  const telling = end !== 'succeeded' || usage !== undefined;
  return lines(shown && indent(shown, `${oneLine(step)} | `), telling && oneLine(text));
}
