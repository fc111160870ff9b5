import { AppShell, Burger, Group, NavLink, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconInbox, IconListDetails } from '@tabler/icons-react';
import { Suspense, type ReactNode } from 'react';
import { NavLink as RouterLink, Outlet } from 'react-router';
import { useLiveQueries } from '../api/live.ts';
import { Loading } from '../ui/Loaded.tsx';

export function Shell(): ReactNode {
  const [isMenuOpen, menu] = useDisclosure();
  useLiveQueries();
  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 224, breakpoint: 'sm', collapsed: { mobile: !isMenuOpen } }}
      padding={{ base: 'md', sm: 'xl' }}
    >
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md">
          <Burger opened={isMenuOpen} onClick={menu.toggle} size="sm" aria-label="Menu" />
          <Text fw={650}>Praxis</Text>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm">
        <Stack gap={2}>
          <NavLink component={RouterLink} to="/" label="Inbox" leftSection={<IconInbox size={18} />} />
          <NavLink
            component={RouterLink}
            to="/work"
            label="Work orders"
            leftSection={<IconListDetails size={18} />}
          />
        </Stack>
      </AppShell.Navbar>
      <AppShell.Main>
        <Suspense fallback={<Loading />}>
          <Outlet />
        </Suspense>
      </AppShell.Main>
    </AppShell>
  );
}
