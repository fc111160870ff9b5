import { Modal, type ModalProps } from '@mantine/core';
import { createContext, use, type ReactNode } from 'react';
import { Store, useStore } from '../api/store.ts';

interface Opened {
  key: number;
  content: ReactNode;
  dismiss: () => void;
}

const stack = new Store<Opened[]>([]);
const Place = createContext({ isTop: true, dismiss: () => {} });
let dialogsSoFar = 0;

/** Shows a `Dialog` until it finishes with a result, or is dismissed with none. */
export function openDialog<Result>(
  render: (finish: (result: Result) => void) => ReactNode,
): Promise<Result | undefined> {
  const key = ++dialogsSoFar;
  const opener = document.activeElement as HTMLElement | null;
  return new Promise((resolve) => {
    const close = (result?: Result): void => {
      stack.set(stack.get().filter((opened) => opened.key !== key));
      // A dialog that opens meanwhile keeps the keyboard.
      const latest = dialogsSoFar;
      requestAnimationFrame(() => latest === dialogsSoFar && opener?.focus());
      resolve(result);
    };
    stack.set([...stack.get(), { key, content: render(close), dismiss: () => close() }]);
  });
}

export function dismissDialogs(): void {
  for (const { dismiss } of stack.get()) dismiss();
}

export function Dialogs(): ReactNode {
  return useStore(stack).map(({ key, content, dismiss }, index, all) => (
    <Place key={key} value={{ isTop: index === all.length - 1, dismiss }}>
      {content}
    </Place>
  ));
}

export function useDismiss(): () => void {
  return use(Place).dismiss;
}

/** One that opens another waits out of sight, and keeps what was typed into it. */
export function Dialog(props: Pick<ModalProps, 'title' | 'size' | 'children'>): ReactNode {
  const { isTop, dismiss } = use(Place);
  return (
    <Modal
      opened
      onClose={dismiss}
      display={isTop ? undefined : 'none'}
      trapFocus={isTop}
      closeOnEscape={isTop}
      closeOnClickOutside={false}
      returnFocus={false}
      xOffset={8}
      {...props}
    />
  );
}
