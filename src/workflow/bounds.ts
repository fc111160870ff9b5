// The sizes past which a workflow is refused. Each is far above real use.

const MIB = 1024 * 1024;

/** One workflow file, prompt file or module. */
export const MAX_FILE_BYTES = 16 * MIB;
export const MAX_FILES = 10_000;
/** A workflow with all the files that it names, and again with every use of them written out. */
export const MAX_TOTAL_BYTES = 128 * MIB;
/** The values that YAML aliases may stand for, in one file. */
export const MAX_ALIASED_VALUES = 1_000_000;
/** Lists and maps within each other. */
export const MAX_JSON_DEPTH = 128;

/** Written steps, a child workflow's counted at every use. */
export const MAX_STEPS = 250_000;
/** Branches and child workflows within each other. */
export const MAX_NESTING = 32;
export const MAX_NAME_LENGTH = 100;
export const MAX_FAN_OUT = 1_000_000;
export const MAX_LOOP_PASSES = 1_000_000;
export const MAX_RETRIES = 1000;

export const MAX_EXPRESSION_LENGTH = 16_384;
export const MAX_EXPRESSION_DEPTH = 200;
/** One unit is about one operation on one value, or on 16 characters of text. */
export const MAX_EXPRESSION_COST = 20_000_000;
export const MAX_PATTERN_LENGTH = 1000;

/** Checking stops once it has found this many. */
export const MAX_PROBLEMS = 100;

export function formatBound(count: number): string {
  return count % MIB === 0 ? `${count / MIB} MiB` : count.toLocaleString('en-US');
}
