import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Outcome } from '../output.ts';
import { columns, indent, lines } from '../text/layout.ts';
import { cyan } from '../text/style.ts';

const FILE = '.praxis/workflows/hello.yaml';

const WORKFLOW = `# A first workflow. Run it with: praxis run hello -i name=you
name: hello

# Each input is a JSON Schema. One without a default is required.
inputs:
  name: { type: string, default: world }

# Nothing gets around a limit: no loop, retry or restart.
limits: { cost: $1, elapsed: 7d }

steps:
  greet:
    # Values reach a command through its environment, so they stay data.
    env:
      NAME: \${{ inputs.name }}
    run: echo "Hello, $NAME"

  # A step starts as soon as the steps that it needs have run.
  shout:
    needs: greet
    stdin: \${{ steps.greet.output }}
    run: tr a-z A-Z

  # Uncomment these to add a coding agent, which works on a branch of its own
  # in a sandbox, and a gate at which you see its diff.
  # improve:
  #   agent: claude
  #   prompt: Make the README clearer for a newcomer.
  # review:
  #   needs: improve
  #   approve: Keep this change?
  #   redo: improve
`;

export function init(): Outcome {
  const created = writeNew(FILE, WORKFLOW);
  const next = columns([
    [cyan('praxis validate hello'), 'see what it may do'],
    [cyan('praxis run hello'), 'run it'],
    [cyan('praxis demo'), 'watch an agent, a crash and an approval'],
  ]);
  const first = created ? `Wrote ${FILE}.` : `${FILE} exists already, and was left as it is.`;
  return { json: { path: FILE, created }, text: () => lines(`${first}\n\nNext:`, indent(next.join('\n'))) };
}

function writeNew(path: string, content: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
