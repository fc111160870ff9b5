import { PraxisError } from '../protocol/errors.ts';
import { FEATURES, PROTOCOL, SCHEMA_VERSION } from '../protocol/version.ts';
import type { Capabilities } from '../protocol/views.ts';

const CAPABILITIES: Capabilities = {
  protocol: PROTOCOL,
  schemaVersion: SCHEMA_VERSION,
  features: [...FEATURES],
};

const quoted = (value: unknown): string => JSON.stringify(value).slice(0, 100);

/** It takes a message as it came, since one of another version would fail our schemas for the wrong reason. */
export function negotiate(wanted: unknown): Capabilities {
  const {
    protocol = PROTOCOL,
    schemaVersion = SCHEMA_VERSION,
    requires,
  } = (wanted ?? {}) as Record<string, unknown>;
  if (protocol !== PROTOCOL || schemaVersion !== SCHEMA_VERSION) {
    const message = `This server speaks ${PROTOCOL} with the schema ${SCHEMA_VERSION}, and not ${quoted(protocol)} with ${quoted(schemaVersion)}. Use a client for that.`;
    throw new PraxisError('UNSUPPORTED', message);
  }
  const missing = Array.isArray(requires)
    ? requires.filter((name: string) => !CAPABILITIES.features.includes(name))
    : [];
  if (missing.length === 0) return CAPABILITIES;
  throw new PraxisError(
    'UNSUPPORTED',
    `This server lacks ${quoted(missing)}. It has ${FEATURES.join(', ')}.`,
  );
}
