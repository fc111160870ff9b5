// What a machine can run, found by the same means as a run uses.

import { z } from 'zod';
import { variables } from './values.ts';

export const probeRequest = z.strictObject({
  env: variables,
  credentials: variables,
  /** Of the built-in agents and the programs of ACP agents, those to look for. */
  agents: z
    .array(
      z.strictObject({
        type: z.enum(['claude', 'codex', 'acp', 'command']),
        argv: z.array(z.string()).optional(),
        /** Decides the provider of a program that has several. */
        model: z.string().optional(),
        secrets: z.array(z.string()).optional(),
        read: z.array(z.string()).optional(),
      }),
    )
    .max(64),
  /** Also tries the sandbox, git and each program's version, which takes time. */
  thorough: z.boolean(),
});
export type ProbeRequest = z.infer<typeof probeRequest>;

/** `detail` says what was found; when it is not `ok`, the exact fix. */
export const finding = z.strictObject({ ok: z.boolean(), detail: z.string() });
export type Finding = z.infer<typeof finding>;

export const probe = z.strictObject({
  /** In the order of the request. `login` names the key or file that would be used, and never its value. */
  agents: z.array(z.strictObject({ name: z.string(), program: finding, login: finding })),
  sandbox: finding.optional(),
  git: finding.optional(),
});
export type Probe = z.infer<typeof probe>;
