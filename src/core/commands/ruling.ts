// What every command has in common: who gives it, what it leads to, and how it is refused.

import type { DrawnStep } from '../../workflow/change/drawing.ts';
import { suggest } from '../../workflow/suggest.ts';
import type { Json, TreeState } from '../../workflow/vocabulary.ts';
import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import { locate } from '../names.ts';
import type { Node, WorkOrder, Workspace } from '../state.ts';
import { currentRun, rootOrder } from '../tree.ts';

export type RefusalCode =
  | 'INVALID_INPUT'
  | 'NOT_FOUND'
  | 'WRONG_STATE'
  | 'ALREADY_DECIDED'
  | 'HUMAN_REQUIRED'
  | 'NOT_AN_APPROVER'
  | 'REPEAT_UNCONFIRMED'
  | 'LIMIT_TOO_LOW'
  | 'CONTRACT_CHANGED'
  | 'STALE_PROPOSAL'
  | 'TOO_LARGE';

export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Actor {
  name: string;
  /** Who sees a pending cancellation through. */
  owner: string;
  /** What it starts waits for a human. */
  isAgent?: boolean;
  /** The names of the variables that came with the command. */
  lends?: string[];
  /** Present when the caller has verified a human, and that the review is still what that human was shown. */
  human?: { method: string; via?: string; challengeId: string; materialDigest: string; seen?: TreeState };
}

export interface CommandContext extends Context {
  actor: Actor;
}

/** What a human must be shown before a command counts. */
export interface Review {
  title: string;
  subject: string;
  step?: string;
  sections: { heading: string; text: string; format?: 'diff' | 'code' }[];
  /** Shown too, but the decision does not lapse when they move. */
  notes?: Review['sections'];
  /** The steps whose workspaces' diffs are part of it, the deciding step's first. */
  diffs?: { node: Node; workspace: Workspace }[];
  /** The pinned files with this digest are part of it, whole. */
  definitionDigest?: string;
  graph?: { before: DrawnStep[]; after: DrawnStep[]; modified: string[]; affected: string[] };
  repeats?: string[];
  /** At a gate it is a rejection that repeats; of a change, the approval. */
  repeatsIfApproved?: true;
  schema?: Json;
  approvers?: string[];
}

export interface Ruling {
  events: Event[];
  message: string;
  /** Present when the command is a human's to give. */
  review?: Review;
}

export interface OnOrder {
  workOrderId: string;
  step?: string;
}

export function openOrder({ tree }: Context, { workOrderId }: OnOrder): WorkOrder {
  const order = tree.orders.get(workOrderId);
  if (order && !order.closure) return order;
  throw new Refusal(
    'WRONG_STATE',
    `${workOrderId} is closed, and stays so. Start new work with "praxis run".`,
  );
}

export function liveRoot(context: Context, command: OnOrder): Node {
  const order = openOrder(context, command);
  const { root, end, id } = currentRun(order);
  if (!end) return root;
  const next = order.owner
    ? `praxis retry ${order.owner.run.order.id} ${localPath(order.owner)}`
    : `praxis rerun ${order.id}`;
  throw new Refusal(
    'WRONG_STATE',
    `Run ${id} has ended ${end.state} and is never reopened. Start a linked run with "${next}".`,
  );
}

/** A step's path as its own work order sees it. */
export function localPath(node: Node): string {
  return node.path.slice(node.run.root.path.length);
}

/** The live step that a command names, or the top level when it names none. */
export function target(context: Context, command: OnOrder): Node {
  const { tree } = context;
  const root = liveRoot(context, command);
  if (command.step === undefined) return root;
  const path = root.path + command.step;
  const node = tree.nodes.get(path);
  if (node && node !== node.run.root) return node;
  const status = `"praxis status ${command.workOrderId}" lists its steps`;
  const live = tree.nodes.keys().map((known) => known.slice(root.path.length));
  const near = suggest(command.step, [...live.take(1000)].filter(Boolean));
  if (!locate(currentRun(rootOrder(tree)), path)) {
    throw new Refusal(
      'NOT_FOUND',
      `There is no step ${command.step}. ${near ? `Did you mean ${near}?` : `${status}.`}`,
    );
  }
  throw new Refusal('WRONG_STATE', `${command.step} is not under way. ${status}, with their exact paths.`);
}
