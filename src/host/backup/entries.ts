// How a home's files are written in a backup.
//
// A path is relative to the home, with `/`. In it and in a link's target each character stands for one byte, so that
// any name comes back as it was, which the tar libraries do not promise. A file's length need not be known beforehand.

import { z } from 'zod';

export const entry = z.union([
  /** More of the last file, in base64. */
  z.tuple([z.literal('bytes'), z.string()]),
  z.tuple([z.literal('file'), z.string(), z.int().min(0).max(0o777), z.number().min(0).max(8e15)]),
  z.tuple([z.literal('folder'), z.string()]),
  z.tuple([z.literal('link'), z.string(), z.string().regex(/^[^\0]+$/)]),
]);

export type Entry = z.infer<typeof entry>;

/** The folders of a home that a backup draws on. Its config, tokens and sign-ins lie outside them. */
export const SAVED_FOLDERS = ['archive', 'artifacts', 'logs', 'runs', 'workspaces', 'writes'];

/** Where steps write. Praxis takes everything else for its own, and would follow a link there. */
export const MAY_BE_LINK = /^(workspaces\/[^/]+|runs\/[^/]+\/[^/]+)\//;

export const bytesOf = (name: string): Buffer => Buffer.from(name, 'latin1');
export const nameOf = (text: string): string => Buffer.from(text).toString('latin1');
export const textOf = (name: string): string => bytesOf(name).toString();
