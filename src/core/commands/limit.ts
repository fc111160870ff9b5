import { DIMENSIONS, LIMIT_NAMES, type Limits } from '../../workflow/vocabulary.ts';
import { formatAmount } from '../amounts.ts';
import type { Event } from '../events.ts';
import { ownScopes, parseLimits, usageOf } from '../ledger.ts';
import type { Node, Scope } from '../state.ts';
import { currentRun } from '../tree.ts';
import { openOrder, Refusal, target, type CommandContext, type OnOrder, type Ruling } from './ruling.ts';

interface Limit extends OnOrder {
  perRun?: boolean;
  limits: Limits;
}

export function limit(context: CommandContext, command: Limit): Ruling {
  const { workOrderId, step, limits } = command;
  // A work order's limits can change after its run has failed, for the next one.
  const owner = step === undefined ? currentRun(openOrder(context, command)).root : target(context, command);
  const scope = scopeOf(owner, command);
  const name = step ?? (command.perRun ? owner.run.id : workOrderId);
  const by = context.actor.name;
  const changed: Event = { type: 'limit.changed', owner: owner.path, kind: scope.kind, limits, by };
  const text = describeChange(scope, limits, context.now);
  if (!text) throw new Refusal('INVALID_INPUT', 'Give at least one new limit, such as --cost 20.');
  const resolved = DIMENSIONS.flatMap((dimension): Event[] => {
    const hold = scope.holds[dimension];
    const touched = limits[dimension] ?? (dimension === 'cost' ? limits.reserve : undefined);
    return hold && touched !== undefined ? [{ type: 'hold.resolved', holdId: hold.id, by }] : [];
  });
  return {
    events: [changed, ...resolved],
    message: `Changed the limits of ${name}: ${text.replaceAll('\n', '; ')}.`,
    review: {
      title: `Change the limits of ${name}?`,
      subject: `${owner.run.id} ${owner.path} ${scope.kind} ${scope.revision}`,
      step,
      sections: [{ heading: 'Limits', text }],
    },
  };
}

function scopeOf(owner: Node, { step, perRun, workOrderId }: Limit): Scope {
  const scopes = ownScopes(owner);
  if (step === undefined) return scopes.find(({ kind }) => kind === (perRun ? 'run' : 'workOrder'))!;
  const scope = scopes.find(({ holds }) => Object.keys(holds).length > 0) ?? scopes.at(-1);
  if (scope) return scope;
  if (owner.step.kind === 'each' && owner.step.body.limits) {
    throw new Refusal(
      'WRONG_STATE',
      `The limits of ${step} apply to each member. Name one, such as '${step}[0]'.`,
    );
  }
  throw new Refusal(
    'WRONG_STATE',
    `${step} has no limits of its own. Change the work order's: praxis limit ${workOrderId}`,
  );
}

/** One line for each limit that is given. Refuses any that is below what is already taken. */
export function describeChange(scope: Scope, limits: Limits, now: number): string {
  const wanted = parseLimits(limits);
  const { cost, reserve } = { ...scope.limits, ...wanted };
  if (reserve !== undefined && (scope.kind !== 'workOrder' || cost === undefined || reserve > cost)) {
    throw new Refusal(
      'INVALID_INPUT',
      "The reserve is a part of a work order's cost limit, and cannot be more than that.",
    );
  }
  const lines = LIMIT_NAMES.flatMap((name) => {
    const amount = wanted[name];
    if (amount === undefined) return [];
    const isCounted = name === 'attempts' || name === 'elapsed';
    const taken = isCounted ? usageOf(scope, name, now) : scope.spent[name] + scope.reserved[name];
    if (amount < taken) {
      const message = `${formatAmount(name, taken)} of ${name} is already used or reserved. Give a limit of at least that.`;
      throw new Refusal('LIMIT_TOO_LOW', message);
    }
    const before = scope.limits[name];
    return [
      `${name} from ${before === undefined ? 'no limit' : formatAmount(name, before)} to ${formatAmount(name, amount)}`,
    ];
  });
  return lines.join('\n');
}
