// Workflow files on this machine, for callers that cannot read and pin them themselves.

import type { WorkflowFiles } from '../engine/ports.ts';
import { PraxisError } from '../protocol/errors.ts';

const files = () => import('../pin/files.ts');

export const workflowFiles: WorkflowFiles = {
  async names({ cwd }) {
    const { existingFolder, namesIn, SHIPPED } = await files();
    const own = namesIn(existingFolder(cwd));
    return {
      workflows: [...new Set([...own, ...SHIPPED])].map((name) => ({ name, shipped: !own.includes(name) })),
    };
  },

  async prepare({ cwd: given, file, document, inputs }) {
    if ((file === undefined) === (document === undefined))
      throw new PraxisError('BAD_REQUEST', 'Give either "file" or "document".');
    const { check, pin } = await import('../pin/pin.ts');
    const cwd = (await files()).existingFolder(given);
    const pinned = await pin(file ?? document!, cwd, inputs);
    const { workflow, credentials } = await check(pinned);
    const { name, description } = workflow;
    return {
      definition: pinned.definition,
      origin: { cwd, folder: pinned.folder },
      name,
      description,
      inputs: workflow.inputs,
      credentials,
    };
  },
};
