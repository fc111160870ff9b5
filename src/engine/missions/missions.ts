// Imported finite-v1 missions. They can be read, and nothing else: no command reaches the core for one.

import type { Directory } from '../../access/directory.ts';
import { rootIdOf } from '../../core/names.ts';
import type { CommandOf, CommandResult } from '../../protocol/commands.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { Principal } from '../../protocol/identity.ts';
import { MAX_MISSION_BYTES, type Imported } from '../../protocol/missions.ts';
import type { Query, QueryResults } from '../../protocol/queries.ts';
import type { HistoryEntry, StreamMessage } from '../../protocol/views.ts';
import type { OrderRow } from '../../store/store.ts';
import type { Coordinator } from '../coordinator.ts';
import { positionOf } from '../insights/paging.ts';
import { viewOf } from '../order-rows.ts';
import type { Acknowledge } from '../receipts.ts';
import { Watch } from '../watch.ts';
import { ENTRIES_PER_DOCUMENT, historyPart, writeMission } from './rows.ts';

const quoted = (id: string): string => JSON.stringify(id);

function explained({
  state,
  budget,
  spent,
  reserved,
  unknownEffects,
  unavailable,
  importedBy,
}: Imported): string[] {
  const unknown = `${unknownEffects.slice(0, 20).join(', ')}${unknownEffects.length > 20 ? ' and more' : ''}`;
  return [
    `It is the record of a finite-v1 mission, which ${importedBy} imported. It is read-only, and can never run.`,
    `The mission was ${state}. Of its budget of ${budget} it had spent ${spent} and reserved ${reserved}, in its own unit.`,
    ...(unknown ? [`The effects of these attempts were unknown, and stay so: ${unknown}.`] : []),
    `Unavailable, since finite-v1 does not record them: ${unavailable.join(', ')}.`,
  ];
}

export class Missions {
  readonly #coordinator: Coordinator;
  readonly #directory: Directory;

  constructor(coordinator: Coordinator, directory: Directory) {
    this.#coordinator = coordinator;
    this.#directory = directory;
  }

  has(workOrderId: string | undefined): boolean {
    return workOrderId !== undefined && this.#coordinator.missionIds.has(workOrderId);
  }

  refuseCommandsTo(workOrderId: string | undefined): void {
    if (!this.has(workOrderId)) return;
    throw new PraxisError(
      'WRONG_STATE',
      `${quoted(workOrderId!)} is an imported finite-v1 mission. It is read-only: it cannot run, take a decision or get a new budget.`,
    );
  }

  async import(
    principal: Principal,
    command: CommandOf<'import'>,
    acknowledge: Acknowledge,
  ): Promise<CommandResult> {
    const coordinator = this.#coordinator;
    const { ports, commits, missionIds } = coordinator;
    const original = Buffer.from(command.content, 'base64');
    if (original.length > MAX_MISSION_BYTES)
      throw new PraxisError('TOO_LARGE', `A mission's file may have ${MAX_MISSION_BYTES} bytes.`);
    const record = await ports.readMission(original);
    const { missionId: workOrderId, events, original: file } = record.mission;
    for (const alias of ['missionId', 'workOrderId'] as const) {
      const given = command[alias];
      if (given === undefined || given === workOrderId) continue;
      throw new PraxisError(
        'INVALID_INPUT',
        `The file's missionId is ${quoted(workOrderId)}, but the ${alias} given is ${quoted(given)}. A mission keeps its id, so nothing was imported.`,
      );
    }
    await this.#requireFree(workOrderId);
    if (missionIds.has(workOrderId)) {
      const { imported } = viewOf(await coordinator.row(workOrderId));
      if (imported!.original.sha256 === file.sha256)
        return acknowledge({
          workOrderId,
          message: `${quoted(workOrderId)} is imported already, from the same bytes.`,
        });
      throw new PraxisError(
        'WRONG_STATE',
        `${quoted(workOrderId)} is imported already, from another file. Its record and its budget cannot be replaced.`,
      );
    }
    this.#directory.assertCurrent(principal);
    missionIds.add(workOrderId);
    const how = { importedAt: ports.clock.now(), importedBy: principal.name };
    writeMission(commits.batch, coordinator.newRootNo(), original, record, how);
    const message = `Imported the mission ${quoted(workOrderId)}, with ${events} event${events === 1 ? '' : 's'}. It is read-only.`;
    this.#directory.audit({
      by: principal.name,
      action: 'import',
      text: `${message} SHA-256: ${file.sha256}`,
    });
    commits.afterCommit(() => coordinator.onlookers.forEach((hear) => hear(workOrderId)));
    return acknowledge({ workOrderId, message });
  }

  /** The ids of a work order's children, runs and attempts all begin with its own. */
  async #requireFree(missionId: string): Promise<void> {
    const coordinator = this.#coordinator;
    const rootId = rootIdOf(missionId);
    const exists = (await coordinator.ports.store.root(rootId)) ?? coordinator.peek(rootId);
    if (!exists || coordinator.missionIds.has(rootId)) return;
    throw new PraxisError(
      'WRONG_STATE',
      `The id ${quoted(missionId)} belongs to the work order ${rootId} of this home. Import the mission into another home.`,
    );
  }

  async answer(workOrderId: string, query: Query): Promise<QueryResults[Query['type']]> {
    const row = await this.#coordinator.row(workOrderId);
    const view = viewOf(row);
    switch (query.type) {
      case 'status':
      case 'wait':
        return { ...view, steps: [] };
      case 'why':
        return { reasons: explained(view.imported!).map((text) => ({ text, commands: [] })) };
      case 'history':
        return this.#history(row, view.imported!, query.cursor, query.limit);
      default:
        throw new PraxisError(
          'NOT_FOUND',
          `"${query.type}" is unavailable for ${quoted(workOrderId)}: an imported mission has only a status and a history.`,
        );
    }
  }

  /** Its history, and then silence. */
  async events(
    workOrderId: string,
    from: string,
    signal: AbortSignal,
  ): Promise<{ cursor: string; messages: AsyncGenerator<StreamMessage> }> {
    const row = await this.#coordinator.row(workOrderId);
    const imported = viewOf(row).imported!;
    const cursor = from === 'now' ? String(imported.events + imported.rejectedCommands) : from;
    const first = await this.#history(row, imported, cursor);
    return { cursor, messages: this.#stream(row, imported, first, signal) };
  }

  async *#stream(
    row: OrderRow,
    imported: Imported,
    first: QueryResults['history'],
    signal: AbortSignal,
  ): AsyncGenerator<StreamMessage> {
    using watch = new Watch(this.#coordinator, '', signal);
    for (let page = first; ; page = await this.#history(row, imported, page.nextCursor)) {
      for (const entry of page.entries) yield { entry };
      while (!page.nextCursor) await watch.news();
    }
  }

  /** A cursor is the number of entries before it. A page ends with its document. */
  async #history(
    { root }: OrderRow,
    { events, rejectedCommands }: Imported,
    cursor?: string,
    limit = ENTRIES_PER_DOCUMENT,
  ): Promise<QueryResults['history']> {
    const start = cursor ? positionOf(cursor) : 0;
    const part = await historyPart(
      this.#coordinator.ports.store,
      root,
      Math.floor(start / ENTRIES_PER_DOCUMENT),
    );
    const entries = part
      .slice(start % ENTRIES_PER_DOCUMENT)
      .slice(0, limit)
      .map((entry, index): HistoryEntry => ({ cursor: String(start + index + 1), ...entry }));
    return {
      entries,
      nextCursor: start + entries.length < events + rejectedCommands ? entries.at(-1)?.cursor : undefined,
    };
  }
}
