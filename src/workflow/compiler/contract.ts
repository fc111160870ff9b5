// The top level of a workflow, apart from its steps.

import { defaultOf, inputProblem } from '../inputs.ts';
import { own } from '../json.ts';
import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import { formatMoney } from '../units.ts';
import type { Json, Limits } from '../vocabulary.ts';
import { limitsOf } from './basics.ts';
import { checkSchema } from './schemas.ts';
import type { Build } from './scope.ts';
import type { Site } from './site.ts';
import type { Source } from './sources.ts';

/** $10. */
const DEFAULT_AGENT_COST = '10000000';

export function checkHeader({ written, site }: Source, build: Build): void {
  for (const [name, schema] of Object.entries(written.inputs ?? {})) {
    checkSchema(schema, site.at('inputs', name));
    const value = defaultOf(schema);
    const problem = value !== undefined && inputProblem(name, schema, value);
    if (problem) site.at('inputs', name, 'default').report(`${problem} Change the default or the schema.`);
  }
  if (written.agents?.claude)
    site.at('agents', 'claude').report('`claude` is built in. Give this agent another name.');
  if (written.protect?.length) requireSandbox(build, site.at('protect'));
  if (written.sandbox === false && build.confined) {
    site
      .at('sandbox')
      .report(
        'An agent or `sandbox: true` confines the whole tree of workflows. Remove this; `praxis run --unconfined` is the way out.',
      );
  }
}

/** For a key that promises a bound which only the sandbox can keep. */
export function requireSandbox({ confined }: Build, site: Site): void {
  if (!confined)
    site.report(
      `Nothing would enforce this \`${site.key}\`, since the workflow has no agent to bring the sandbox. Add \`sandbox: true\`, or remove it.`,
    );
}

/** A child with no `cost` of its own lives under its parent's. */
export function workflowLimits({ written, survey, site }: Source, isRoot: boolean): Limits {
  const limits = limitsOf(written.limits);
  if (isRoot && survey.hasAgent) limits.cost ??= DEFAULT_AGENT_COST;
  const reserve = written.limits?.reserve;
  if (reserve === undefined) return limits;
  const reserveSite = site.at('limits', 'reserve');
  if (limits.cost === undefined) reserveSite.report('`reserve` is a part of `cost`. Add `cost` beside it.');
  else if (BigInt(reserve) >= BigInt(limits.cost)) {
    reserveSite.report(
      `\`reserve\` is a part of \`cost\`, so it must be below ${formatMoney(limits.cost)}. Lower it, or raise \`cost\`.`,
    );
  }
  return { ...limits, reserve };
}

/** Checks a step's `with` against its child's inputs, as far as that can be done before the values are known. */
export function checkArguments(given: Record<string, Json>, child: Source, site: Site): void {
  const schemas = child.written.inputs ?? {};
  const file = quote(child.site.file);
  for (const [name, value] of Object.entries(given)) {
    const schema = own(schemas, name);
    const problem =
      schema === undefined
        ? `${file} has no input ${quote(name)}. ${advise(name, Object.keys(schemas), 'Remove it.')}`
        : !JSON.stringify(value).includes('${{') && inputProblem(name, schema, value);
    if (problem) site.at('with', name).report(problem);
  }
  for (const [name, schema] of Object.entries(schemas)) {
    if (Object.hasOwn(given, name) || defaultOf(schema) !== undefined) continue;
    site.at('with').report(`${file} needs the input ${quote(name)}. Add it under \`with\`.`);
  }
}
