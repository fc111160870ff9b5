import { useDocumentVisibility } from '@mantine/hooks';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { ErrorBody } from '../../../src/protocol/errors.ts';
import type { ChangeNotice, StreamMessage } from '../../../src/protocol/views.ts';
import { hasCode, open, sleep } from './http.ts';

const REOPEN_MS = 1000;

export interface StreamHandlers<Message> {
  onMessage: (message: Message) => void;
  onOpen?: () => void;
  onLost?: () => void;
}

interface Position {
  workOrderId?: string;
  cursor?: string;
}

async function read<Message extends object>(
  position: Position,
  handlers: StreamHandlers<Message>,
  signal: AbortSignal,
): Promise<void> {
  const search = new URLSearchParams(Object.entries(position).filter(([, value]) => value !== undefined));
  const response = await open(`/events?${search.toString()}`, undefined, signal);
  handlers.onOpen?.();
  const events = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  const reader = events.getReader();
  for (let next = await reader.read(); !next.done && !signal.aborted; next = await reader.read()) {
    const message = JSON.parse(next.value.data) as Message | ErrorBody;
    // Opening it again shows whether the trouble lasts.
    if ('error' in message) return;
    position.cursor = next.value.id ?? position.cursor;
    handlers.onMessage(message);
  }
}

async function follow<Message extends object>(
  position: Position,
  handlers: StreamHandlers<Message>,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const error = await read(position, handlers, signal).catch((thrown: unknown) => thrown);
    if (signal.aborted || hasCode(error, 'NOT_FOUND', 'FORBIDDEN', 'UNAUTHENTICATED')) return;
    handlers.onLost?.();
    await sleep(REOPEN_MS);
  }
}

/** A browser has six connections for all its tabs, so a hidden tab gives up its streams until it is shown. */
function useStream<Message extends object>(
  { workOrderId, cursor }: Position,
  handlers: StreamHandlers<Message>,
): void {
  const isShown = useDocumentVisibility() === 'visible';
  const position = useRef<Position>({});
  const onMessage = useEffectEvent(handlers.onMessage);
  const onOpen = useEffectEvent(() => handlers.onOpen?.());
  const onLost = useEffectEvent(() => handlers.onLost?.());
  useEffect(() => {
    position.current = { workOrderId, cursor };
  }, [workOrderId, cursor]);
  useEffect(() => {
    if (!isShown) return undefined;
    const over = new AbortController();
    void follow<Message>(
      position.current,
      { onMessage: (message) => onMessage(message), onOpen: () => onOpen(), onLost: () => onLost() },
      over.signal,
    );
    return () => over.abort();
  }, [workOrderId, cursor, isShown]);
}

/** A work order's entries after `cursor` (all without one, none with "now"), then live ones and activity, with no gap. */
export function useEvents(
  workOrderId: string,
  handlers: StreamHandlers<StreamMessage>,
  cursor?: string,
): void {
  useStream({ workOrderId, cursor }, handlers);
}

export function useChangeNotices(handlers: StreamHandlers<ChangeNotice>): void {
  useStream({}, handlers);
}
