// Writes finite-v1 files from the format's description, with none of the importer's code.

import { hash } from 'node:crypto';
import { DatabaseSync } from 'node:sqlite';

export type Fields = Record<string, ReturnType<typeof JSON.parse>>;

const BEGAN_AT = Date.UTC(2026, 2, 1);

export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical((value as Fields)[key])}`).join()}}`;
}

const hex = (value: unknown): string => hash('sha256', canonical(value));
export const digest = (value: unknown): string => `sha256:${hex(value)}`;

const ALLOWED = { authorizationCheckedAt: String(BEGAN_AT), policy: 'ALLOW', mandatoryChecksOk: true };
const ACTION = {
  capability: 'mail.send',
  resource: 'outbox',
  payload: { to: 'é😀\u2028' },
  preconditions: {},
};

export const admit = (runId: string, operationId: string, attemptId: string, amount: string) => ({
  type: 'admit',
  runId,
  operationId,
  attemptId,
  grantId: 'g1',
  subject: 'mailer',
  action: ACTION,
  amount,
  ...ALLOWED,
});
export const dispatch = (attemptId: string) => ({ type: 'dispatch', attemptId, ...ALLOWED });
export const settle = (attemptId: string, effect: string, actualCost: string) => ({
  type: 'settle',
  attemptId,
  effect,
  actualCost,
});

const WINDOW = { notBefore: '0', expiresAt: '9'.repeat(20) };

/** Of a budget of 1000, run r1 spends 3 + 25. Run r2 keeps 70 + 11 reserved, and the effect of a3 is unknown. */
export const COMMANDS: Fields[] = [
  {
    type: 'grant',
    grant: {
      id: 'g1',
      subject: 'mailer',
      profile: 'finite-v1',
      actions: ['mail.send'],
      resources: ['outbox'],
      ...WINDOW,
      limit: '500',
      canDelegate: false,
      depth: '0',
    },
  },
  { type: 'startRun', runId: 'r1' },
  admit('r1', 'o1', 'a1', '40'),
  dispatch('a1'),
  settle('a1', 'CONFIRMED_NOT_APPLIED', '3'),
  { type: 'retry', operationId: 'o1', attemptId: 'a2', amount: '30', ...ALLOWED },
  dispatch('a2'),
  settle('a2', 'UNKNOWN', '0'),
  settle('a2', 'CONFIRMED_APPLIED', '25'),
  settle('a2', 'CONFIRMED_APPLIED', '25'),
  { type: 'transition', runId: 'r1', to: 'COMPLETED' },
  {
    type: 'verify',
    runId: 'r1',
    assessor: 'checker',
    revision: '1',
    results: {},
    evidence: ['e'],
    rationale: 'Sent.',
  },
  {
    type: 'accept',
    runId: 'r1',
    authority: 'owner',
    verificationRevision: '1',
    decision: 'ACCEPTED',
    rationale: 'Good.',
  },
  { type: 'startRun', runId: 'r2' },
  admit('r2', 'o2', 'a3', '70'),
  dispatch('a3'),
  settle('a3', 'UNKNOWN', '0'),
  admit('r2', 'o3', 'a4', '11'),
  { type: 'missionState', state: 'SUSPENDED' },
];

export class Mission {
  readonly contract: Fields;
  readonly events: Fields[];
  readonly diagnostics: Fields[];

  constructor(missionId: string, commands: Fields[] = COMMANDS, contract: Fields = {}) {
    this.contract = {
      id: 'newsletter',
      missionId,
      aiwsEdition: '0.4',
      profile: 'finite-v1',
      budget: '1000',
      deadline: WINDOW.expiresAt,
      criteria: ['sent'],
      actions: ['mail.send'],
      resources: ['outbox'],
      requiresApproval: false,
      maxAttempts: '3',
      maxAuthorizationAgeMs: '60000',
      features: [],
      ...contract,
    };
    this.events = commands.map((command, index) => this.#record(index + 1, command, String(index + 1)));
    const rejected = { type: 'commandRejected', code: 'UNSAFE_RETRY', rejectedType: 'retry' };
    this.diagnostics = [{ ...this.#record(17, rejected, 'rejection:1'), sequence: '1' }];
  }

  #record(number: number, command: Fields, idPart: string): Fields {
    const { id: contractId, missionId } = this.contract;
    const at = String(BEGAN_AT + 1000 * number);
    const id = `event:${hex([contractId, idPart])}`;
    const { runId = null, operationId = null, attemptId = null } = command;
    const observation = {
      id,
      type: command.type,
      recordedAt: at,
      definitionRevision: contractId,
      attributed: false,
      actor: 'local:unattributed',
      policyRevision: 'unattested',
      decisionClass: 'DETERMINISTIC',
      traceId: hex(['mission', missionId]).slice(0, 32),
      spanId: hex(['event', id]).slice(0, 16),
      correlationId: runId ?? missionId,
      causationId: null,
      parentSpanId: null,
      refs: {
        missionId,
        contractId,
        runId,
        nodeId: null,
        operationId,
        attemptId,
        triggerId: null,
        waitId: null,
      },
    };
    return { sequence: String(number), at, command, observation };
  }

  export(): Fields {
    const sealed = {
      profile: 'finite-v1',
      contract: this.contract,
      events: this.events,
      diagnostics: this.diagnostics,
    };
    return structuredClone({ ...sealed, digest: digest(sealed) });
  }

  /** Leaves the database open. */
  journal(file: string): DatabaseSync {
    const database = new DatabaseSync(file);
    database.exec(`PRAGMA journal_mode = WAL; BEGIN;
      CREATE TABLE mission (id INTEGER PRIMARY KEY, contract TEXT);
      CREATE TABLE journal (seq INTEGER PRIMARY KEY, event TEXT, previous TEXT, digest TEXT);
      CREATE TABLE diagnostics (seq INTEGER PRIMARY KEY, record TEXT, previous TEXT, digest TEXT);
      CREATE TABLE telemetry_outbox (id TEXT)`);
    database.prepare('INSERT INTO mission VALUES (1, ?)').run(canonical(this.contract));
    const chain = (table: string, key: string, rows: Fields[], previous: string): void => {
      const insert = database.prepare(`INSERT INTO ${table} VALUES (?, ?, ?, ?)`);
      for (const [index, row] of rows.entries())
        insert.run(index + 1, canonical(row), previous, (previous = digest({ previous, [key]: row })));
    };
    chain('journal', 'event', this.events, digest(this.contract));
    chain('diagnostics', 'record', this.diagnostics, digest(['diagnostics', this.contract]));
    database.exec('COMMIT');
    return database;
  }
}

export const importing = (mission: Mission) =>
  ({
    type: 'import',
    profile: 'finite-v1',
    content: Buffer.from(JSON.stringify(mission.export())).toString('base64'),
  }) as const;
