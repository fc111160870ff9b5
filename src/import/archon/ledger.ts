// The account of every field. Each starts out as refused, so one that nothing takes up still shows.

import { isMap } from '../../workflow/json.ts';

export type Outcome = 'carried' | 'changed' | 'refused';

export interface FieldReport {
  /** A node's id. Empty for the workflow itself. */
  node: string;
  field: string;
  outcome: Outcome;
  /** How it changed, or why it was refused. */
  note?: string;
  /** The workflow is not imported because of it. */
  blocks?: true;
}

const RANK: Record<Outcome, number> = { carried: 0, changed: 1, refused: 2 };
const UNTAKEN = 'It has no counterpart here, and is left out.';

/** The keys whose members are accounted for one by one. */
const OPENED =
  /^(loop|loop_group|approval(\.on_reject)?|retry|fan_out|wait|hooks|with|worktree|container|evidence_policy|sandbox(\.(network|filesystem))?|(inputs|agents|assistants|tiers|aliases)(\.[^.]+)?|docs|commands)$/;

function leavesOf(value: unknown, path: string): string[] {
  const isOpened = isMap(value) && Object.keys(value).length > 0 && (path === '' || OPENED.test(path));
  if (!isOpened) return path === '' ? [] : [path];
  return Object.entries(value).flatMap(([key, member]) => leavesOf(member, path ? `${path}.${key}` : key));
}

/** The fields of one node, or of one workflow's top level. A caller with nothing to give may return a verdict. */
export class Fields {
  readonly #node: string;
  readonly #written: Set<string>;
  readonly #taken = new Map<string, FieldReport>();

  constructor(node: string, written: unknown) {
    this.#node = node;
    this.#written = new Set(leavesOf(written, ''));
  }

  get reports(): FieldReport[] {
    return [...new Set([...this.#written, ...this.#taken.keys()])].map(
      (field) => this.#taken.get(field) ?? { node: this.#node, field, outcome: 'refused', note: UNTAKEN },
    );
  }

  /** Like `changed` and `refused`, it passes over a field that is not written. */
  carried(...fields: string[]): void {
    for (const field of fields) if (this.#written.has(field)) this.#take(field, 'carried');
  }

  changed(field: string, how: string): undefined {
    if (this.#written.has(field)) this.#take(field, 'changed', how);
  }

  refused(field: string, why: string): undefined {
    if (this.#written.has(field)) this.#take(field, 'refused', why);
  }

  /** For a difference that holds whether or not the field is written. */
  differs(field: string, how: string): undefined {
    this.#take(field, 'changed', how);
  }

  block(field: string, why: string): undefined {
    if (!this.#taken.get(field)?.blocks) this.#taken.delete(field);
    this.#take(field, 'refused', why).blocks = true;
  }

  /** For what could not be read at all. */
  blockAll(field: string, why: string): undefined {
    this.#written.clear();
    this.block(field, why);
  }

  #take(field: string, outcome: Outcome, note?: string): FieldReport {
    const report = this.#taken.get(field) ?? { node: this.#node, field, outcome };
    this.#taken.set(field, report);
    // How a field would have changed only hides why it refuses the workflow.
    if (report.blocks && outcome !== 'refused') return report;
    if (RANK[outcome] > RANK[report.outcome]) report.outcome = outcome;
    if (note && !report.note?.includes(note)) report.note = report.note ? `${report.note} ${note}` : note;
    return report;
  }
}

export class Ledger {
  readonly #parts: Fields[] = [];

  open(node: string, written: unknown): Fields {
    const fields = new Fields(node, written);
    this.#parts.push(fields);
    return fields;
  }

  get reports(): FieldReport[] {
    return this.#parts.flatMap(({ reports }) => reports);
  }
}
