// What the steps of one workflow gather as they are converted.

import type { Json } from '../../workflow/vocabulary.ts';
import type { Library, WorkflowFile } from './library.ts';
import type { Names, VariableStep } from './names.ts';

/** A step, or a whole workflow, as it will be written. Keys without a value are left out. */
export type Draft = { [key: string]: Json | Draft | undefined };

/** Where a workflow works: as its own file says, in its parent's private clone, or in the folder beside its parent. */
export type Placement = 'own' | 'inherited' | 'in-place';

export interface Converted {
  /** From the output folder. */
  path: string;
  isRefused: boolean;
  inputs: string[];
  /** By path: its own file, and all that it names. */
  files: Map<string, string>;
}

export interface Conversion {
  library: Library;
  /** The workflow's name, as files have it. */
  stem: string;
  /** The way from its file to the output folder. */
  toRoot: string;
  /** Whether it works in a private clone. */
  inClone: boolean;
  ids: Names;
  inputs: Map<string, Draft>;
  agents: Map<string, Draft>;
  variables: Set<VariableStep>;
  protect: Set<string>;
  files: Map<string, string>;
  /** Undefined for one that leads back to this workflow. */
  child(file: WorkflowFile, placement: Placement): Converted | undefined;
}
