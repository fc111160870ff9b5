// A passkey in software, with real keys and signatures.

import { generateKeyPairSync, hash, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';
import type { PasskeyAnswer, Praxis } from '../../src/index.ts';

const [PRESENT, VERIFIED, WITH_KEY] = [0x01, 0x04, 0x40];

/** The ways in which an answer can be off. */
export interface Flaws {
  origin?: string;
  unverified?: boolean;
  counter?: number;
}

const encoded = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64url');

export class Authenticator {
  readonly id: string;
  readonly #keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  #counter = 0;

  constructor(id = encoded(randomBytes(16))) {
    this.id = id;
  }

  async create(praxis: Praxis, user: string, flaws: Flaws = {}): Promise<PasskeyAnswer> {
    const { attempt, options } = await praxis.attempt({ type: 'newPasskey', user });
    const { x, y } = this.#keys.publicKey.export({ format: 'jwk' });
    const [id, ...point] = [this.id, x!, y!].map((text) => Buffer.from(text, 'base64url'));
    const key = new Map<number, number | Uint8Array>([
      [1, 2],
      [3, -7],
      [-1, 1],
      [-2, point[0]!],
      [-3, point[1]!],
    ]);
    const authData = Buffer.concat([
      this.#data(praxis, WITH_KEY, flaws),
      Buffer.alloc(16),
      Buffer.from([0, id!.length]),
      id!,
      isoCBOR.encode(key),
    ]);
    const attestation = new Map(Object.entries({ fmt: 'none', attStmt: new Map(), authData }));
    return this.#answer(attempt, {
      clientDataJSON: encoded(this.#client('create', praxis, options!.challenge, flaws)),
      attestationObject: encoded(isoCBOR.encode(attestation)),
    });
  }

  async get(praxis: Praxis, flaws: Flaws = {}) {
    const { attempt, options } = await praxis.attempt({ type: 'passkey' });
    const [data, client] = [
      this.#data(praxis, 0, flaws),
      this.#client('get', praxis, options!.challenge, flaws),
    ];
    const signed = Buffer.concat([data, hash('sha256', client, 'buffer')]);
    const answer = this.#answer(attempt, {
      clientDataJSON: encoded(client),
      authenticatorData: encoded(data),
      signature: encoded(sign('sha256', signed, this.#keys.privateKey)),
    });
    return { type: 'passkey', ...answer } as const;
  }

  #data({ url }: Praxis, flags: number, { unverified, counter = ++this.#counter }: Flaws): Buffer {
    const rest = Buffer.from([flags | PRESENT | (unverified ? 0 : VERIFIED), 0, 0, 0, 0]);
    rest.writeUInt32BE(counter, 1);
    return Buffer.concat([hash('sha256', new URL(url!).hostname, 'buffer'), rest]);
  }

  #client(type: string, { url }: Praxis, challenge: unknown, { origin = url }: Flaws): Buffer {
    return Buffer.from(JSON.stringify({ type: `webauthn.${type}`, challenge, origin }));
  }

  #answer(attempt: string, response: Record<string, string>): PasskeyAnswer {
    const { id } = this;
    return { attempt, response: { id, rawId: id, type: 'public-key', clientExtensionResults: {}, response } };
  }
}
