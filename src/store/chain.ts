import { hash } from 'node:crypto';

/** The hash before a root's first row. It ties the chain to the root's id. */
export function genesis(rootId: string): string {
  return hash('sha256', `PRAXIS_JOURNAL_V1\n${rootId}`);
}

export function link(previous: string, seq: number, body: string): string {
  return hash('sha256', `${previous}\n${seq}\n${body}`);
}
