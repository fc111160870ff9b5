// What an import writes and reports, and what it refuses.

import { expect, test } from 'vitest';
import { MAX_NODES } from '../../src/import/archon/graph.ts';
import { blocksOf, converted, imported, type ArchonFiles } from './archon-support.ts';

const agent = (id: string, more = {}) => ({ id, prompt: `Do ${id}.`, ...more });
const after = (...ids: string[]) => ({ depends_on: ids });
const hook = (matcher: string, specific: object) => [{ matcher, response: { hookSpecificOutput: specific } }];
const DENY = { permissionDecision: 'deny' };

test('every field is accounted for, those that nobody knows included', () => {
  const node = {
    id: 'a',
    bash: 'true',
    model: 'small',
    retry: { max_attempts: 1, jitter: 2 },
    colour: 'red',
  };
  const { workflows } = converted({ flow: { tags: ['x'], worktree: { enabled: false }, nodes: [node] } });
  expect(workflows[0]!.fields.map(({ node: id, field, outcome }) => `${id}/${field} ${outcome}`)).toEqual([
    '/name carried',
    '/tags refused',
    '/worktree.enabled carried',
    '/nodes carried',
    'a/id carried',
    'a/bash carried',
    'a/model refused',
    'a/retry.max_attempts changed',
    'a/retry.jitter refused',
    'a/colour refused',
  ]);
});

test("a command's file is kept whole, with its variables as expressions and other dollar signs alone", () => {
  const text =
    '---\ndescription: x\n---\n$ARGUMENTS $USER_MESSAGE $ARTIFACTS_DIR/a $BASE_BRANCH $WORKFLOW_ID $DOCS_DIR\n' +
    '$name-it.output.title.yaml $name-it.output $1 $HOME $<nodeId>.output $CONTEXT_FILE ${{ secrets.X }}\n';
  const schema = { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] };
  const { files } = converted({
    'config.yaml': 'docs: { path: manual }',
    'commands/group/write.md': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    flow: [
      agent('name-it', { output_format: schema }),
      agent('b', after('name-it')),
      { id: 'c', command: 'write', ...after('b') },
    ],
  });
  expect(files.get('prompts/flow/c.md')).toBe(
    '---\ndescription: x\n---\n${{ inputs.ARGUMENTS }} ${{ inputs.ARGUMENTS }} ${{ run.shared }}/a ' +
      '${{ steps.BASE_BRANCH.output }} ${{ run.id }} manual\n' +
      "${{ steps['name-it'].output.title }}.yaml ${{ steps['name-it'].output }} $1 $HOME $<nodeId>.output $CONTEXT_FILE " +
      "${{ '${{' }} secrets.X }}\n",
  );
});

test('a node that is alone in its layer inherits the last conversation, unless it is told not to', () => {
  const { flow, fieldOf } = converted({
    block: [agent('first'), agent('second', after('first'))],
    flow: [
      agent('a'),
      { id: 'shell', bash: 'true', ...after('a') },
      agent('b', after('shell')),
      agent('c', { ...after('b'), context: 'fresh' }),
      agent('d', after('c')),
      agent('e', after('c')),
      agent('f', after('d', 'e')),
      agent('g', { ...after('f'), context: { resume: 'b' } }),
      { id: 'inc', include: 'block', ...after('g') },
      agent('h', after('inc')),
      agent('i', { ...after('h'), provider: 'codex' }),
      { id: 'kept', loop: { prompt: 'Go.', until: 'X', max_iterations: 2 }, ...after('i') },
      agent('j', after('kept')),
      {
        id: 'fresh',
        loop: { prompt: 'Go.', until: 'X', max_iterations: 2, fresh_context: true },
        ...after('j'),
      },
      {
        id: 'group',
        loop_group: { until: 'X', max_iterations: 2, nodes: [agent('k'), agent('l', after('k'))] },
        ...after('fresh'),
      },
      agent('m', after('group')),
      agent('n', { ...after('m'), agents: { aide: { description: 'Helps', prompt: 'Help.' } } }),
    ],
  });
  const continued = (steps: object) =>
    Object.entries(steps).flatMap(([id, step]): string[] =>
      step.steps
        ? continued(step.steps).map((each) => `${id}.${each}`)
        : step.continue
          ? [`${id} ${step.continue}`]
          : [],
    );
  expect(continued(flow.steps)).toEqual([
    'b a',
    'g b',
    'inc__second inc__first',
    'h inc__second',
    'kept.work work',
    'j kept.work',
    'group.k previous.l',
    'group.l k',
    'm fresh.work',
  ]);
  expect(flow.steps.n.prompt).toContain('${{ steps.m.output }}');
  expect(fieldOf('n', 'context')).toMatchObject({
    outcome: 'changed',
    note: expect.stringContaining('afresh'),
  });
});

test('tiers and aliases become models, and a provider that Praxis does not drive goes through OpenCode', () => {
  const { flow, fieldOf } = converted({
    'config.yaml':
      'aliases: { "@cheap": { provider: pi, model: minimax/M3 } }\ntiers: { medium: { provider: codex, model: gpt-5 } }',
    flow: {
      model: 'large',
      nodes: [agent('a'), ...['small', 'medium', '@cheap'].map((model, at) => agent(`n${at}`, { model }))],
    },
  });
  expect(Object.values(flow.steps).map((step) => [step.agent, step.model].join(' '))).toEqual([
    'claude opus',
    'claude haiku',
    'codex gpt-5',
    'opencode-minimax minimax/M3',
  ]);
  expect(flow.agents['opencode-minimax']).toMatchObject({
    hosts: ['api.minimax.io'],
    secrets: ['MINIMAX_API_KEY'],
  });
  expect(fieldOf('n2', 'provider')?.note).toContain('OpenCode');
});

test("an agent has outside effects if it has a shell, and Archon's patience and retries where that is safe", () => {
  const { flow } = converted({
    flow: [
      agent('free'),
      agent('bare', { allowed_tools: [], idle_timeout: 90_000 }),
      agent('writer', {
        denied_tools: ['Bash', 'WebFetch', 'WebSearch', 'Task'],
        retry: { max_attempts: 4 },
      }),
      agent('hooked', { provider: 'opencode', hooks: { PreToolUse: hook('Write|Bash', DENY) } }),
      { id: 'tests', bash: 'bun run test' },
      { id: 'publish', bash: 'git push && gh pr create', timeout: 5000 },
    ],
  });
  const { free, bare, writer, hooked, tests, publish } = flow.steps;
  expect(free).toMatchObject({
    secrets: ['git', 'gh'],
    idleTimeout: '30m',
    tools: expect.arrayContaining(['Bash']),
  });
  expect(bare).toMatchObject({ tools: [], access: 'read', idleTimeout: '1m30s', retries: 2 });
  expect(writer).toMatchObject({
    tools: ['Read', 'Glob', 'Grep', 'Edit', 'Write', 'NotebookEdit', 'TodoWrite'],
    retries: 4,
  });
  expect(hooked.tools).toEqual(['read', 'glob', 'grep', 'webfetch', 'websearch']);
  expect([free.retries, bare.secrets, writer.secrets, tests.secrets]).toEqual([
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
  expect(tests).toMatchObject({ timeout: '2m', network: true });
  expect(publish).toMatchObject({ timeout: '5s', secrets: ['git', 'gh'] });
});

test('an MCP file that is not there refuses only its field, and one that is gives none of its tokens away', () => {
  const servers = {
    chat: { command: 'npx', args: ['chat'], env: { KEY: 'a-real-token', URL: 'https://$SITE/x' } },
  };
  const { flow, fieldOf, files } = converted({
    'mcp/chat.json': JSON.stringify(servers),
    flow: [
      agent('absent', { mcp: '.archon/mcp/none.json', skills: ['browser'] }),
      agent('there', { mcp: '.archon/mcp/chat.json', allowed_tools: [] }),
    ],
  });
  expect(fieldOf('absent', 'mcp')).toMatchObject({ outcome: 'refused' });
  expect(flow.steps.absent).toMatchObject({
    read: ['~/.claude/skills/browser'],
    prompt: expect.stringContaining('SKILL.md'),
  });
  expect(flow.agents[flow.steps.there.agent].claude.mcp.chat).toEqual({
    command: ['npx', 'chat'],
    env: { KEY: '${KEY}', URL: 'https://${SITE}/x' },
  });
  expect(flow.steps.there.secrets).toEqual(['KEY', 'SITE']);
  expect([...files.values()].join()).not.toContain('a-real-token');
});

test("a pack's own command wins, a project's workflow wins over its copy of a default, and fixtures are no workflows", () => {
  const result = imported({
    'commands/go.md': 'Shared.',
    'workflows/pack/own/commands/go.md': 'Private.',
    'workflows/pack/own/fixtures/clean.stubs.yaml': 'a: b',
    'pack/own/packed': [{ id: 'a', command: 'go' }],
    'defaults/flow': [{ id: 'stock', bash: 'true' }],
    flow: [{ id: 'a', command: 'go' }],
  });
  expect(result.workflows.map(({ file }) => file)).toEqual(['flow.yaml', undefined, 'packed.yaml']);
  expect([result.files.get('prompts/go.md'), result.files.get('prompts/packed/a.md')]).toEqual([
    'Shared.',
    'Private.',
  ]);
  expect(result.files.get('flow.yaml')).not.toContain('stock');
});

test("what a node expects of Archon's workspace, and will not find, is reported", () => {
  const { fieldOf } = converted({
    flow: [{ id: 'a', bash: 'gh pr checkout 1' }, agent('b', { prompt: 'Read $ARTIFACTS_DIR/../runs.' })],
  });
  expect(fieldOf('a', 'bash')?.note).toContain("the run's own branch");
  expect(fieldOf('b', 'prompt')?.note).toContain('no other run');
});

test('names that Praxis does not allow, or that would leave the folder, are changed', () => {
  const nodes = [
    { id: '1 st', bash: 'true' },
    { id: 'constructor', bash: 'true', ...after('1 st') },
  ];
  const { files } = imported({ flow: { name: '../../up', nodes } });
  expect([...files.keys()]).toEqual(['______up.yaml']);
  expect(files.get('______up.yaml')).toMatch(/constructor_:\n.*\n +needs: _1_st/);
});

test('workflows whose names would give one file name each get their own, as children too', () => {
  const echo = (name: string) => ({ name, nodes: [{ id: 'a', bash: `echo ${name}` }] });
  const names = ['审查', '部署', 'a b', 'a_b', 'A_b'];
  const { flow, files } = converted({
    ...Object.fromEntries(names.map((name, at) => [`w${at}`, echo(name)])),
    flow: names.map((workflow, at) => ({ id: `n${at}`, workflow })),
  });
  const children = Object.values(flow.steps).map(({ workflow }) => workflow as string);
  expect(children).toEqual(['w0', 'w1', 'a_b_3', 'a_b', 'A_b_2'].map((stem) => `children/${stem}.yaml`));
  expect(children.map((path) => /echo (.*)/.exec(files.get(path)!)![1])).toEqual(names);
});

test('an input that ends an opening `${{` stays text, and a config may have keys with nothing under them', () => {
  const { flow } = converted({
    'config.yaml': 'assistants:\n  claude:\n    # model: opus\nworktree:\n',
    block: [{ id: 'a', prompt: '$$INPUTS.x' }],
    flow: [{ id: 'b', include: 'block', with: { x: '{{ run.id }}' } }],
  });
  expect(flow.steps.b__a.prompt).toBe("${{ '${{' }} run.id }}");
});

const DOUBLING: ArchonFiles = { level30: [{ id: 'a', prompt: '$INPUTS.x' }] };
for (let level = 0; level < 30; level++) {
  const include = { id: 'a', include: `level${level + 1}`, with: { x: '$INPUTS.x $INPUTS.x' } };
  DOUBLING[level === 0 ? 'flow' : `level${level}`] = [include];
}

const MCP = { 'mcp.json': '{ "chat": { "command": "chat" } }' };

test.for<[string, ArchonFiles, RegExp]>([
  [
    'a denied pattern',
    { flow: [agent('a', { denied_tools: ['Bash(git push:*)'] })] },
    /a denied_tools.*cannot be enforced/,
  ],
  [
    'a ban on Codex',
    { flow: [agent('a', { provider: 'codex', denied_tools: ['Bash'] })] },
    /Codex cannot be held/,
  ],
  [
    'a deny hook on Codex',
    { flow: [agent('a', { provider: 'codex', hooks: { PreToolUse: hook('Bash', DENY) } })] },
    /hooks.PreToolUse/,
  ],
  [
    'a hook that rewrites',
    { flow: [agent('a', { hooks: { PreToolUse: hook('Bash', { updatedInput: {} }) } })] },
    /updatedInput/,
  ],
  [
    'a hook that stops',
    { flow: [agent('a', { hooks: { Stop: [{ response: { continue: false } }] } })] },
    /continue/,
  ],
  [
    "a ban on a server's tool",
    { ...MCP, flow: [agent('a', { mcp: '.archon/mcp.json', hooks: { PreToolUse: hook('.*send', DENY) } })] },
    /MCP/,
  ],
  [
    'a ban on an include',
    { b: [agent('a')], flow: [{ id: 'a', include: 'b', denied_tools: ['Bash'] }] },
    /a denied_tools.*Put it on the nodes inside/,
  ],
  [
    'a ban on the whole',
    { flow: { denied_tools: ['Bash'], nodes: [agent('a')] } },
    /denied_tools.*nodes inside/,
  ],
  [
    'an output that a program would run',
    { flow: [agent('a'), { id: 'b', bash: 'sh -c "echo $a.output"', ...after('a') }] },
    /^b bash: `\$a.output` stands in the text of another program.*read it\.$/,
  ],
  ['a path for a skill', { flow: [agent('a', { skills: ['../../.aws'] })] }, /name of a skill/],
  [
    'no name',
    { 'workflows/flow.yaml': 'nodes: [{ id: a, bash: pwd }]' },
    /name: It is missing, and must be text/,
  ],
  [
    'a closed path',
    { flow: { sandbox: { filesystem: { denyRead: ['.env'] } }, nodes: [agent('a')] } },
    /denyRead/,
  ],
  [
    'a missing command',
    { flow: [{ id: 'a', command: 'archon-plan' }] },
    /`archon-plan` was not found.*--defaults/,
  ],
  ['a missing script', { flow: [{ id: 'a', script: 'go', runtime: 'uv' }] }, /`go` was not found/],
  ['an unknown provider', { flow: [agent('a', { provider: 'hal' })] }, /no agent for `hal`/],
  ['an unknown alias', { flow: [agent('a', { model: '@x' })] }, /`@x` is not in/],
  [
    'an unreadable condition',
    { flow: [agent('a'), agent('b', { ...after('a'), when: '($a.output)' })] },
    /b when/,
  ],
  [
    'a field of a later node',
    { flow: [{ id: 'a', bash: 'echo $b.output.x' }, agent('b', after('a'))] },
    /does not come before/,
  ],
  ['a circle of nodes', { flow: [agent('a', after('b')), agent('b', after('a'))] }, /circle/],
  ['a circle of includes', { flow: [{ id: 'a', include: 'flow' }] }, /circle/],
  ['a circle of children', { flow: [{ id: 'a', workflow: 'flow' }] }, /leads back/],
  [
    'a missing input',
    { b: { inputs: { x: { required: true } }, nodes: [agent('a')] }, flow: [{ id: 'a', include: 'b' }] },
    /`x` is required/,
  ],
  ['two kinds', { flow: [agent('a', { bash: 'true' })] }, /exactly one of/],
  ['two nodes of one id', { flow: [agent('a'), agent('a')] }, /earlier node has this id/],
  ['a wrong type', { flow: [agent('a', { timeout: 'long' })] }, /a timeout: It must be a number/],
  [
    'a schema that is none',
    { flow: [agent('a', { output_format: { type: 'thing' } })] },
    /would not be valid/,
  ],
  ['broken YAML', { 'workflows/flow.yaml': 'name: flow\nnodes: [' }, /flow.yaml:2/],
  ['a script nested without end', { flow: [{ id: 'a', bash: '$('.repeat(100_000) }] }, /too deep/],
  ['an input that doubles at each include', DOUBLING, /more than 10000 values/],
  ['an empty file', { 'workflows/flow.yaml': '' }, /not a workflow/],
  [
    'too many nodes',
    { flow: Array.from({ length: MAX_NODES + 1 }, (_, at) => agent(`n${at}`)) },
    /more than 2000/,
  ],
])('%s refuses the workflow', ([, files, reason]) => {
  const result = imported(files);
  expect(blocksOf(result).join('\n')).toMatch(reason);
  expect(result.files.has('flow.yaml')).toBe(false);
});

test('a node that must not change the checkout only reads it, and a spend cap and a list of hosts are kept', () => {
  const sandbox = { enabled: true, network: { allowedDomains: ['github.com'] } };
  const { flow } = converted({
    flow: [
      agent('look', { mutates_checkout: false, maxBudgetUsd: 0.5, sandbox }),
      { id: 'count', bash: 'ls', mutates_checkout: false },
    ],
  });
  expect(flow.steps).toMatchObject({
    look: { access: 'read', maxCost: '$0.5', network: ['github.com'] },
    count: { access: 'read' },
  });
});
