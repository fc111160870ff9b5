import { lazy, type ReactNode } from 'react';
import { Route, Routes } from 'react-router';
import { useApi } from './api/queries.ts';
import { MeContext } from './session/me.ts';
import { Shell } from './shell/Shell.tsx';
import { Loaded } from './ui/Loaded.tsx';

const OrderPage = lazy(async () => ({ default: (await import('./order/OrderPage.tsx')).OrderPage }));

export function App(): ReactNode {
  return (
    <Loaded query={useApi({ type: 'whoami' })}>
      {(me) => (
        <MeContext value={me}>
          <Routes>
            <Route element={<Shell />}>
              <Route index element={null} />
              <Route path="work/:id/*" element={<OrderPage />} />
            </Route>
          </Routes>
        </MeContext>
      )}
    </Loaded>
  );
}
