export { connect, Praxis } from './client/client.ts';
export type { CommandOptions, Prepared, RunOptions } from './client/client.ts';
export type { ConnectOptions } from './client/connection.ts';
export { Work } from './client/work.ts';
export type { CallContext } from './protocol/call-context.ts';
export type { Command, CommandResult } from './protocol/commands.ts';
export { PraxisError, type ErrorCode } from './protocol/errors.ts';
export type * from './protocol/identity.ts';
export type { Query, QueryResults } from './protocol/queries.ts';
export type * from './protocol/views.ts';
export {
  normalizeWorkflowDefinition,
  PreflightError,
  workflowDefinitionDigest,
} from './workflow/change/formats.ts';
export type { WorkflowChangeProposal, WorkflowDefinition, WorkflowTask } from './workflow/change/formats.ts';
export { preflightWorkflowChange, type ChangeClass, type Preflight } from './workflow/change/preflight.ts';
export { WorkflowError, type Problem } from './workflow/problems.ts';
export type { Json } from './workflow/vocabulary.ts';
