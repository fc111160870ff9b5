// Reads the file that says how steps end in a dry run.

import { resolve } from 'node:path';
import { readText } from '../pin/files.ts';
import { YamlFile } from '../pin/yaml.ts';
import type { StandIn } from '../protocol/chores.ts';
import { schemaProblem } from '../workflow/json-schema.ts';
import { isMap } from '../workflow/json.ts';
import type { Plan, Step } from '../workflow/plan.ts';
import { quote, WorkflowError, type Path } from '../workflow/problems.ts';
import { isEnginePath, withoutIndices } from '../workflow/step-path.ts';
import { advise } from '../workflow/suggest.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { everyStep } from './plan-steps.ts';

type Fault = [path: Path, message: string];

const TASK_KEYS = ['output', 'exitCode'] as const;
const KEYS: Partial<Record<Step['kind'], readonly (keyof StandIn)[]>> = {
  run: TASK_KEYS,
  call: TASK_KEYS,
  agent: TASK_KEYS,
  verify: TASK_KEYS,
  ask: ['output'],
  wait: ['output'],
  approve: ['reject'],
  accept: ['reject'],
};

export function readStandIns(file: string, plan: Plan): Record<string, StandIn | StandIn[]> {
  const reading = readText(resolve(file));
  if ('fault' in reading)
    throw new WorkflowError([{ file, path: [], message: `This file ${reading.fault}` }]);
  const yaml = new YamlFile(file, reading.text);
  const standIns = yaml.value ?? {};
  const faults = faultsOf(standIns, plan);
  if (faults.length === 0) return standIns as Record<string, StandIn | StandIn[]>;
  throw new WorkflowError(
    faults.map(([path, message]) => ({ file, path, message, ...yaml.positionOf(path) })),
  );
}

function faultsOf(standIns: Json, plan: Plan): Fault[] {
  if (!isMap(standIns))
    return [[[], 'Expected a map from steps to how they end, such as `test: { exitCode: 1 }`.']];
  const steps = new Map(everyStep(plan.workflow.body).map(({ path, step }) => [path, step]));
  const open = [...steps]
    .filter(([path, { kind }]) => KEYS[kind] && !isEnginePath(path))
    .map(([path]) => path);
  return Object.entries(standIns).flatMap(([name, given]): Fault[] => {
    const path = withoutIndices(name);
    const step = steps.get(path);
    if (!step) {
      const nested = open.find((candidate) => candidate.endsWith(`.${path}`));
      const remedy = advise(nested ?? path, open, '`praxis validate` lists the steps.');
      return [[[name], `There is no step ${quote(name)}. ${remedy}`]];
    }
    if (!KEYS[step.kind]) {
      const inside = open.filter((candidate) => candidate.startsWith(`${path}.`));
      return [
        [[name], `${quote(name)} takes no stand-in of its own. ${advise('', inside, 'Name another step.')}`],
      ];
    }
    if (!Array.isArray(given)) return standInFaults(given, step, [name]);
    if (given.length === 0)
      return [[[name], 'This list is empty. Give one entry for each time that the step comes up.']];
    return given.flatMap((each, at) => standInFaults(each, step, [name, at]));
  });
}

function standInFaults(standIn: Json, step: Step, path: Path): Fault[] {
  const keys = KEYS[step.kind]!;
  if (!isMap(standIn))
    return [[path, `Expected a map with ${keys.map(quote).join(' or ')}, as in \`{ ${keys[0]}: … }\`.`]];
  return Object.entries(standIn).flatMap(([key, value]): Fault[] => {
    const message = keys.includes(key as keyof StandIn)
      ? valueProblem(key as keyof StandIn, value, step)
      : `This step's stand-in takes no ${quote(key)}. ${advise(key, keys, '')}`;
    return message ? [[[...path, key], message]] : [];
  });
}

function valueProblem(key: keyof StandIn, value: Json, step: Step): string | undefined {
  if (key === 'reject')
    return typeof value === 'string' && value.trim() ? undefined : '`reject` is the reason, as text.';
  if (key === 'exitCode') {
    const fits = typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= 255;
    return fits ? undefined : '`exitCode` is a whole number from 0 to 255.';
  }
  const problem =
    'schema' in step && step.schema !== undefined ? schemaProblem(step.schema, value) : undefined;
  return problem && `This output does not fit the step's \`schema\`. ${problem}`;
}
