// Messages between the coordinator and its workers: one JSON array a line, one line a tick.

import type { Readable } from 'node:stream';

/** A worker reads from one descriptor and writes to another, which leaves stdout to the code it runs. */
export const WORKER_INPUT_FD = 3;
export const WORKER_OUTPUT_FD = 4;

const FLUSH_AT_CHARACTERS = 256 * 1024;

export class BatchWriter<Message> {
  readonly #write: (line: string) => void;
  #pending = '';

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  send(message: Message): void {
    const text = JSON.stringify(message);
    if (this.#pending === '') process.nextTick(this.flush);
    this.#pending += (this.#pending === '' ? '[' : ',') + text;
    if (this.#pending.length > FLUSH_AT_CHARACTERS) this.flush();
  }

  readonly flush = (): void => {
    if (this.#pending === '') return;
    const line = `${this.#pending}]\n`;
    this.#pending = '';
    this.#write(line);
  };
}

/** Cuts text into lines. Unlike `node:readline`, it does not let one endless line fill the memory. */
export class LineSplitter {
  readonly #maxCharacters: number;
  #partial = '';

  constructor(maxCharacters: number) {
    this.#maxCharacters = maxCharacters;
  }

  /** The lines that `text` completes. Throws when a line is too long. */
  push(text: string): string[] {
    const lines = text.split('\n');
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? '';
    if (this.#partial.length <= this.#maxCharacters) return lines;
    this.#partial = '';
    throw new Error(`a line is longer than ${this.#maxCharacters} characters`);
  }
}

export interface BatchReader {
  maxCharacters: number;
  onMessage(message: unknown): void;
  /** The line was malformed, or `onMessage` threw. Nothing more is read. */
  onError(error: unknown): void;
}

export function readBatches(stream: Readable, reader: BatchReader): void {
  const splitter = new LineSplitter(reader.maxCharacters);
  stream.setEncoding('utf8').on('data', (text: string) => {
    try {
      for (const line of splitter.push(text)) {
        const batch: unknown = JSON.parse(line);
        if (!Array.isArray(batch)) throw new Error('a batch is not an array');
        for (const message of batch) reader.onMessage(message);
      }
    } catch (error) {
      stream.destroy();
      reader.onError(error);
    }
  });
}
