import { generate } from 'selfsigned';

/** Self-signed, for 127.0.0.1. */
export async function certificate() {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'Praxis under test' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  return { cert, key };
}
