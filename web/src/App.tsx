import { Button, Text } from '@mantine/core';
import { IconMapOff } from '@tabler/icons-react';
import { lazy, type ReactNode } from 'react';
import { Link, Route, Routes } from 'react-router';
import { AuditPage } from './access/AuditPage.tsx';
import { PeoplePage } from './access/PeoplePage.tsx';
import { SettingsPage } from './access/SettingsPage.tsx';
import { TokensPage } from './access/TokensPage.tsx';
import { useApi } from './api/queries.ts';
import { useStore } from './api/store.ts';
import { token } from './api/token.ts';
import { InboxPage } from './inbox/InboxPage.tsx';
import { ReviewPage } from './inbox/ReviewPage.tsx';
import { arrival } from './session/arrival.ts';
import { MeContext } from './session/me.ts';
import { VERIFIED_PATH } from './session/oidc.ts';
import { Doorway, Invitation, SignIn } from './session/SignIn.tsx';
import { Shell } from './shell/Shell.tsx';
import { Empty } from './ui/Empty.tsx';
import { Loading } from './ui/Loaded.tsx';
import { Problem } from './ui/Notice.tsx';
import { Page } from './ui/Page.tsx';
import { SchedulesPage } from './work/SchedulesPage.tsx';
import { StartPage } from './work/StartPage.tsx';
import { WorkPage } from './work/WorkPage.tsx';

const OrderPage = lazy(async () => ({ default: (await import('./order/OrderPage.tsx')).OrderPage }));

const NOT_FOUND = (
  <Page title="Not found">
    <Empty
      icon={IconMapOff}
      title="There is no such page"
      action={
        <Button component={Link} to="/" variant="default">
          Go to the inbox
        </Button>
      }
    />
  </Page>
);

function Console(): ReactNode {
  const { data: me, error, refetch } = useApi({ type: 'whoami' });
  if (!me && !error) return <Loading />;
  if (!me) {
    return (
      <Doorway title="Not connected">
        <Problem error={error} />
        <Button onClick={() => void refetch()}>Try again</Button>
      </Doorway>
    );
  }
  return (
    <MeContext value={me}>
      <Routes>
        <Route element={<Shell />}>
          <Route index element={<InboxPage />} />
          <Route path="review/:id" element={<ReviewPage />} />
          <Route path="work" element={<WorkPage />} />
          <Route path="work/:id/:tab?" element={<OrderPage />} />
          <Route path="start" element={<StartPage />} />
          <Route path="schedules" element={<SchedulesPage />} />
          <Route path="schedules/new" element={<StartPage isSchedule />} />
          <Route path="people" element={<PeoplePage />} />
          <Route path="tokens" element={<TokensPage />} />
          <Route path="audit" element={<AuditPage />} />
          <Route path="settings" element={<SettingsPage />} />
          <Route path="*" element={NOT_FOUND} />
        </Route>
      </Routes>
    </MeContext>
  );
}

export function App(): ReactNode {
  const [bearer, { invitation, problem }] = [useStore(token), useStore(arrival)];
  if (location.pathname === VERIFIED_PATH)
    return (
      <Doorway title="Done">
        <Text size="sm">You can close this window.</Text>
      </Doorway>
    );
  if (invitation) return <Invitation key={invitation.code} {...invitation} />;
  return bearer ? <Console key={bearer} /> : <SignIn problem={problem} />;
}
