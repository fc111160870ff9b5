// The values that messages are made of.

import { z } from 'zod';

export const decimal = z
  .string()
  .regex(/^(0|[1-9]\d{0,39})$/, 'Expected an unsigned integer as a decimal string');
export const id = z.string().min(1).max(256);
export const stepPath = z.string().min(1).max(4096);
export const variables = z.record(z.string(), z.string());
export const json = z.json();
export const jsonMap = z.record(z.string(), json);
/** Milliseconds since the Unix epoch. */
export const time = z.int();

export const page = {
  cursor: z.string().max(4096).optional(),
  limit: z.int().min(1).max(10_000).optional(),
};
