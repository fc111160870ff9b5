import {
  dependentsOf,
  digestOfNormal,
  normalizeProposal,
  normalizeWorkflowDefinition,
  PreflightError,
  type WorkflowChangeProposal,
  type WorkflowDefinition,
  type WorkflowTask,
} from './formats.ts';

export type ChangeClass =
  'INSERTION' | 'REMOVAL' | 'MATERIAL_REVISION' | 'DEPENDENCY_CHANGE' | 'AGENT_REPLACEMENT';

export interface Preflight {
  baseDigest: string;
  candidateDigest: string;
  proposalDigest: string;
  proposal: WorkflowChangeProposal;
  changeClasses: ChangeClass[];
  added: string[];
  removed: string[];
  modified: string[];
  /** The changed tasks, and all that is downstream of them in the old graph or the new. */
  affected: string[];
  unaffected: string[];
  activation: 'NOT_AUTHORIZED';
  resultCompatibility: 'REJECT_UNLESS_EXPLICITLY_APPROVED';
}

function requireSuccession(
  base: WorkflowDefinition,
  baseDigest: string,
  proposal: WorkflowChangeProposal,
): void {
  const { candidate } = proposal;
  if (proposal.baseDigest !== baseDigest || candidate.parentDigest !== baseDigest) {
    throw new PreflightError(
      'STALE_BASE',
      `baseDigest and parentDigest must both be ${baseDigest}, the digest of the base.`,
    );
  }
  if (candidate.workOrderId !== base.workOrderId || candidate.runId !== base.runId) {
    throw new PreflightError('IDENTITY_CHANGED', 'A proposal cannot change workOrderId or runId.');
  }
  if (candidate.revision !== base.revision + 1)
    throw new PreflightError('REVISION_GAP', `The candidate must be revision ${base.revision + 1}.`);
  for (const name of ['authorityDigest', 'limitsDigest', 'acceptanceDigest'] as const) {
    if (candidate[name] !== base[name])
      throw new PreflightError('PROTECTED_CHANGE', `No proposer may change ${name}.`);
  }
}

function differences(before: WorkflowTask, after: WorkflowTask): ChangeClass[] {
  const rewired =
    before.dependsOn.length !== after.dependsOn.length ||
    before.dependsOn.some((need, at) => need !== after.dependsOn[at]);
  const classes: ChangeClass[] = rewired ? ['DEPENDENCY_CHANGE'] : [];
  if (before.materialDigest !== after.materialDigest) classes.push('MATERIAL_REVISION');
  if (before.agentId !== after.agentId) classes.push('AGENT_REPLACEMENT');
  return classes;
}

/** Checks a proposal against its base, and says what it affects. It authorises nothing, and shares nothing with its inputs. */
export function preflightWorkflowChange(baseInput: unknown, proposalInput: unknown): Preflight {
  const base = normalizeWorkflowDefinition(baseInput);
  const proposal = normalizeProposal(proposalInput);
  const baseDigest = digestOfNormal(base);
  requireSuccession(base, baseDigest, proposal);
  const { candidate, successor } = proposal;

  const gone = new Map(base.tasks.map((task) => [task.taskId, task]));
  const classes = new Set<ChangeClass>();
  const added: string[] = [];
  const modified: string[] = [];
  for (const task of candidate.tasks) {
    const before = gone.get(task.taskId);
    gone.delete(task.taskId);
    // A successor under the same name has other capabilities, so it is a replacement too.
    const found: ChangeClass[] = before ? differences(before, task) : ['INSERTION'];
    if (successor) found.push('AGENT_REPLACEMENT');
    if (found.length > 0) (before ? modified : added).push(task.taskId);
    for (const name of found) classes.add(name);
  }
  const removed = [...gone.keys()];
  if (removed.length > 0) classes.add('REMOVAL');
  if (classes.size === 0)
    throw new PreflightError('NO_CHANGE', 'The candidate has the same tasks as the base.');
  if (
    successor &&
    (classes.size > 1 || candidate.tasks.some(({ agentId }) => agentId !== successor.agentId))
  ) {
    throw new PreflightError(
      'INVALID_SUCCESSOR',
      `With a successor, every task names ${successor.agentId}, and nothing else differs.`,
    );
  }

  const dependents = dependentsOf(base.tasks, candidate.tasks);
  const affected = new Set([...added, ...removed, ...modified]);
  for (const taskId of affected) for (const next of dependents.get(taskId) ?? []) affected.add(next);
  return {
    baseDigest,
    candidateDigest: digestOfNormal(candidate),
    proposalDigest: digestOfNormal(proposal),
    proposal,
    changeClasses: [...classes].toSorted(),
    added,
    removed,
    modified,
    affected: [...affected].toSorted(),
    unaffected: candidate.tasks.map(({ taskId }) => taskId).filter((taskId) => !affected.has(taskId)),
    activation: 'NOT_AUTHORIZED',
    resultCompatibility: 'REJECT_UNLESS_EXPLICITLY_APPROVED',
  };
}
