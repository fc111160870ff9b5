// A picture that is redrawn in place. Each frame counts rows up from the cursor, so nothing else may move that.

import { createLogUpdate } from 'log-update';
import { onExit } from 'signal-exit';
import { muteEcho } from './echo.ts';

/** A shell does not tell a running job that it has come to the foreground. */
const RETRY_MS = 1000;

export class Screen {
  readonly #terminal: number;
  readonly #update: ReturnType<typeof createLogUpdate>;
  /** Present while a picture is on the screen. */
  #unhook: (() => void) | undefined;
  #unmute: (() => void) | undefined;
  #muteAt = 0;

  constructor(stream: NodeJS.WriteStream & { fd: number }) {
    this.#terminal = stream.fd;
    this.#update = createLogUpdate(stream);
  }

  draw(frame: string): void {
    this.#unhook ??= this.#hook();
    if (!this.#unmute && performance.now() >= this.#muteAt) {
      this.#unmute = muteEcho(this.#terminal);
      this.#muteAt = performance.now() + RETRY_MS;
    }
    this.#update(frame);
  }

  /** Puts text that stays in the picture's place. The next frame comes below it. */
  persist(text: string): void {
    this.#update.persist(text);
  }

  /** Removes the picture, and gives the terminal back until the next frame. */
  clear(): void {
    this.#update.clear();
    this.#release();
  }

  #release(): void {
    this.#update.done();
    this.#unmute?.();
    this.#unhook?.();
    this.#unhook = this.#unmute = undefined;
    this.#muteAt = 0;
  }

  #hook(): () => void {
    // The shell writes below the picture meanwhile, so a new one is begun afterwards.
    const suspend = (): void => {
      this.#release();
      process.kill(process.pid, 'SIGTSTP');
    };
    process.on('SIGTSTP', suspend);
    const forget = onExit(() => this.#unmute?.());
    return () => {
      process.off('SIGTSTP', suspend);
      forget();
    };
  }
}
