import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

export interface PassphraseHash {
  scrypt: { N: number; r: number; p: number };
  salt: string;
  hash: string;
}

const COST = { N: 2 ** 15, r: 8, p: 3 };
const KEY_BYTES = 32;
const MAX_MEMORY_BYTES = 256 * 1024 * 1024;

/** Keyboards compose accents in different ways, so the text is normalised first. */
function derive(passphrase: string, salt: string, cost: PassphraseHash['scrypt']): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(
      passphrase.normalize('NFKC'),
      salt,
      KEY_BYTES,
      { ...cost, maxmem: MAX_MEMORY_BYTES },
      (error, key) => (error ? reject(error) : resolve(key)),
    );
  });
}

export async function hashPassphrase(passphrase: string): Promise<PassphraseHash> {
  const salt = randomBytes(16).toString('base64');
  return { scrypt: COST, salt, hash: (await derive(passphrase, salt, COST)).toString('base64') };
}

export async function matches(passphrase: string, stored: PassphraseHash): Promise<boolean> {
  return timingSafeEqual(
    await derive(passphrase, stored.salt, stored.scrypt),
    Buffer.from(stored.hash, 'base64'),
  );
}
