const KINDS: Record<string, string> = {
  run: 'Command',
  call: 'Function',
  agent: 'Agent',
  approve: 'Approval',
  ask: 'Question',
  wait: 'Wait',
  branch: 'Branch',
  loop: 'Loop',
  each: 'Fan-out',
  workflow: 'Child',
  schedule: 'Schedule',
  clone: 'Clone',
  result: 'Result',
  verify: 'Check',
  accept: 'Acceptance',
};

export const kindName = (kind: string): string => KINDS[kind] ?? kind;
