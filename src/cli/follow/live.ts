// The tree of steps, redrawn in place on a terminal.

import type { Praxis } from '../../client/client.ts';
import type { Work } from '../../client/work.ts';
import type { Status } from '../../protocol/views.ts';
import { wholeStatus } from '../context.ts';
import { needsOf, offer } from '../decide/needs.ts';
import type { Person } from '../decide/person.ts';
import { print, terminalWidth } from '../output.ts';
import { renderLastOutput, renderProgress, renderResult } from '../render/work-order.ts';
import { Screen } from '../terminal/screen.ts';
import { paragraphs } from '../text/layout.ts';
import { Changes } from './changes.ts';
import type { Display } from './display.ts';

const SPINNER = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const FRAME_MS = 100;
/** Looking and drawing may take this share of the time, so that a huge run is not slowed by being watched. */
const BUSY_SHARE = 0.1;

export class LiveDisplay implements Display {
  readonly #screen = new Screen(process.stdout);
  readonly #praxis: Praxis;
  readonly #work: Work;
  readonly #person: Person | undefined;
  readonly #deferred = new Set<string>();
  /** Present only while the tree is on the screen and ours to redraw. */
  #shown: Status | undefined;
  #nextFrame: NodeJS.Timeout | undefined;

  constructor(praxis: Praxis, work: Work, person?: Person) {
    this.#praxis = praxis;
    this.#work = work;
    this.#person = person?.prompts && person;
  }

  async follow(signal: AbortSignal): Promise<Status> {
    const changes = new Changes(this.#praxis, this.#work.id);
    try {
      for (let last: Status | undefined; ;) {
        const began = performance.now();
        const status = await wholeStatus(this.#work);
        if (last && standsStill(last, status)) return status;
        last = status;
        this.#show(status);
        const busyMs = performance.now() - began;
        if (await this.#ask(status)) continue;
        if (status.settled) return this.#finish(status);
        await changes.next(Math.min(Math.max(FRAME_MS, busyMs / BUSY_SHARE), 5000), signal);
      }
    } finally {
      changes.close();
      this.#freeze();
    }
  }

  note(text: string): void {
    if (this.#shown) this.#screen.persist(`${text}\n\n`);
    else print(`\n${text}\n`);
  }

  /** Puts the open gates and holds to the person. True if the work order may have moved meanwhile. */
  async #ask(status: Status): Promise<boolean> {
    const person = this.#person;
    if (!person) return false;
    let asked = false;
    for (let now = status; ; now = await this.#work.status({ limit: 1 })) {
      const need = needsOf(now).find(({ id }) => !this.#deferred.has(id));
      if (!need) return asked;
      if (!asked) this.#freeze('\n');
      asked = true;
      if (!(await offer(this.#praxis, person, now, need))) this.#deferred.add(need.id);
    }
  }

  #finish(status: Status): Status {
    this.#freeze();
    const result = paragraphs(renderLastOutput(status, terminalWidth()), renderResult(status));
    if (result) print(`\n${result}`);
    return status;
  }

  #show(status: Status): void {
    clearTimeout(this.#nextFrame);
    this.#shown = status;
    const began = performance.now();
    this.#screen.draw(this.#frame(status, SPINNER[Math.floor(began / FRAME_MS) % SPINNER.length]));
    const restMs = Math.max(FRAME_MS, (performance.now() - began) / BUSY_SHARE);
    this.#nextFrame = setTimeout(() => this.#show(status), restMs);
  }

  /** Leaves the tree in the scrollback, and the cursor below it. */
  #freeze(after = ''): void {
    if (!this.#shown) return;
    clearTimeout(this.#nextFrame);
    this.#screen.clear();
    print(this.#frame(this.#shown) + after);
    this.#shown = undefined;
  }

  #frame(status: Status, spinner?: string): string {
    // The last row stays free for the cursor, or the screen would scroll at every frame.
    const height = Math.max((process.stdout.rows || 24) - 1, 4);
    return renderProgress(status, { now: Date.now(), width: terminalWidth(), height, spinner });
  }
}

/** Everything was left for later, so the tree above the questions is still true. */
function standsStill(before: Status, after: Status): boolean {
  const key = (status: Status): string => [status.run.state, ...needsOf(status).map(({ id }) => id)].join();
  return before.settled && after.settled && key(before) === key(after);
}
