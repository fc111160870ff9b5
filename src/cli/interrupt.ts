import { CTRL_C_ECHO_MS } from '../protocol/platform.ts';

/**
 * Calls `interrupt` on Ctrl-C, until the function that is returned is called. A later Ctrl-C ends the process.
 * `process.once` would not do: the library that restores the cursor ends the process when it finds no other listener.
 */
export function onInterrupt(interrupt: () => void): () => void {
  let pressed = false;
  const release = (): void => void process.off('SIGINT', listener);
  const listener = (): void => {
    if (pressed) return;
    pressed = true;
    setTimeout(release, CTRL_C_ECHO_MS).unref();
    interrupt();
  };
  process.on('SIGINT', listener);
  return () => {
    if (!pressed) release();
  };
}
