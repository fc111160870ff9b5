import type { FileHandle } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';

const CHUNK_BYTES = 256 * 1024;

/** One buffer serves the whole file. A read stream would leave tens of MiB of them to the garbage collector. */
export async function sendBytes(
  file: FileHandle,
  offset: number,
  outgoing: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  // Cutting the response off is how its reader learns of a failure.
  const cut = (): void => void outgoing.destroy();
  let wake: (() => void) | undefined;
  signal.addEventListener('abort', cut);
  outgoing.once('close', () => wake?.());
  try {
    for (let position = offset; ;) {
      const { bytesRead } = await file.read({ buffer, position });
      if (signal.aborted || outgoing.destroyed) return cut();
      if (bytesRead === 0) return void outgoing.end();
      position += bytesRead;
      await new Promise<unknown>((written) => {
        wake = () => written(undefined);
        outgoing.write(buffer.subarray(0, bytesRead), written);
      });
    }
  } catch {
    cut();
  } finally {
    signal.removeEventListener('abort', cut);
    await file.close();
  }
}
