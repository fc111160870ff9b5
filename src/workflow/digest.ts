import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** The hex SHA-256 of a value's canonical JSON (RFC 8785). */
export function digestOf(value: object): string {
  return hash('sha256', canonicalize(value)!);
}
