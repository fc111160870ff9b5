// Names for steps, inputs and files, from ones that Archon allows and Praxis may not.

/** The steps that give these variables their values. */
export const VARIABLE_STEPS = ['BASE_BRANCH', 'STATE_DIR'] as const;
export type VariableStep = (typeof VARIABLE_STEPS)[number];

const MAX_LENGTH = 90;

export function validName(wanted: string): string {
  const name = wanted
    .replace(/[^\w-]/g, '_')
    .replace(/^(?![A-Za-z_])/, '_')
    .slice(0, MAX_LENGTH);
  return name in Object.prototype ? `${name}_` : name;
}

export function variableName(wanted: string): string {
  return validName(wanted.replace(/\W+/g, '_').replace(/^_+/, '').toUpperCase()).replace(/^PRAXIS_/, '_$&');
}

/** The ids of one workflow. No step shares one with a step around it, which it would hide. */
export class Names {
  readonly #taken = new Set<string>(VARIABLE_STEPS);

  take(wanted: string): string {
    const name = this.free(wanted);
    this.#taken.add(name);
    return name;
  }

  /** For a step inside another, whose id other such steps may have too. */
  free(wanted: string): string {
    const base = validName(wanted);
    let name = base;
    for (let number = 2; this.#taken.has(name); number++) name = `${base}_${number}`;
    return name;
  }
}
