export const API_PATH = '/engine/v1';
export const PROTOCOL = 'aiws-engine/1';
export const SCHEMA_VERSION = 'praxis-1';
