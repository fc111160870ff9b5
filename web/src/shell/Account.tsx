import { Avatar, Group, Menu, Text, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import {
  IconCheck,
  IconDeviceDesktop,
  IconLogout,
  IconMoon,
  IconSelector,
  IconSun,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { send } from '../api/client.ts';
import { token } from '../api/token.ts';
import { arrival } from '../session/arrival.ts';
import { useMe } from '../session/me.ts';
import { sentenceCase } from '../ui/format.ts';
import classes from './Shell.module.css';

const THEMES = [
  { scheme: 'auto', label: 'As the system', icon: IconDeviceDesktop },
  { scheme: 'light', label: 'Light', icon: IconSun },
  { scheme: 'dark', label: 'Dark', icon: IconMoon },
] as const;

export function Account(): ReactNode {
  const { name, role, kind, tokenId } = useMe().principal;
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = async (): Promise<void> => {
    const problem = await send({ type: 'token.revoke', tokenId: tokenId! }).then(
      () => undefined,
      (error: Error) =>
        new Error(`This browser is signed out, but its token was not revoked. ${error.message}`),
    );
    arrival.set({ problem });
    token.set(null);
  };
  return (
    <Menu position="top-start" width="target" shadow="md">
      <Menu.Target>
        <UnstyledButton className={classes.link} aria-label={`Account of ${name}`}>
          <Group gap={10} wrap="nowrap" py={4} w="100%">
            <Avatar size={30} color="brand" aria-hidden>
              {name[0]!.toUpperCase()}
            </Avatar>
            <div className={classes.label}>
              <Text size="sm" fw={600} truncate c="var(--mantine-color-text)">
                {name}
              </Text>
              <Text size="xs">{kind === 'HUMAN' ? sentenceCase(role) : 'Signed in by a link'}</Text>
            </div>
            <IconSelector size={16} />
          </Group>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {THEMES.map(({ scheme, label, icon: Picture }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Picture size={16} />}
            rightSection={scheme === colorScheme && <IconCheck size={14} />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => void signOut()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
