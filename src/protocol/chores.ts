// Work that a program of its own does, with no coordinator.

import type { Definition, Permissions } from '../workflow/plan.ts';
import type { Decimal, Effect, Json, StepStatus } from '../workflow/vocabulary.ts';

export interface StandIn {
  output?: Json;
  /** Above zero, the step fails. */
  exitCode?: number;
  /** For a gate. Without it, the gate is approved. */
  reject?: string;
}

export type Chore =
  | { type: 'verify'; home: string; workOrderId?: string }
  | { type: 'export'; home: string; workOrderId: string; cwd: string; out?: string }
  | { type: 'check-export'; file: string }
  | { type: 'backup'; home: string; folder: string }
  | { type: 'restore'; home: string; folder: string; digest?: string }
  | { type: 'migrate'; home: string; folder?: string }
  | {
      type: 'dry-run';
      definition: Definition;
      cwd: string;
      inputs: Record<string, Json>;
      unconfined: boolean;
      /** By a step's path, with or without its indices. A list gives one for each time that the step comes up. */
      standIns: Record<string, StandIn | StandIn[]>;
    };

export interface Verification {
  checked: { workOrders: number; journalRows: number; files: number };
  problems: { workOrderId?: string; text: string }[];
}

export interface BackupNotes {
  /** What was wrong with the home already. */
  problems: Verification['problems'];
  /** The files that could not be read. */
  leftOut: string[];
  /** Steps that started after the backup's moment, but before their work order's files were copied. */
  ahead: { workOrderId: string; steps: string[] }[];
}

interface OfBackup extends BackupNotes, Pick<Verification, 'checked'> {
  /** Of the manifest, and so of all that it names. */
  digest: string;
  takenAt: number;
}

export interface Backup extends OfBackup {
  folder: string;
  bytes: number;
}

export interface Restoration extends OfBackup {
  epoch: number;
  held: { workOrderId: string; name: string }[];
  users: { name: string; role: string }[];
  /** Those that open work was started in. */
  missingFolders: string[];
}

export interface Migrated {
  from: number;
  to: number;
  /** Absent if there was nothing to do. */
  backup?: Backup;
}

export interface CheckedExport {
  workOrderId: string;
  name: string;
  outcome: 'OPEN' | 'COMPLETED' | 'CANCELED' | 'INVALIDATED';
  cost: Decimal;
  journalRows: number;
  /** The last row's hash, which stands for the whole record. */
  head: string;
  /** Of those that are absent, the journal still has the digests. */
  files: { included: number; absent: number };
}

/** That of an imported mission is its original bytes. */
export type Exported = { file: string } & (CheckedExport | { workOrderId: string; sha256: string });

export interface WalkedStep {
  path: string;
  kind: string;
  status: StepStatus;
  /** Where its output came from. */
  standIn?: 'file' | 'schema' | 'placeholder';
  output?: Json;
  /** The command, the prompt or the question, with its values filled in. */
  text?: string;
  effect?: Effect;
  permissions?: Permissions;
  note?: string;
}

export interface DryRun {
  /** In the order in which they would end. */
  steps: WalkedStep[];
  /** `HELD` means that it would stop for a human, for the `reasons`. */
  end: 'COMPLETED' | 'FAILED' | 'HELD';
  reasons: string[];
  output: Json;
  confined: boolean;
  /** Over every path, and not just this one. `cost` is null when nothing bounds it. */
  worstCase: { cost: Decimal | null; overshoots: boolean };
}

export interface ChoreResults {
  verify: Verification;
  export: Exported;
  'check-export': CheckedExport | { problem: string };
  backup: Backup;
  restore: Restoration;
  migrate: Migrated;
  'dry-run': DryRun;
}
