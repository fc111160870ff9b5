export const API_PATH = '/engine/v1';
export const PROTOCOL = 'aiws-engine/1';
export const SCHEMA_VERSION = 'praxis-1';

/** What a client may require. */
export const FEATURES = [
  'work-orders',
  'holds',
  'handoffs',
  'schedules',
  'changes',
  'receipts',
  'expected-revisions',
  'identity',
  'policy',
] as const;
