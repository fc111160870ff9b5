import { AppShell, Box, Burger, Button, Group, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import {
  IconCalendarRepeat,
  IconHistory,
  IconInbox,
  IconKey,
  IconListDetails,
  IconSettings,
  IconUsers,
  type Icon,
} from '@tabler/icons-react';
import { Suspense, useEffect, type ReactNode } from 'react';
import { NavLink, Outlet, useLocation } from 'react-router';
import { useLiveQueries } from '../api/live.ts';
import { useInbox } from '../inbox/use-inbox.ts';
import { useCanDecide } from '../session/me.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { Dialogs, dismissDialogs } from '../ui/dialogs.tsx';
import { Loading } from '../ui/Loaded.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Tag } from '../ui/State.tsx';
import { Account } from './Account.tsx';
import { Logo } from './Logo.tsx';
import classes from './Shell.module.css';

const CONNECTIONS = {
  connecting: (
    <Tag tone="gray" dot>
      Connecting
    </Tag>
  ),
  live: (
    <Tag tone="green" dot>
      Live
    </Tag>
  ),
  lost: (
    <Tag tone="amber" dot>
      Offline
    </Tag>
  ),
};

/** After an upgrade, a page's script may simply be gone. */
const fault = (error: Error): ReactNode => (
  <Notice
    tone="red"
    title="This page could not be shown"
    action={
      <Button size="xs" variant="default" onClick={() => location.reload()}>
        Reload
      </Button>
    }
  >
    {error.message}
  </Notice>
);

function Links({ onFollow }: { onFollow: () => void }): ReactNode {
  const { waiting, pages } = useInbox();
  const link = (to: string, label: string, Picture: Icon, badge?: ReactNode): ReactNode => (
    <NavLink to={to} className={classes.link} onClick={onFollow}>
      <Picture size={18} stroke={1.8} />
      <span className={classes.label}>{label}</span>
      {badge}
    </NavLink>
  );
  return (
    <Stack gap={2} flex={1}>
      {link(
        '/',
        'Inbox',
        IconInbox,
        waiting > 0 && (
          <span className={classes.count}>
            {waiting}
            {pages.hasNextPage && '+'}
          </span>
        ),
      )}
      {link('/work', 'Work orders', IconListDetails)}
      {link('/schedules', 'Schedules', IconCalendarRepeat)}
      <Text size="xs" fw={550} c="dimmed" px={10} mt="md" mb={4}>
        Access
      </Text>
      {link('/people', 'People', IconUsers)}
      {link('/tokens', 'Tokens', IconKey)}
      {useCanDecide('owner') && link('/audit', 'Audit log', IconHistory)}
      {link('/settings', 'Settings', IconSettings)}
    </Stack>
  );
}

export function Shell(): ReactNode {
  const [isMenuOpen, menu] = useDisclosure();
  const connection = useLiveQueries();
  const { pathname } = useLocation();
  // An order's tabs are one page.
  const page = pathname.split('/').slice(0, 3).join('/');
  useEffect(() => {
    scrollTo(0, 0);
    return dismissDialogs;
  }, [page]);
  const brand = (
    <>
      <Logo />
      <Box ml="auto" display="flex" role="status" aria-label="Connection">
        {CONNECTIONS[connection]}
      </Box>
    </>
  );
  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 232, breakpoint: 'sm', collapsed: { mobile: !isMenuOpen } }}
      padding={{ base: 'md', sm: 'xl' }}
      transitionDuration={0}
      className={classes.shell}
    >
      <a href="#main" className={classes.skip}>
        Skip to the content
      </a>
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md" gap="sm">
          <Burger
            opened={isMenuOpen}
            onClick={menu.toggle}
            size="sm"
            aria-label="Menu"
            aria-expanded={isMenuOpen}
          />
          {brand}
        </Group>
      </AppShell.Header>
      <AppShell.Navbar
        p="sm"
        aria-label="Main"
        className={classes.navbar}
        data-open={isMenuOpen || undefined}
      >
        <Group visibleFrom="sm" p={6} mb="md" gap="xs">
          {brand}
        </Group>
        <Links onFollow={menu.close} />
        <Account />
      </AppShell.Navbar>
      <AppShell.Main id="main">
        {connection === 'lost' && (
          <div className={classes.banner}>
            <Notice tone="amber" title="Reconnecting to the coordinator…">
              What you see may be out of date. If it has stopped, "praxis ui" starts it.
            </Notice>
          </div>
        )}
        <Boundary key={page} instead={fault}>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </Boundary>
      </AppShell.Main>
      <Dialogs />
    </AppShell>
  );
}
