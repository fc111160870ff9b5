// Reads the workflows of a definition once each, and finds out what must be known before any step is compiled.

import { formatBound, MAX_FILES, MAX_NESTING, MAX_STEPS, MAX_TOTAL_BYTES } from '../bounds.ts';
import { isMap, measureDocument, normalizeText, own } from '../json.ts';
import { resolveFile } from '../modules.ts';
import type { Definition, Permissions } from '../plan.ts';
import { quote } from '../problems.ts';
import type { WrittenStep, WrittenSteps, WrittenWorkflow } from './format.ts';
import { readWorkflow } from './shape.ts';
import { Site, type Findings } from './site.ts';

/** Facts about some steps and all that is inside them. */
export interface Survey {
  steps: number;
  depth: number;
  hasAgent: boolean;
  asksForSandbox: boolean;
  /** A writing agent, child workflows aside. */
  hasWriter: boolean;
  /** A writing agent that works in the workspace around these steps. */
  writesHere: boolean;
  /** A command, function or agent that works in the workspace around these steps. */
  runsHere: boolean;
}

export interface Source {
  site: Site;
  written: WrittenWorkflow;
  survey: Survey;
  bytes: number;
}

const NOTHING: Survey = {
  steps: 0,
  depth: 0,
  hasAgent: false,
  asksForSandbox: false,
  hasWriter: false,
  writesHere: false,
  runsHere: false,
};
const TOO_DEEP = `Branches and child workflows are nested more than ${MAX_NESTING} deep. Flatten them.`;

export function isClone(workspace: WrittenWorkflow['workspace']): boolean {
  return workspace !== undefined && workspace !== 'directory';
}

export class Sources {
  readonly entry: Source;
  readonly #definition: Definition;
  readonly #workflows = new Map<string, Source | undefined>();
  readonly #texts = new Map<string, string>();
  /** The workflows being read, outermost first. */
  readonly #including: string[] = [];
  #bytes = 0;

  /** Throws unless every workflow is there, has the right shape and is within the bounds. */
  constructor(definition: Definition, findings: Findings) {
    const site = new Site(findings, typeof definition?.entry === 'string' ? definition.entry : 'workflow');
    checkEnvelope(definition, site);
    this.#definition = definition;
    const entry = this.#read(definition.entry, site);
    findings.throwIfAny();
    this.entry = entry!;
  }

  child(path: string, site: Site): Source {
    return this.#workflows.get(resolveFile(site.file, path))!;
  }

  /** A prompt file or module. */
  text(file: string): string | undefined {
    const text = own(this.#definition.files, file);
    if (text !== undefined && !this.#texts.has(file)) this.#texts.set(file, normalizeText(text));
    return this.#texts.get(file);
  }

  /** Counts what is read or written out, since a little text that is used often makes a huge plan. */
  spend(bytes: number, site: Site): void {
    this.#bytes += bytes;
    if (this.#bytes <= MAX_TOTAL_BYTES) return;
    site.refuse(
      `With every prompt and child workflow written out at each use, the workflow is larger than ${formatBound(MAX_TOTAL_BYTES)}. Use \`each\` in place of repeated steps.`,
    );
  }

  #read(file: string, from: Site): Source | undefined {
    if (this.#including.includes(file)) {
      const cycle = [...this.#including.slice(this.#including.indexOf(file)), file].join(' → ');
      from.refuse(`The workflow includes itself: ${cycle}. To repeat steps, use \`loop\` or \`each\`.`);
    }
    if (this.#workflows.has(file)) return this.#workflows.get(file);
    if (this.#including.length > MAX_NESTING) from.refuse(TOO_DEEP);
    const document = own(this.#definition.workflows, file);
    if (document === undefined) from.refuse(missingFile(file));

    const site = from.inFile(file);
    const bytes = measureDocument(document, file);
    this.spend(bytes, site);
    const written = readWorkflow(document, site);
    this.#including.push(file);
    const source = written && { site, written, bytes, survey: this.#survey(written.steps, 'write', site) };
    this.#including.pop();
    if (source?.written.sandbox) source.survey.asksForSandbox = true;
    this.#workflows.set(file, source);
    return source;
  }

  #survey(steps: WrittenSteps, access: Permissions['access'], site: Site): Survey {
    const total = { ...NOTHING };
    for (const [id, step] of steps) {
      const stepSite = site.at('steps', id);
      const found = this.#surveyStep(step, access, stepSite);
      total.steps += found.steps + 1;
      total.depth = Math.max(total.depth, found.depth);
      total.hasAgent ||= found.hasAgent || step.summary !== undefined;
      total.asksForSandbox ||= found.asksForSandbox;
      total.hasWriter ||= found.hasWriter;
      total.writesHere ||= found.writesHere;
      total.runsHere ||= found.runsHere;
      if (total.depth > MAX_NESTING) stepSite.refuse(TOO_DEEP);
      if (total.steps > MAX_STEPS) {
        stepSite.refuse(
          `The workflow has more than ${formatBound(MAX_STEPS)} steps, its children's included. Use \`each\` in place of repeated steps.`,
        );
      }
    }
    return total;
  }

  #surveyStep(step: WrittenStep, access: Permissions['access'], site: Site): Survey {
    switch (step.kind) {
      case 'run':
      case 'call':
        return { ...NOTHING, runsHere: true };
      case 'agent': {
        const writes = (step.access ?? access) === 'write';
        return { ...NOTHING, hasAgent: true, hasWriter: writes, writesHere: writes, runsHere: true };
      }
      case 'steps':
        return fromOutside(this.#survey(step.steps, step.access ?? access, site), isClone(step.workspace));
      case 'workflow': {
        const child = this.#read(resolveFile(site.file, step.workflow), site.at('workflow'));
        if (!child) return NOTHING;
        const survey = fromOutside(child.survey, isClone(child.written.workspace));
        // A child that asks for the directory must not turn its parent's workspace into a clone.
        const writesHere = survey.writesHere && child.written.workspace === undefined;
        // A required child has accepted its own work. One that may fail can leave it here unaccepted.
        return { ...survey, hasWriter: survey.writesHere && step.required === false, writesHere };
      }
      default:
        return NOTHING;
    }
  }
}

function fromOutside(inner: Survey, hasOwnClone: boolean): Survey {
  return { ...inner, depth: inner.depth + 1, ...(hasOwnClone && { writesHere: false, runsHere: false }) };
}

export function missingFile(file: string): string {
  return `The file ${quote(file)} was not sent with the workflow. Add it to the definition.`;
}

function checkEnvelope(definition: unknown, site: Site): void {
  const { entry, workflows, files } = isMap(definition) ? definition : ({} as Record<string, unknown>);
  const isText = (text: unknown): boolean => typeof text === 'string' && text.isWellFormed();
  if (!isText(entry) || !isMap(workflows) || !isMap(files) || !Object.values(files).every(isText)) {
    site.refuse('This is not a definition. Send `entry`, `workflows` and `files`, the last as Unicode text.');
  }
  if (Object.keys(workflows).length + Object.keys(files).length > MAX_FILES) {
    site.refuse(`The workflow names more than ${formatBound(MAX_FILES)} files. Bundle its modules.`);
  }
}
