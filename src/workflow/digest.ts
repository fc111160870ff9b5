import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** The hex SHA-256 of a value's canonical JSON (RFC 8785). */
export function digestOf(value: object): string {
  // Half of a surrogate pair has no canonical form, so it counts as its escape.
  const escaped = JSON.stringify(value).replaceAll(/\\\\|\\ud[89a-f]/g, (found) =>
    found === '\\\\' ? found : `\\${found}`,
  );
  return hash('sha256', canonicalize(JSON.parse(escaped))!);
}
