import { oneLine, readable } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { columns, paragraphs } from '../text/layout.ts';
import { dim, green, red, yellow } from '../text/style.ts';

export interface Check {
  name: string;
  /** Only `broken` stops runs. `absent` is something that one can do without. */
  state: 'ok' | 'absent' | 'warning' | 'broken';
  /** What was found, or the fix. */
  detail: string;
}

const MARKS: Record<Check['state'], () => string> = {
  ok: () => green('✓'),
  absent: () => dim('–'),
  warning: () => yellow('!'),
  broken: () => red('✗'),
};

/** Long lines are left for the terminal to wrap, so that a command in one can be copied whole. */
export function renderChecks(checks: Check[]): string {
  const rows = checks.flatMap(({ name, state, detail }) =>
    addressed(readable(detail))
      .split('\n')
      .map((line, at) => [at === 0 ? `${MARKS[state]()} ${oneLine(name)}` : '', line]),
  );
  const broken = checks.filter(({ state }) => state === 'broken').length;
  const verdict =
    broken === 0 ? 'Nothing that runs need is broken.' : `Mend ${count(broken, 'thing')}, marked ✗.`;
  return paragraphs(columns(rows).join('\n'), verdict);
}
