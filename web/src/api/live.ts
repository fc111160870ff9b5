import { useState } from 'react';
import { useChangeNotices } from './events.ts';
import { LISTS, refresh, refreshAll } from './queries.ts';

export type Connection = 'connecting' | 'live' | 'lost';

/** Keeps every query up to date. The shell calls it, once. */
export function useLiveQueries(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useChangeNotices({
    onOpen() {
      setConnection('live');
      void refreshAll();
    },
    onMessage({ changed }) {
      void refresh(changed.workOrderId);
      void refresh(LISTS);
    },
    onLost: () => setConnection('lost'),
  });
  return connection;
}
