// Notices of gates, holds and ends. Each is committed with its event and sent until it is taken.

import type { Event } from '../core/events.ts';
import type { CommitLoop } from './commit-loop.ts';
import type { LiveTree } from './live-tree.ts';
import type { Ports } from './ports.ts';
import { narrate } from './views/narration.ts';
import { contractView, gateView, holdView, proposalView } from './views/attention.ts';
import { currentRun, rootOrder } from '../core/tree.ts';

const NOTICES_PER_ROUND = 100;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 5 * 60_000;

function detailsOf({ tree }: LiveTree, event: Event): object | undefined {
  const root = rootOrder(tree);
  if (event.type === 'gate.opened')
    return { type: 'gate', gate: gateView(tree, root, tree.nodes.get(event.step)!) };
  if (event.type === 'contract.proposed') return { type: 'gate', gate: contractView(tree) };
  if (event.type === 'hold.raised')
    return { type: 'hold', hold: holdView(tree, root, tree.holds.get(event.holdId)!, tree.lastAt) };
  if (event.type === 'change.proposed' && event.waits) {
    return { type: 'gate', gate: proposalView(root, currentRun(root).proposals!.get(event.name)!) };
  }
  if (event.type !== 'run.ended') return undefined;
  const { owner } = tree.orders.get(event.workOrderId)!;
  // A child's end is news only when it is a schedule's tick.
  if (owner && owner.parent!.step.kind !== 'schedule') return undefined;
  return { type: 'end', workOrderId: event.workOrderId, state: event.state, error: event.error };
}

export class Outbox {
  readonly #ports: Ports;
  readonly #commits: CommitLoop;
  #state: 'idle' | 'sending' | 'closed' = 'idle';
  #more = false;
  /** How many were refused since the last retry. The delivered are gone, so these are the store's oldest. */
  #refused = 0;
  #retries = 0;
  #isRetryDue = false;
  #cancelRetry: (() => void) | undefined;

  constructor(ports: Ports, commits: CommitLoop) {
    this.#ports = ports;
    this.#commits = commits;
  }

  get pending(): boolean {
    return this.#state === 'sending' || this.#cancelRetry !== undefined;
  }

  note(live: LiveTree, event: Event, position: number): void {
    const details = this.#ports.notify && detailsOf(live, event);
    if (!details) return;
    const { tree, journal } = live;
    // A restored journal has the same row numbers again, but never the same epoch.
    const id = `${tree.id}.n${this.#ports.store.epoch}.${journal.nextSeq}.${position}`;
    const { name } = currentRun(rootOrder(tree)).workflow;
    const notice = {
      id,
      at: tree.lastAt,
      workOrderId: tree.id,
      name,
      text: `${name} (${tree.id}): ${narrate(event)}`,
      ...details,
    };
    this.#post(notice);
  }

  /** A notice about the installation. */
  announce(type: string, text: string): void {
    const ports = this.#ports;
    if (ports.notify) this.#post({ id: `${type}.${ports.newId()}`, at: ports.clock.now(), type, text });
  }

  #post<Notice extends { id: string }>(notice: Notice): void {
    this.#commits.batch.notices.push({ id: notice.id, body: JSON.stringify(notice) });
    this.#commits.afterCommit(() => this.send());
  }

  send(): void {
    this.#more = true;
    if (this.#state === 'idle' && this.#ports.notify) void this.#deliver(this.#ports.notify);
  }

  close(): void {
    this.#state = 'closed';
    this.#cancelRetry?.();
    this.#cancelRetry = undefined;
  }

  async #deliver(notify: (body: string) => Promise<void>): Promise<void> {
    this.#state = 'sending';
    while (this.#more && this.#state === 'sending') {
      this.#more = false;
      await this.#round(notify).catch((error: unknown) => this.#retryLater(error));
    }
    if (this.#state !== 'sending') return;
    this.#state = 'idle';
    if (!this.#cancelRetry) this.#retries = 0;
  }

  /** Only the refused wait for the retry. A new notice is sent at once. */
  async #round(notify: (body: string) => Promise<void>): Promise<void> {
    const notices = await this.#ports.store.notices(NOTICES_PER_ROUND, this.#refused);
    for (const { id, body } of notices) {
      const isTaken = await notify(body).then(
        () => true,
        (error: unknown) => this.#retryLater(error),
      );
      if (this.#state === 'closed') return;
      if (isTaken) this.#commits.batch.delivered.push(id);
      else this.#refused++;
    }
    await this.#commits.flushed();
    if (notices.length === NOTICES_PER_ROUND) this.#more = true;
    // Not before the newest has had its turn, which retries could otherwise put off for good.
    else if (this.#isRetryDue) {
      this.#isRetryDue = false;
      this.#refused = 0;
      this.#more = true;
    }
  }

  #retryLater(error: unknown): void {
    if (this.#cancelRetry || this.#state === 'closed') return;
    this.#ports.log('A notice could not be delivered, and will be sent again.', error);
    const ms = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, MAX_RETRY_MS);
    this.#cancelRetry = this.#ports.clock.after(ms, () => {
      this.#cancelRetry = undefined;
      this.#isRetryDue = true;
      this.send();
    });
  }
}
