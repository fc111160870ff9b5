// Keeps every query up to date, from the stream that names the work orders which change.

import { useDocumentVisibility } from '@mantine/hooks';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useState } from 'react';
import type { ErrorBody } from '../../../src/protocol/errors.ts';
import type { ChangeNotice } from '../../../src/protocol/views.ts';
import { open, sleep } from './http.ts';
import { LISTS, refresh, refreshAll } from './queries.ts';
import { forget, token } from './token.ts';

const REOPEN_MS = 1000;

export type Connection = 'connecting' | 'live' | 'lost';

async function listen(onOpen: () => void, signal: AbortSignal): Promise<void> {
  const bearer = token.get();
  const { body } = await open('/events', undefined, signal);
  onOpen();
  // This makes up for all that was missed while there was no stream.
  void refreshAll();
  const reader = body!
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const message = JSON.parse(next.value.data) as ChangeNotice | ErrorBody;
    if ('error' in message) {
      if (message.error.code === 'UNAUTHENTICATED') forget(bearer);
      // Opening it again shows whether other trouble lasts.
      return;
    }
    void refresh(message.changed.workOrderId);
    void refresh(LISTS);
  }
}

async function follow(report: (connection: Connection) => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await listen(() => report('live'), signal).catch(() => {});
    if (!signal.aborted) report('lost');
    await sleep(REOPEN_MS);
  }
}

/** A browser has six connections for all its tabs, so a hidden tab gives up its stream until it is shown. */
export function useLiveQueries(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  const isShown = useDocumentVisibility() === 'visible';
  useEffect(() => {
    const over = new AbortController();
    if (isShown) void follow(setConnection, over.signal);
    return () => over.abort();
  }, [isShown]);
  return connection;
}
