// Checks a document's keys and the types of their values.

import type { z } from 'zod';
import { MAX_PROBLEMS } from '../bounds.ts';
import { isMap } from '../json.ts';
import { quote } from '../problems.ts';
import { suggest } from '../suggest.ts';
import { KEY } from './fields.ts';
import {
  EXTENSION_PREFIX,
  STEP_KINDS,
  STEP_SCHEMAS,
  workflowSchema,
  type StepKind,
  type WrittenStep,
  type WrittenSteps,
  type WrittenWorkflow,
} from './format.ts';
import type { Site } from './site.ts';

const KIND_NAMES = STEP_KINDS.map(quote).join(', ');

/** Whatever has the wrong shape is reported and left out. */
export function readWorkflow(document: unknown, site: Site): WrittenWorkflow | undefined {
  const isOwnKey = ([key]: [string, unknown]): boolean => !key.startsWith(EXTENSION_PREFIX);
  const own = isMap(document) ? Object.fromEntries(Object.entries(document).filter(isOwnKey)) : document;
  const workflow = read(workflowSchema, own, site);
  const steps = readSteps(document, site);
  return workflow && { ...workflow, steps };
}

function readSteps(owner: unknown, site: Site): WrittenSteps {
  const steps: WrittenSteps = new Map();
  if (!isMap(owner) || !isMap(owner.steps)) return steps;
  const entries = Object.entries(owner.steps);
  if (entries.length === 0)
    site.at('steps').report('`steps` is empty. Add one, such as `hello: { run: echo hi }`.');
  for (const [id, value] of entries) {
    const step = readStep(value, site.at('steps', id));
    if (step) steps.set(id, step);
  }
  reportCaseTwins(steps, site);
  return steps;
}

/** Clones and children get folders named after these steps, and on macOS and Windows such twins would share one. */
function reportCaseTwins(steps: WrittenSteps, site: Site): void {
  const seen = new Map<string, string>();
  for (const [id, { kind }] of steps) {
    if (kind !== 'steps' && kind !== 'workflow') continue;
    const twin = seen.get(id.toLowerCase());
    if (twin)
      site.at('steps', id).report(`${quote(id)} and ${quote(twin)} differ only in letter case. Rename one.`);
    seen.set(id.toLowerCase(), id);
  }
}

function readStep(value: unknown, site: Site): WrittenStep | undefined {
  const kind = kindOf(value, site);
  if (!kind) return undefined;
  const step = read<object>(STEP_SCHEMAS[kind], value, site);
  const inner = kind === 'steps' && { steps: readSteps(value, site) };
  return step && (Object.assign(step, { kind }, inner) as WrittenStep);
}

function kindOf(step: unknown, site: Site): StepKind | undefined {
  if (!isMap(step)) {
    site.report(`The step ${quote(site.key!)} must be a map, such as \`{ run: echo hi }\`.`);
    return undefined;
  }
  const [kind, second] = STEP_KINDS.filter((candidate) => step[candidate] !== undefined);
  if (second)
    site.at(second).report(`A step cannot have both \`${kind}\` and \`${second}\`. Make it two steps.`);
  else if (!kind) reportMissingKind(Object.keys(step), site);
  return second ? undefined : kind;
}

function reportMissingKind(keys: string[], site: Site): void {
  const isKnown = (key: string): boolean => STEP_KINDS.some((kind) => key in STEP_SCHEMAS[kind].shape);
  for (const key of keys) {
    const likely = isKnown(key) ? undefined : suggest(key, STEP_KINDS);
    if (likely) return site.at(key).report(`Unknown key ${quote(key)}. Did you mean \`${likely}\`?`);
  }
  site.report(`The step ${quote(site.key!)} does not say what it does. Give it one of ${KIND_NAMES}.`);
}

function read<Value>(schema: z.ZodType<Value>, value: unknown, site: Site): Value | undefined {
  const result = schema.safeParse(value);
  for (const issue of result.error?.issues.slice(0, MAX_PROBLEMS) ?? []) report(issue, site);
  return result.data;
}

function report(issue: z.core.$ZodIssue, parent: Site): void {
  const site = parent.at(...issue.path.filter((key) => typeof key !== 'symbol'));
  if (issue.code === 'unrecognized_keys') {
    const messages = issue.message.split('\n');
    return issue.keys.forEach((key, index) => site.at(key).report(messages[index]!));
  }
  // An alternative that failed only further in is the one that the author meant.
  const isInner = ({ path, code }: z.core.$ZodIssue): boolean =>
    path.length > 0 || code === 'unrecognized_keys';
  const meant = issue.code === 'invalid_union' && issue.errors.find((issues) => issues.every(isInner));
  if (meant) return meant.forEach((inner) => report(inner, site));
  site.report(issue.message.replace(KEY, () => (site.key === undefined ? 'The workflow' : quote(site.key))));
}
