import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { codeOf } from '../failure.ts';
import { Redactor } from './redactor.ts';

const TAIL_BYTES = 16 * 1024;
const ACTIVITY_INTERVAL_MS = 250;
const ACTIVITY_CHARACTERS = 160;
const NEWLINE = Buffer.from('\n');

/** All that an attempt prints, with its secrets masked. */
export class AttemptLog {
  readonly #file: string;
  readonly #secrets: string[];
  readonly #onActivity: (text: string) => void;
  readonly #redactors = new Map<string, Redactor>();
  #descriptor: number | undefined;
  #tail: Buffer = Buffer.alloc(0);
  #activityTimer: NodeJS.Timeout | undefined;
  #ended = false;
  #loss: string | undefined;

  constructor(file: string, secrets: string[], onActivity: (text: string) => void) {
    this.#file = file;
    this.#secrets = secrets;
    this.#onActivity = onActivity;
  }

  get tail(): string {
    // The cut may have fallen inside a character.
    const start = this.#tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    return this.#tail.toString('utf8', Math.max(start, 0));
  }

  write(stream: string, chunk: Buffer): void {
    this.#append(this.#redactorOf(stream).push(chunk));
  }

  /** The line's break is put off while it could fall inside a secret that the next line completes. */
  line(text: string): void {
    const redactor = this.#redactorOf('lines');
    const bytes = Buffer.from(text.replace(/\n$/, ''));
    if (redactor.isHolding && !redactor.continuesSecret(bytes))
      this.#append(Buffer.concat([redactor.end(), NEWLINE]));
    const clean = redactor.push(bytes);
    this.#append(redactor.isHolding ? clean : Buffer.concat([clean, NEWLINE]));
  }

  end(): string {
    for (const redactor of this.#redactors.values()) this.#append(redactor.end());
    clearTimeout(this.#activityTimer);
    if (this.#descriptor !== undefined && !this.#ended) closeSync(this.#descriptor);
    this.#ended = true;
    return this.tail + (this.#loss ?? '');
  }

  #redactorOf(stream: string): Redactor {
    let redactor = this.#redactors.get(stream);
    if (!redactor) this.#redactors.set(stream, (redactor = new Redactor(this.#secrets)));
    return redactor;
  }

  #append(bytes: Buffer): void {
    if (bytes.length === 0 || this.#ended) return;
    this.#tail = (bytes.length >= TAIL_BYTES ? bytes : Buffer.concat([this.#tail, bytes])).subarray(
      -TAIL_BYTES,
    );
    this.#activityTimer ??= setTimeout(() => this.#reportActivity(), ACTIVITY_INTERVAL_MS);
    try {
      if (this.#descriptor === undefined) {
        mkdirSync(dirname(this.#file), { recursive: true });
        this.#descriptor = openSync(this.#file, 'a', 0o600);
      }
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      // A full disk must not cut a step short in the middle of its effect. The tail is still reported.
      this.#loss ??= `\n[Part of this log could not be stored: ${codeOf(error)}]\n`;
    }
  }

  #reportActivity(): void {
    this.#activityTimer = undefined;
    const lines = stripVTControlCharacters(this.tail).split(/[\r\n]/);
    const last = lines.findLast((line) => line.trim() !== '');
    if (last) this.#onActivity(last.trim().slice(0, ACTIVITY_CHARACTERS).toWellFormed());
  }
}
