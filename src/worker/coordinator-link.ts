// A worker's end of the pipes to its coordinator.

import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { BatchWriter, readBatches, WORKER_INPUT_FD, WORKER_OUTPUT_FD } from '../protocol/worker-channel.ts';

export function linkToCoordinator<Incoming, Outgoing>(
  onMessage: (message: Incoming) => void,
  onLost: () => void,
): BatchWriter<Outgoing> {
  const input = new Socket({ fd: WORKER_INPUT_FD, readable: true, writable: false });
  input.on('error', onLost).on('end', onLost);
  readBatches(input, {
    maxCharacters: Infinity,
    onMessage: (message) => onMessage(message as Incoming),
    onError: (error) => {
      throw error;
    },
  });
  // A blocking write keeps a chatty step from outrunning the coordinator, and still works during exit.
  const writer = new BatchWriter<Outgoing>((line) => {
    try {
      writeFileSync(WORKER_OUTPUT_FD, line);
    } catch {
      onLost();
    }
  });
  process.on('exit', writer.flush);
  return writer;
}
