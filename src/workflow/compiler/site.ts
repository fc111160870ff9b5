import { MAX_PROBLEMS } from '../bounds.ts';
import { WorkflowError, type Path, type Problem } from '../problems.ts';

/** Collects the problems of one compilation. */
export class Findings {
  /** By place and message, since a child workflow is compiled at each of its uses. */
  readonly #problems = new Map<string, Problem>();
  #reports = 0;

  add(problem: Problem): void {
    this.#problems.set(JSON.stringify(problem), problem);
    if (++this.#reports >= MAX_PROBLEMS) this.throwIfAny();
  }

  throwIfAny(): void {
    if (this.#problems.size > 0) throw new WorkflowError([...this.#problems.values()]);
  }
}

/** A place in a workflow's files at which a problem can be reported. */
export class Site {
  readonly file: string;
  readonly #findings: Findings;
  readonly #path: Path;

  constructor(findings: Findings, file: string, path: Path = []) {
    this.#findings = findings;
    this.file = file;
    this.#path = path;
  }

  at(...keys: Path): Site {
    return new Site(this.#findings, this.file, [...this.#path, ...keys]);
  }

  inFile(file: string): Site {
    return new Site(this.#findings, file);
  }

  /** The key under which this value is written. */
  get key(): string | undefined {
    return this.#path.findLast((key) => typeof key === 'string');
  }

  report(message: string, position?: { line: number; column: number }): void {
    this.#findings.add({ file: this.file, path: this.#path, message, ...position });
  }

  /** For a problem after which nothing more can be checked. */
  refuse(message: string): never {
    this.report(message);
    this.#findings.throwIfAny();
    throw new Error('A reported problem was lost');
  }
}
