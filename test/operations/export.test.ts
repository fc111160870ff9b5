import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { checkExport, exportOrder } from '../../src/host/export.ts';
import { praxis } from '../support/cli.ts';
import { refusal, stepOf, World } from '../support/world.ts';
import { fileOf, gc, making } from './gc-support.ts';

const WORKFLOW = {
  name: 'release',
  steps: {
    make: making('one'),
    empty: { run: 'touch "$PRAXIS_ARTIFACTS/empty"; printf "a\\342\\200\\250b"', maxCost: '$0.25' },
    large: { run: "head -c 2000000 /dev/zero | tr '\\0' x" },
    child: { workflow: 'child.json' },
    gate: { needs: ['make', 'empty', 'large', 'child'], approve: 'Ship it?' },
  },
};
const files = { 'child.json': JSON.stringify({ steps: { nap: { wait: { for: '1ms' } } } }) };

const exporting = ({ home, cwd }: World, workOrderId: string, out?: string) =>
  exportOrder({ type: 'export', home, cwd, workOrderId, out });

test('an export verifies with no home, whether the work is open, closed or archived', async () => {
  const world = await World.create({ files });
  const { work, status } = await world.run(WORKFLOW);
  const child = stepOf(status, 'child').childWorkOrderId!;
  expect(await exporting(world, child, 'open.gz')).toMatchObject({ workOrderId: work.id, outcome: 'OPEN' });
  await world.approve(work);
  const { file, ...closed } = JSON.parse((await praxis(['export', work.id, '--json'], world)).stdout);
  expect(file).toBe(join(world.cwd, `${work.id}.audit.jsonl.gz`));
  expect(closed).toMatchObject({
    name: 'release',
    outcome: 'COMPLETED',
    cost: '250000',
    files: { included: 3, absent: 0 },
  });
  const nowhere = join(world.root, 'nowhere');
  const checked = await praxis(['verify', '--file', file, '--json'], {
    home: nowhere,
    env: { PRAXIS_URL: 'not a server' },
  });
  expect([checked.code, JSON.parse(checked.stdout), existsSync(nowhere)]).toEqual([
    0,
    { ...closed, problems: [] },
    false,
  ]);
  await expect(exporting(world, work.id)).rejects.toMatchObject(refusal('INVALID_INPUT', 'exists already'));
  await expect(exporting(world, 'unknown')).rejects.toMatchObject(refusal('NOT_FOUND'));

  await gc(world);
  const reclaimed = { ...closed, files: { included: 0, absent: 3 } };
  expect(await checkExport(join(world.praxis.home.archive, `${work.id}.audit.jsonl.gz`))).toEqual(reclaimed);
  await world.decide({ type: 'invalidate', workOrderId: work.id, reason: 'It broke.' });
  expect(await exporting(world, work.id, 'later.gz')).toMatchObject({
    outcome: 'INVALIDATED',
    journalRows: closed.journalRows + 1,
  });
});

test('whatever is changed in an export is found, and damaged work is not exported', async () => {
  const world = await World.create({ files });
  const { work } = await world.run(WORKFLOW);
  await world.approve(work);
  const { file } = await exporting(world, work.id);
  const bytes = readFileSync(file);
  const lines = gunzipSync(bytes).toString().trimEnd().split('\n');
  const lastRow = lines.findLastIndex((line) => line.startsWith('{"seq"'));
  const edited = (from: string | RegExp, to: string) => lines.join('\n').replace(from, to);
  const without = (index: number) => lines.toSpliced(index, 1).join('\n');
  const harms: [content: string | Buffer, problem: RegExp][] = [
    [edited('\\"approved\\"', '\\"rejected\\"'), /Row \d+ of the journal is missing or altered/],
    [edited(work.id, 'another1'), /Row 1 of the journal is missing or altered/],
    [edited('Ship it?', 'Sink it?'), /document in line 2 is altered/],
    [edited('"base64":"b25l"', '"base64":"dHdv"'), /stored file \w+ is altered/],
    [edited('{"end"', '{"file":"other","base64":""}\n{"end"'), /does not name/],
    [
      without(lines.findIndex((line) => line.startsWith(`{"document":"${work.id}/`))),
      /the document .* is missing/,
    ],
    [without(lastRow), /Row \d+ of the journal is missing/],
    [lines.slice(0, lastRow).join('\n'), /cut off after row/],
    [[...lines, lines[lastRow]].join('\n'), /comes after its end/],
    [lines.with(3, '[').join('\n'), /Line 4 is malformed/],
    ['{}', /does not begin as praxis-audit\/1/],
    [bytes.subarray(0, -20), /not a whole gzip file/],
    [Buffer.from('plain text'), /not a whole gzip file/],
  ];
  for (const [content, problem] of harms) {
    writeFileSync(file, typeof content === 'string' ? gzipSync(content) : content);
    expect(await checkExport(file)).toEqual({ problem: expect.stringMatching(problem) });
  }
  expect(await praxis(['verify', '--file', file], world)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('✗'),
  });
  await expect(checkExport(world.cwd)).rejects.toMatchObject(refusal('INVALID_INPUT', 'not a file'));

  world.damaged = true;
  const before = readdirSync(world.cwd);
  rmSync(fileOf(world, 'one'));
  writeFileSync(fileOf(world, 'one'), 'two');
  await expect(exporting(world, work.id, 'bad.gz')).rejects.toMatchObject(refusal('INTERNAL', 'is altered'));
  expect(readdirSync(world.cwd)).toEqual(before);
});
