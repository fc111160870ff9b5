// Fills in expressions and templates from where a step stands in the tree.

import { evaluate, ExpressionError, textOf } from '../workflow/evaluate.ts';
import type { InputFile, Text } from '../workflow/job.ts';
import type {
  BranchStep,
  Conversation,
  Expression,
  Reference,
  Step,
  Template,
  ValueTemplate,
} from '../workflow/plan.ts';
import type { Json } from '../workflow/vocabulary.ts';
import type { Origin } from './events.ts';
import { outcomesAt, type Facts } from './facts.ts';
import { childKey, positionOf, stepKey } from './names.ts';
import type { Outcome } from './outcome.ts';
import { outcomeAt, outputOf, resultOf, ValueError } from './outputs.ts';
import type { Node } from './state.ts';
import { isTopLevel } from './tree.ts';

const BEFORE_FIRST_PASS: Json = {
  status: '',
  output: '',
  outputFile: '',
  exitCode: null,
  log: '',
  error: { kind: '', message: '' },
};

interface Placed {
  key: string;
  step: Step;
}

function placed(branchKey: string, branch: BranchStep, position: number): Placed {
  return { key: stepKey(branchKey, branch, position), step: branch.steps[position]! };
}

function evaluated(expression: Expression, variables: Record<string, Json>): Json {
  try {
    return evaluate(expression, variables);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    throw new ValueError(`Cannot evaluate "${expression.source}": ${error.message}`);
  }
}

function filled(template: Template, valueOf: (expression: Expression) => Json): string {
  return template.map((part) => (typeof part === 'string' ? part : textOf(valueOf(part)))).join('');
}

export function runVariable(facts: Facts, { run, workspace }: Node): Json {
  return {
    id: run.order.id,
    branch: workspace.clone?.branch ?? '',
    base: workspace.base ?? '',
    source: run.source.origin.cwd,
    shared: facts.folders(run).shared,
  };
}

/** For a workflow's own `workspace`, which is named before its run exists. */
export function beforeRun(id: string, inputs: Record<string, Json>, origin: Origin): Pick<Values, 'text'> {
  const variables = {
    inputs,
    run: { id, branch: '', base: origin.base ?? '', source: origin.cwd, shared: '' },
    feedback: '',
  };
  return { text: (template) => filled(template, (expression) => evaluated(expression, variables)) };
}

/** Evaluates for one step, and notes the files that its values name. */
export class Values {
  readonly files: InputFile[] = [];
  readonly #facts: Facts;
  readonly #node: Node;
  /** The innermost branch whose steps can be named. */
  readonly #branch: Node;

  /** `inside` is for `until` and `output`, which see a branch's own steps. */
  constructor(facts: Facts, node: Node, inside = false) {
    this.#facts = facts;
    this.#node = node;
    this.#branch = inside || isTopLevel(node) ? node : node.parent!;
  }

  of(expression: Expression): Json {
    const variables = this.#surroundings();
    const results: Record<Reference['from'], Record<string, Json>> = { steps: {}, previous: {} };
    for (const reference of expression.reads) results[reference.from][reference.id] = this.#result(reference);
    return evaluated(expression, { ...variables, ...results });
  }

  holds(condition: Expression): boolean {
    const value = this.of(condition);
    if (typeof value === 'boolean') return value;
    throw new ValueError(
      `"${condition.source}" gave ${JSON.stringify(value).slice(0, 80)}, not true or false.`,
    );
  }

  text(template: Template): string {
    return filled(template, (expression) => this.of(expression));
  }

  /** Like `text`, but a stored output that is used whole stays in its file. */
  pieces(template: Template): Text {
    return template.map((part) => {
      if (typeof part === 'string') return part;
      const stored = part.wholeOutput && this.#outcome(part.reads[0]!)?.stored;
      return stored || textOf(this.of(part));
    });
  }

  value(template: ValueTemplate): Json {
    if ('literal' in template) return template.literal;
    if ('expression' in template) return this.of(template.expression);
    if ('text' in template) return this.text(template.text);
    if ('list' in template) return template.list.map((item) => this.value(item));
    return Object.fromEntries(template.entries.map(([name, item]) => [name, this.value(item)]));
  }

  /** The outcome that holds a conversation, unless its step was never reached. */
  conversation({ inside = [], ...reference }: Conversation): Outcome | undefined {
    const found = this.#find(reference);
    if (!found) return undefined;
    let { key, step } = found;
    for (const id of inside) {
      const [around] = outcomesAt(this.#facts, [key]);
      if (!around || around.status === 'skipped') return undefined;
      if (step.kind === 'loop') {
        if (!around.parts || !('pass' in around.parts)) return undefined;
        key = childKey(key, around.parts.pass);
      }
      const branch = step.kind === 'loop' ? step.body : (step as BranchStep);
      ({ key, step } = placed(key, branch, positionOf(branch, id)!));
    }
    return inside.length > 0 ? (outcomesAt(this.#facts, [key])[0] ?? undefined) : outcomeAt(this.#facts, key);
  }

  #outcome(reference: Reference): Outcome | undefined {
    const found = this.#find(reference);
    return found && outcomeAt(this.#facts, found.key);
  }

  /** Undefined for `previous` on the first pass. */
  #find({ from, id }: Pick<Reference, 'from' | 'id'>): Placed | undefined {
    for (let at = this.#branch; ; at = at.parent!) {
      const branch = at.step.kind === 'branch' ? at.step : undefined;
      const position = branch && positionOf(branch, id);
      if (position !== undefined && from === 'steps') return placed(at.key, branch!, position);
      if (position !== undefined && at.parent?.step.kind === 'loop') {
        return at.position === 0
          ? undefined
          : placed(childKey(at.parent.key, at.position - 1), branch!, position);
      }
      if (isTopLevel(at)) return undefined;
    }
  }

  #result(reference: Reference): Json {
    const key = this.#find(reference)?.key;
    if (key === undefined) return BEFORE_FIRST_PASS;
    const outcome = outcomeAt(this.#facts, key);
    const result = resultOf(outcome);
    if (reference.fields.includes('output')) result.output = outputOf(this.#facts, key, outcome);
    if (reference.fields.includes('outputFile')) result.outputFile = this.#fileOf(key, outcome);
    return result;
  }

  #fileOf(key: string, outcome: Outcome): string {
    const { handoffId, revision } = outcome.handoff;
    const path = `${this.#facts.folders(this.#node.run).inputs}/${handoffId}.${revision}`;
    if (!this.files.some((file) => file.path === path)) {
      this.files.push({ path, content: [outcome.stored ?? textOf(outputOf(this.#facts, key, outcome))] });
    }
    return path;
  }

  #surroundings(): Record<string, Json> {
    let item: Json | undefined;
    let index: number | undefined;
    let feedback: string | undefined;
    for (let at = this.#node; !isTopLevel(at); at = at.parent!) {
      const kind = at.parent!.step.kind;
      feedback ??= at.feedback;
      if (kind === 'loop' || kind === 'each') index ??= at.position;
      if (kind === 'each' && item === undefined) item = at.item;
    }
    return {
      inputs: this.#node.run.inputs,
      run: runVariable(this.#facts, this.#node),
      item: item ?? null,
      index: index ?? 0,
      feedback: feedback ?? '',
    };
  }
}
