import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../../client/client.ts';
import type { Work } from '../../client/work.ts';
import type { LogView } from '../../protocol/views.ts';
import { existingWork, type Context } from '../context.ts';
import { print, type Outcome } from '../output.ts';
import { oneLine, readable } from '../text/escape.ts';
import { localTime } from '../text/format.ts';
import { bold, dim } from '../text/style.ts';

const POLL_MS = 250;

export async function logs(
  context: Context,
  id: string,
  step: string | undefined,
  flags: { follow?: boolean },
): Promise<Outcome> {
  const { praxis } = context;
  const work = existingWork(context, id);
  const list = async (): Promise<LogView[]> =>
    (await praxis.query({ type: 'logs', workOrderId: id, step })).logs;
  if (context.json) {
    if (flags.follow) await work.wait();
    return { json: { logs: await withText(praxis, await list()) } };
  }
  const printer = new LogPrinter(praxis);
  for (let last = false; !last;) {
    // Asked first, so that the final round holds all that was printed before the end.
    last = !flags.follow || (await isSettled(work));
    for (const log of await list()) await printer.catchUp(log);
    if (!last) await sleep(POLL_MS);
  }
  printer.close();
  return { json: undefined };
}

async function isSettled(work: Work): Promise<boolean> {
  return (await work.status({ limit: 1 })).settled;
}

async function withText(praxis: Praxis, views: LogView[]): Promise<(LogView & { text: string })[]> {
  const logs = [];
  for (const view of views) logs.push({ ...view, text: await text(await praxis.log(view.attemptId)) });
  return logs;
}

/** A terminal gets safe text under headings. A pipe gets the exact bytes and nothing else. */
class LogPrinter {
  readonly #praxis: Praxis;
  readonly #read = new Map<string, { offset: number; decoder: StringDecoder }>();
  #current: string | undefined;
  #midLine = false;

  constructor(praxis: Praxis) {
    this.#praxis = praxis;
  }

  async catchUp(log: LogView): Promise<void> {
    const read = this.#read.get(log.attemptId) ?? { offset: 0, decoder: new StringDecoder() };
    this.#read.set(log.attemptId, read);
    if (read.offset >= log.size) return;
    for await (const chunk of (await this.#praxis.log(log.attemptId, read.offset)) as AsyncIterable<Buffer>) {
      read.offset += chunk.length;
      if (process.stdout.isTTY) this.#show(log, readable(read.decoder.write(chunk)));
      else if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
    }
  }

  close(): void {
    if (this.#midLine) process.stdout.write('\n');
    if (this.#read.size === 0) print('Nothing was printed.', process.stderr);
  }

  #show({ attemptId, step, startedAt }: LogView, shown: string): void {
    if (this.#current !== attemptId) {
      const gap = this.#current === undefined ? '' : this.#midLine ? '\n\n' : '\n';
      print(`${gap}${bold(oneLine(step))}  ${dim(localTime(startedAt))}`);
    }
    this.#current = attemptId;
    process.stdout.write(shown);
    this.#midLine = !shown.endsWith('\n');
  }
}
