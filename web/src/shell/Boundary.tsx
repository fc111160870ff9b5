import { Button } from '@mantine/core';
import { Component, type ReactNode } from 'react';
import { Notice } from '../ui/Notice.tsx';

/** Keeps a page's fault from emptying the window. After an upgrade, a page's script may simply be gone. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Notice
        tone="red"
        title="This page could not be shown"
        action={
          <Button size="xs" variant="default" onClick={() => location.reload()}>
            Reload
          </Button>
        }
      >
        {this.state.error.message}
      </Notice>
    );
  }
}
