import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Team } from '../access/team.ts';
import { ROOT } from '../support/docs.ts';
import { needs } from '../support/needs.ts';
import { freePort } from '../support/ports.ts';
import { eventually, untilFile, World } from '../support/world.ts';
import { metricsOf, scrape } from './telemetry-rig.ts';

const ALERTS = join(ROOT, 'examples', 'prometheus', 'alerts.yml');
const HOUR = 3_600_000;
const GATE = { review: { approve: 'Go on?' } };
const LOST = { publish: { run: 'kill -9 $$' } };
const NEARLY_SPENT = {
  limits: { cost: '$1.10', reserve: '$0.10' },
  steps: { pay: { run: 'true', maxCost: '$0.95' }, review: { needs: 'pay', ...GATE.review } },
};

const doc = (name: string): string => readFileSync(join(ROOT, 'docs', name), 'utf8');
const promtool = (args: string[], input?: string): string =>
  execFileSync('promtool', args, { input, encoding: 'utf8', stdio: 'pipe' });

test('gauges follow the work, and are right after a restart; the series never change', async () => {
  const world = await World.create();
  const series = Object.keys(await metricsOf(world));
  await world.run({ steps: { ok: { run: 'true' } } });
  const paid = await world.run(NEARLY_SPENT);
  const lost = await world.run({ steps: { publish: { ...LOST.publish, maxCost: '$2' } } });
  const gauges = {
    'praxis_open_work_orders{state="WAITING"}': 2,
    'praxis_holds{reason="UNKNOWN_EFFECT"}': 1,
    'praxis_highest_budget_spent_ratio{limit="cost"}': 0.95,
    praxis_work_orders_at_gate: 1,
    praxis_store_up: 1,
  };
  expect(await metricsOf(world)).toMatchObject({
    ...gauges,
    'praxis_attempts_total{end="succeeded"}': 2,
    'praxis_attempts_total{end="interrupted"}': 1,
    'praxis_runs_total{state="COMPLETED"}': 1,
    'praxis_holds_raised_total{reason="UNKNOWN_EFFECT"}': 1,
    praxis_cost_dollars_total: 0.95,
  });

  await world.restart(5 * HOUR);
  const later = await metricsOf(world);
  expect(later).toMatchObject({ ...gauges, praxis_cost_dollars_total: 0 });
  for (const age of [
    'praxis_oldest_hold_age_seconds{reason="UNKNOWN_EFFECT"}',
    'praxis_oldest_gate_age_seconds',
  ])
    expect(later[age]! / 3600).toBeCloseTo(5, 1);

  await world.approve(paid.work);
  await world.decide({
    type: 'reconcile',
    workOrderId: lost.work.id,
    steps: ['publish'],
    applied: true,
    note: 'Seen.',
  });
  await lost.work.wait();
  const last = await metricsOf(world);
  expect(last).toMatchObject({
    ...Object.fromEntries(Object.keys(gauges).map((name) => [name, 0])),
    praxis_store_up: 1,
    praxis_cost_dollars_total: 2,
  });
  expect(Object.keys(last)).toEqual(series);
  for (const name of series) expect(doc('observability.md')).toContain(`\`${name.split('{')[0]}\``);
});

test('work that is not in memory counts, also when it changes during the first scrape', async () => {
  const world = await World.create();
  const works = await Promise.all(Array.from({ length: 600 }, () => world.start({ steps: GATE })));
  await world.restart();
  await Promise.all([metricsOf(world), ...works.slice(0, 50).map((work) => work.cancel())]);
  expect(await metricsOf(world)).toMatchObject({
    'praxis_open_work_orders{state="WAITING"}': 550,
    praxis_work_orders_at_gate: 550,
  });
});

test('more holds than a list shows do not hide an unknown effect', async () => {
  const world = await World.create({
    files: { 'fail.mjs': 'export const fail = () => { throw new Error(); };' },
  });
  const work = await world.start({
    steps: {
      many: {
        each: JSON.stringify([...Array(120).keys()]),
        parallel: 120,
        steps: { a: { call: './fail.mjs#fail' } },
      },
      publish: { run: `${untilFile('go')}; ${LOST.publish.run}` },
    },
  });
  const failed = { 'praxis_holds{reason="STEP_FAILED"}': 120 };
  await eventually(async () =>
    expect(await metricsOf(world)).toMatchObject({ ...failed, 'praxis_free_slots{kind="run"}': 15 }),
  );
  world.write('go', '');
  await work.wait();
  await world.restart();
  expect(await metricsOf(world)).toMatchObject({ ...failed, 'praxis_holds{reason="UNKNOWN_EFFECT"}': 1 });
});

test('metrics take a token that may read every work order, and is no agent', async () => {
  const team = await Team.create();
  const { id } = await team.run(team.world.praxis, { steps: GATE });
  const statusWith = async (token: string) => (await scrape(team.world, token)).status;
  const viewer = await team.token({ role: 'viewer' });
  expect(await statusWith(viewer.token)).toBe(200);
  expect(await statusWith('')).toBe(401);
  expect(await statusWith(team.homeToken('agent'))).toBe(403);
  expect(await statusWith((await team.token({ onlyWorkOrder: id })).token)).toBe(403);
  await viewer.praxis.command({ type: 'token.revoke', tokenId: viewer.tokenId });
  expect(await statusWith(viewer.token)).toBe(401);
});

test('promtool accepts the metrics and the alert rules, and the rules pass their tests', async (context) => {
  needs(context, 'prometheus');
  promtool(['check', 'metrics'], await (await scrape(await World.create())).text());
  expect(promtool(['check', 'rules', ALERTS])).toContain('SUCCESS: 5 rules');
  expect(promtool(['test', 'rules', join(import.meta.dirname, 'metrics-alerts.yml')])).toContain('SUCCESS');
});

test('a real Prometheus, set up as the guide says, raises the alerts', async (context) => {
  needs(context, 'prometheus');
  const [port, own] = [await freePort(), await freePort()];
  const team = await Team.create({ config: `port: ${port}` });
  const { world } = team;
  await world.run(NEARLY_SPENT);
  await world.run({ steps: LOST });
  writeFileSync(join(world.cwd, 'praxis.token'), (await team.token({ role: 'viewer' })).token);
  world.moveClock(5 * HOUR);
  copyFileSync(ALERTS, join(world.cwd, 'alerts.yml'));
  const shown = /```yaml\n(# prometheus.yml.*?)```/s.exec(doc('operations.md'))![1]!;
  const fast = 'global: { scrape_interval: 1s, evaluation_interval: 1s }\n';
  world.write('prometheus.yml', fast + shown.replace(/localhost:\d+/, `127.0.0.1:${port}`));
  const flags = [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=data',
    `--web.listen-address=127.0.0.1:${own}`,
  ];
  const prometheus = spawn('prometheus', flags, {
    cwd: world.cwd,
    env: { PATH: process.env.PATH },
    stdio: 'ignore',
  });
  const gone = once(prometheus, 'exit');
  onTestFinished(async () => {
    prometheus.kill('SIGKILL');
    await gone;
  });
  await eventually(async () => {
    const { data } = (await (await fetch(`http://127.0.0.1:${own}/api/v1/alerts`)).json()) as {
      data: { alerts: { state: string; labels: { alertname: string } }[] };
    };
    expect(data.alerts.map(({ labels, state }) => `${labels.alertname} ${state}`).toSorted()).toEqual([
      'PraxisBudgetNearlySpent firing',
      'PraxisLongHold firing',
      'PraxisUnknownEffect firing',
    ]);
  });
});
