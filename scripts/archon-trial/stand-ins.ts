// The world of the trial: a small project, the programs that Archon's defaults call, and a model that plays along.

import type { ModelReply, ModelRequest } from '../../test/support/model-server.ts';

export const PROJECT = {
  'README.md': 'A project for the trial.\n',
  'src/index.ts': 'export const answer = 42;\n',
  'src/Root.tsx': 'export const Root = () => null;\n',
  '.archon/ralph/trial/prd.json': '{ "stories": [{ "passes": false }] }\n',
  '.archon/ralph/trial/prd.md': 'One story.\n',
};

export const STAND_INS = {
  gh: `#!/bin/sh
case "$*" in
  'auth token'*) echo stand-in-token ;;
  *'-q .baseRefName'*) echo main ;;
  *'-q .headRefName'*) echo feature ;;
  *' -q '* | *' --jq '*) echo 1 ;;
  'issue list'*) echo '[]' ;;
  *) echo '{"number":1,"title":"A fault","body":"It fails.","state":"OPEN"}' ;;
esac
`,
  bun: `#!/bin/sh
case "$*" in
  *Bun.serve*) exec node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })' ;;
  'run dev:server') exec node -e 'http.createServer((_, reply) => reply.end("the server answers")).listen(process.env.PORT, "127.0.0.1")' ;;
  *) echo "bun $*: done" ;;
esac
`,
  npx: `#!/bin/sh
case "$2" in
  compositions) echo 'Main 30 1920x1080 150' ;;
  *) mkdir -p out && touch "$5" ;;
esac
`,
};

/** What the commands of the defaults look for among the artifacts. */
const WORK = `cd "$PRAXIS_SHARED"
echo '### Task 1: Do it' | tee plan.md > investigation.md
echo REPRODUCED > reproduction-results.md
[ ! -e .server-port ] || curl -s "http://127.0.0.1:$(cat .server-port)/"
cd - > /dev/null && echo worked >> notes.txt`;

/** These lead down the longer paths. */
const CHOICES = ['true', 'bug', 'e2e_testable'];

export const heard = { server: false };

interface Schema {
  type?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
}

interface Body {
  messages: { role: string; content: string | { name?: string }[] }[];
  tools?: { name: string; input_schema: Schema }[];
}

function sample({ type, enum: options, properties = {} }: Schema, name = ''): unknown {
  if (options) return options.find((option) => CHOICES.includes(option)) ?? options[0];
  if (type === 'object')
    return Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, sample(inner, key)]));
  if (type === 'string') return name.endsWith('number') ? '1' : 'sample';
  return type === 'array' ? [] : type === 'boolean' ? true : 1;
}

/** Uses one tool, and then ends with whatever signal the prompt asks for. */
export function answer({ body, toolResults, userText }: ModelRequest): ModelReply {
  const { messages, tools = [] } = body as Body;
  heard.server ||= toolResults.some((result) => result.includes('the server answers'));
  const schema = tools.find(({ name }) => name === 'StructuredOutput')?.input_schema;
  if (schema) return { tool: 'StructuredOutput', input: sample(schema) as Record<string, unknown> };

  // An inherited conversation ends with the answer of the step before, which may be a structured one.
  const lastReply = messages.findLast(({ role }) => role === 'assistant')?.content ?? [];
  const hasWorked =
    Array.isArray(lastReply) && lastReply.some(({ name }) => name === 'Bash' || name === 'Write');
  const has = (tool: string): boolean => tools.some(({ name }) => name === tool);
  if (!hasWorked && has('Bash')) return { tool: 'Bash', input: { command: WORK } };
  const file = /\/\S+\/generated-workflow\.yaml/.exec(userText)?.[0];
  if (!hasWorked && file && has('Write'))
    return { tool: 'Write', input: { file_path: file, content: 'name: made\nnodes: []\n' } };
  return { text: `Done. ${[...new Set(userText.match(/<promise>\w+<\/promise>/g))].join(' ')}` };
}
