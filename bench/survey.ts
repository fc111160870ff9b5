// Every way of looking at a home or steering it, on a small home and on a large one.

import { execFileSync } from 'node:child_process';
import type { Praxis, Query, Work } from '../src/index.ts';
import { launch, linkTo } from '../test/web/browser.ts';
import { COMMAND, inLanes, timed, withPraxis, type Figure } from './support.ts';
import { chainOf, CWD, fanOutOf, outputOf } from './workflows.ts';

type Times = Map<string, [first: number, again: number]>;
type Tries = Record<string, () => unknown>;

const HOMES = [
  { closed: 3, members: 3 },
  { closed: 20_000, members: 20_000 },
];

function queries(praxis: Praxis, work: Work): Tries {
  const workOrderId = work.id;
  const whole = [
    'status',
    'why',
    'inputs',
    'history',
    'logs',
    'plan',
    'attempts',
    'ledgers',
    'spend',
    'runs',
    'milestones',
  ] as const;
  const all: Record<string, Query> = {
    ...Object.fromEntries(whole.map((type) => [type, { type, workOrderId }])),
    steps: { type: 'steps', workOrderId, step: 'all' },
    step: { type: 'step', workOrderId, step: 'all[2].one' },
    list: { type: 'list', filter: 'all' },
    inbox: { type: 'list', filter: 'inbox' },
    search: { type: 'list', filter: 'all', search: 'nothing has this name' },
    ...Object.fromEntries((['whoami', 'users', 'tokens', 'audit'] as const).map((type) => [type, { type }])),
  };
  return {
    ...Object.fromEntries(
      Object.entries(all).map(([name, query]) => [`The query ${name}`, () => praxis.query(query)]),
    ),
    'work.pause()': () => work.pause(),
    'work.resume()': () => work.resume(),
    'work.signal()': () => work.signal('unheard'),
    'A challenge': () => praxis.challenge({ type: 'approve', workOrderId }),
  };
}

function commands({ home }: Praxis, { id }: Work): Tries {
  const onOne = ['status', 'why', 'logs', 'history', 'report', 'verify'].map((name) => [name, id]);
  const lines = [...onOne, ['list'], ['list', '--open'], ['list', '--search', 'none'], ['inbox'], ['verify']];
  return Object.fromEntries(
    lines.map((words) => [
      `praxis ${words.join(' ').replace(id, 'ID')}`,
      () => execFileSync(process.execPath, [COMMAND, ...words, '--home', home.root], { maxBuffer: Infinity }),
    ]),
  );
}

async function timeAll(tries: Tries, times: Times): Promise<void> {
  for (const [name, attempt] of Object.entries(tries))
    times.set(name, [await timed(attempt), await timed(attempt)]);
}

/** Until the page has its answers and has drawn them. */
async function timePages({ home }: Praxis, { id }: Work, times: Times): Promise<void> {
  const tabs = ['', '/timeline', '/spend', '/runs', '/history', '/details'].map((tab) => `/work/${id}${tab}`);
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(await linkTo(home.root));
    await page.getByText('Live').last().waitFor();
    const open = async (path: string): Promise<void> => {
      await page.goto(new URL(path, page.url()).href);
      await page.getByText('Live').last().waitFor();
      await page
        .locator('.mantine-Skeleton-root, .mantine-Loader-root')
        .first()
        .waitFor({ state: 'detached' });
    };
    const paths = ['/', '/work', ...tabs, `/review/${id}?step=look`, '/start', '/schedules', '/settings'];
    await timeAll(
      Object.fromEntries(paths.map((path) => [`The page ${path.replace(id, 'ID')}`, () => open(path)])),
      times,
    );
  } finally {
    await browser.close();
  }
}

function surveyOf({ closed, members }: (typeof HOMES)[number]): Promise<Times> {
  return withPraxis(async (praxis) => {
    const steps = { all: fanOutOf(members), look: { needs: 'all', approve: 'Is it right?' } };
    const work = await praxis.run({ steps }, { cwd: CWD });
    await work.wait();
    await inLanes(closed, 100, () => outputOf(praxis, chainOf(2)));
    const times: Times = new Map();
    await timeAll({ ...queries(praxis, work), ...commands(praxis, work) }, times);
    await timePages(praxis, work, times);
    return times;
  });
}

export async function survey(): Promise<Figure[]> {
  const [small, large] = [await surveyOf(HOMES[0]!), await surveyOf(HOMES[1]!)];
  const ms = (value: number): string => `${Number(value.toPrecision(2))} ms`;
  return Array.from(large, ([name, [first, again]]) => ({
    name,
    measured: `${ms(small.get(name)![1])} in the small home, ${ms(again)} in the large one, ${ms(first)} there at first`,
  }));
}
