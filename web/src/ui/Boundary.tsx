import { Component, type ReactNode } from 'react';

interface BoundaryProps {
  instead: (error: Error) => ReactNode;
  children: ReactNode;
}

/** Keeps a fault in its children from emptying the window. */
export class Boundary extends Component<BoundaryProps, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? this.props.instead(this.state.error) : this.props.children;
  }
}
