// The parts of a backup. Each is JSON, one value to a line, compressed with Zstandard, and is streamed both ways.

import { constants } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createZstdCompress, createZstdDecompress } from 'node:zlib';

const BLOCK_BYTES = 512 * 1024;
const NEWLINE = 10;

export interface Part {
  sha256: string;
  bytes: number;
  lines: number;
  unpackedBytes: number;
}

/** What a backup holds is not what Praxis writes. The message completes "The backup is damaged: ". */
export class Damage extends Error {}

/** It is durable when this resolves. */
export async function writePart(
  file: string,
  values: AsyncIterable<unknown> | Iterable<unknown>,
): Promise<Part> {
  const part = { bytes: 0, lines: 0, unpackedBytes: 0 };
  const sum = createHash('sha256');
  async function* blocks(): AsyncGenerator<Buffer> {
    let block: Buffer[] = [];
    let flushedAt = 0;
    for await (const value of values) {
      const line = Buffer.from(`${JSON.stringify(value)}\n`);
      block.push(line);
      part.lines++;
      if ((part.unpackedBytes += line.length) - flushedAt < BLOCK_BYTES) continue;
      yield Buffer.concat(block);
      [block, flushedAt] = [[], part.unpackedBytes];
    }
    yield Buffer.concat(block);
  }
  async function* measured(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      part.bytes += chunk.length;
      sum.update(chunk);
      yield chunk;
    }
  }
  const output = createWriteStream(file, { mode: 0o600, flush: true });
  await pipeline(blocks, createZstdCompress({ chunkSize: BLOCK_BYTES }), measured, output);
  return { sha256: sum.digest('hex'), ...part };
}

export async function* readPart(file: string, part: Part): AsyncGenerator<unknown> {
  const unpacked = createZstdDecompress({ chunkSize: BLOCK_BYTES });
  // A failure also destroys `unpacked`, and is met there.
  pipeline(createReadStream(file, { highWaterMark: BLOCK_BYTES }), unpacked).catch(() => {});
  let [lines, bytes, heldBytes] = [0, 0, 0];
  let held: Buffer[] = [];
  try {
    for await (const chunk of unpacked as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > part.unpackedBytes)
        throw new Error('it is longer than the manifest says');
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        const line = chunk.subarray(start, end);
        yield JSON.parse((heldBytes > 0 ? Buffer.concat([...held, line]) : line).toString());
        lines++;
        [held, heldBytes] = [[], 0];
      }
      held.push(chunk.subarray(start));
      heldBytes += chunk.length - start;
      if (heldBytes > constants.MAX_STRING_LENGTH) throw new Error('the line is too long');
    }
    if (bytes < part.unpackedBytes || lines !== part.lines) throw new Error('it is not as the manifest says');
  } catch (error) {
    throw new Damage(`${file} cannot be read at line ${lines + 1} (${(error as Error).message})`);
  }
}
