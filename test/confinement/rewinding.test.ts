// What a change does to the files of a private clone.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import type { Status, Work } from '../../src/index.ts';
import { edit } from '../support/changes.ts';
import { needs } from '../support/needs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, git, holdsOf, stepOf, untilFile, World } from '../support/world.ts';

const FILES = {
  '.gitignore': '*.tmp\n',
  notes: 'begin\n',
  poem: 'one\ntwo\nthree\nfour\nfive\n',
  'write.mjs': `import fs from 'node:fs'; export default (name) => { fs.writeFileSync(name, 'called'); throw new Error('no'); };`,
};
const run = (command: string, needed?: string): object => ({
  run: command,
  needs: needed,
  effect: 'workspace',
});
const rest = (...needed: string[]): object => ({ needs: needed, wait: { signal: 'go' } });

describe.for([false, true])('confined: %s', { timeout: 120_000 }, (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  async function begin(steps: object) {
    const world = await World.create({ git: true, files: FILES });
    const agent = scriptedAgent(`fs.writeFileSync(prompt, 'by the agent'); return 'done';`);
    const workflow = (body: object): object => ({
      ...agent,
      sandbox: true,
      workspace: 'branch',
      steps: body,
    });
    const work = await (confined ? world.start(workflow(steps)) : world.startUnconfined(workflow(steps)));
    const change = async (next: object): Promise<void> => {
      await world.decide(await edit(world, work, workflow(next)));
    };
    const refs = (): string[] =>
      git(world.cwd, 'for-each-ref', '--format=%(refname)', 'refs/praxis/stale').split('\n');
    const filesAt = (ref: string): Record<string, string> =>
      Object.fromEntries(
        git(world.cwd, 'ls-tree', '-r', '-z', '--name-only', ref)
          .split('\0')
          .filter((name) => name && name !== '.gitignore' && name !== 'write.mjs')
          .map((name) => [name, git(world.cwd, 'show', `${ref}:${name}`)]),
      );
    return { world, work, change, refs, filesAt };
  }

  async function rewindLog(world: World, work: Work): Promise<string> {
    const { logs } = await world.praxis.query({ type: 'logs', workOrderId: work.id, step: '@workspace' });
    return text(await world.praxis.log(logs.at(-1)!.attemptId));
  }

  const cloneOf = (status: Status, name = ''): string => join(status.workspace!.path, name);
  const untouched = { notes: 'begin', poem: FILES.poem.trim() };

  test('what stale agents, commands and failed functions wrote goes, and is saved under a ref', async () => {
    const steps = (word: string): object => ({
      first: run('echo first >> notes'),
      agent: { needs: 'first', agent: 'scripted', prompt: `${word} é.txt`, effect: 'workspace' },
      append: run(`echo ${word} >> notes; [ ${word} = good ] || rm poem`, 'agent'),
      call: {
        needs: 'append',
        call: './write.mjs',
        with: `${word}.out`,
        effect: 'workspace',
        onFailure: 'continue',
      },
      rest: rest('call'),
    });
    const { world, work, change, refs, filesAt } = await begin(steps('bad'));
    const before = await work.wait();
    await change(steps('good'));
    const after = await work.wait();
    expect([holdsOf(after), stepOf(after, 'first').attempts, after.workspace]).toEqual([
      [],
      1,
      before.workspace,
    ]);
    expect(refs().map(filesAt)).toEqual([
      { notes: 'begin\nfirst\nbad', 'bad é.txt': 'by the agent', 'bad.out': 'called' },
    ]);
    expect(git(cloneOf(after), 'rev-parse', refs()[0]!)).toBe(git(world.cwd, 'rev-parse', refs()[0]!));

    // Going back takes back the second revision's work, and none of the first's again.
    await change(steps('bad'));
    await work.wait();
    await change(steps('good'));
    await work.wait();
    await work.signal('go');
    expect(filesAt((await work.wait()).workspace!.branch!)).toEqual({
      ...untouched,
      notes: 'begin\nfirst\ngood',
      'good é.txt': 'by the agent',
      'good.out': 'called',
    });
    expect(refs()).toHaveLength(3);
  });

  test('a removed step is taken out from under later work, unless the two conflict', async () => {
    const edit = (from: string, to: string): string => `sed s/${from}/${to}/ poem > x.tmp; cat x.tmp > poem`;
    const kept = {
      hear: { wait: { signal: 'later' } },
      later: run(`${edit('five', 'FIVE')}; echo later >> notes; echo mine > fought; echo y > own`, 'hear'),
      rest: rest('later'),
    };
    const gone = run(`${edit('one', 'ONE')}; echo gone >> notes; echo x > fought; mkdir a; echo x > a/b`);
    const { world, work, change, filesAt } = await begin({ ...kept, gone });
    await work.wait();
    await work.signal('later');
    await work.wait();
    await change(kept);
    const status = await work.wait();
    expect(filesAt(status.workspace!.branch!)).toEqual({
      poem: 'one\ntwo\nthree\nfour\nFIVE',
      notes: 'begin\nlater',
      fought: 'mine',
      own: 'y',
    });
    expect([holdsOf(status), existsSync(cloneOf(status, 'a'))]).toEqual([[], false]);
    expect(git(cloneOf(status), 'status', '--porcelain')).toBe('');
    expect(await rewindLog(world, work)).toContain('later work conflicts: fought');
  });

  test('a file that changed while a kept step also ran stays, until that step is stale too', async () => {
    const kept = { side: run(`echo kept > side; ${untilFile('late')}`), rest: rest() };
    const stale = run(
      `${untilFile('side')}; ${untilFile('one.tmp')}; echo x > late; ${untilFile('two.tmp')}; echo x > alone`,
    );
    const { world, work, change, filesAt } = await begin({ ...kept, stale });
    const running = await world.reaches(work, 'stale', 'running');
    writeFileSync(cloneOf(running, 'one.tmp'), '');
    await world.reaches(work, 'side', 'succeeded');
    writeFileSync(cloneOf(running, 'two.tmp'), '');
    await work.wait();
    await change(kept);
    const branch = (await work.wait()).workspace!.branch!;
    expect(filesAt(branch)).toEqual({ ...untouched, side: 'kept', late: 'x' });
    expect(await rewindLog(world, work)).toMatch(/a kept step ran at the same time.*: .*late/);
    await change({ rest: kept.rest });
    await work.wait();
    expect(filesAt(branch)).toEqual(untouched);
  });

  test('the rewind waits for a kept step that is still running', async () => {
    const kept = {
      hear: { wait: { signal: 'later' } },
      slow: run(`echo half > slow; ${untilFile('go.tmp')}; echo whole >> slow`, 'hear'),
      rest: rest('slow'),
    };
    const { work, change, filesAt } = await begin({ ...kept, gone: run('echo x > gone') });
    const status = await work.wait();
    await work.signal('later');
    await eventually(() => expect(existsSync(cloneOf(status, 'slow'))).toBe(true));
    await change(kept);
    writeFileSync(cloneOf(status, 'go.tmp'), '');
    await work.wait();
    expect(filesAt(status.workspace!.branch!)).toEqual({ ...untouched, slow: 'half\nwhole' });
  });

  test("ignored files and a person's edits are never taken back or overwritten", async () => {
    const kept = { hear: { wait: { signal: 'later' } }, rest: rest() };
    const gone = run('rm poem; mkdir poem; echo x > poem/part; echo dear > poem/cache.tmp', 'hear');
    const { world, work, change, filesAt } = await begin({ ...kept, gone });
    const status = await work.wait();
    writeFileSync(cloneOf(status, 'by hand'), 'mine');
    await work.signal('later');
    await work.wait();
    await change(kept);
    expect(holdsOf(await work.wait())).toEqual([]);
    expect(filesAt(status.workspace!.branch!)).toEqual({ notes: 'begin', 'by hand': 'mine' });
    expect(readFileSync(cloneOf(status, 'poem/cache.tmp'), 'utf8')).toBe('dear\n');
    expect(await rewindLog(world, work)).toContain('conflicts: poem');
  });

  test("each member's own clone is rewound", async () => {
    const steps = (word: string): object => ({
      all: {
        each: '[1, 2]',
        workspace: 'branch',
        steps: { first: run('echo first >> notes'), second: run(`echo ${word} >> notes`, 'first') },
      },
      rest: rest('all'),
    });
    const { work, change, refs, filesAt } = await begin(steps('bad'));
    await work.wait();
    await change(steps('good'));
    const status = await work.wait();
    const notesAt = (ref: string): string | undefined => filesAt(ref).notes;
    expect(['all[0]', 'all[1]'].map((path) => notesAt(stepOf(status, path).branch!))).toEqual(
      Array(2).fill('begin\nfirst\ngood'),
    );
    expect(refs().map(notesAt)).toEqual(Array(2).fill('begin\nfirst\nbad'));
  });
});
