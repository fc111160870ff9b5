import { timingSafeEqual } from 'node:crypto';
import type { Cryptography, ScryptCost } from './cryptography.ts';

export interface PassphraseHash {
  scrypt: ScryptCost;
  salt: string;
  hash: string;
}

const COST: ScryptCost = { N: 2 ** 15, r: 8, p: 3 };

/** Keyboards compose accents in different ways. */
const normalized = (passphrase: string): string => passphrase.normalize('NFKC');

export async function hashPassphrase(
  cryptography: Cryptography,
  passphrase: string,
): Promise<PassphraseHash> {
  const salt = cryptography.token();
  const key = await cryptography.derive(normalized(passphrase), salt, COST);
  return { scrypt: COST, salt, hash: key.toString('base64') };
}

/** Without a hash it takes just as long, so that the time does not tell which names exist. */
export async function matches(
  cryptography: Cryptography,
  passphrase: string,
  stored: PassphraseHash | undefined,
): Promise<boolean> {
  const key = await cryptography.derive(normalized(passphrase), stored?.salt ?? '', stored?.scrypt ?? COST);
  return stored !== undefined && timingSafeEqual(key, Buffer.from(stored.hash, 'base64'));
}
