import { ActionIcon, Button, Menu } from '@mantine/core';
import { IconChevronDown, IconDots } from '@tabler/icons-react';
import { useRef, type ReactNode } from 'react';

interface MenuAction {
  label: string;
  run: () => unknown;
  isDangerous?: boolean;
}

interface ActionMenuProps {
  label: string;
  /** Shows three dots, and keeps the label for screen readers. */
  compact?: boolean;
  actions: (MenuAction | false | undefined)[];
}

export function ActionMenu({ label, compact, actions }: ActionMenuProps): ReactNode {
  const target = useRef<HTMLButtonElement>(null);
  const offered = actions.filter((action) => !!action);
  if (offered.length === 0) return null;
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        {compact ? (
          <ActionIcon ref={target} variant="subtle" color="gray" aria-label={label}>
            <IconDots size={18} />
          </ActionIcon>
        ) : (
          <Button ref={target} variant="default" rightSection={<IconChevronDown size={14} />}>
            {label}
          </Button>
        )}
      </Menu.Target>
      <Menu.Dropdown>
        {offered.map((action) => (
          <Menu.Item
            key={action.label}
            c={action.isDangerous ? 'var(--red)' : undefined}
            onClick={() => {
              // A dialog gives the keyboard back to where it was, and this item will be gone by then.
              target.current!.focus();
              void action.run();
            }}
          >
            {action.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
