import { randomBytes, scrypt } from 'node:crypto';

export interface ScryptCost {
  N: number;
  r: number;
  p: number;
}

/** What is random or slow about verification, so that a simulation can replace it. */
export interface Cryptography {
  /** Unguessable. */
  token(): string;
  derive(passphrase: string, salt: string, cost: ScryptCost): Promise<Buffer>;
}

const KEY_BYTES = 32;
const MAX_MEMORY_BYTES = 256 * 1024 * 1024;

export const systemCryptography: Cryptography = {
  token: () => randomBytes(24).toString('base64url'),
  derive: (passphrase, salt, cost) =>
    new Promise((resolve, reject) => {
      scrypt(passphrase, salt, KEY_BYTES, { ...cost, maxmem: MAX_MEMORY_BYTES }, (error, key) =>
        error ? reject(error) : resolve(key),
      );
    }),
};
