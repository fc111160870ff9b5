// Drives the real executor in a throwaway home.

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { createExecutor } from '../../src/host/executor.ts';
import type {
  AttemptResult,
  Executor,
  Job,
  Manifest,
  Permissions,
  Place,
  Prices,
  Report,
  Task,
} from '../../src/protocol/executor.ts';
import { artifactPath, homeLayout, type HomeLayout } from '../../src/protocol/home.ts';

export type TaskOptions = Partial<Omit<Task, 'permissions'>> & { permissions?: Partial<Permissions> };

export interface Started {
  task: Task;
  reports: Report[];
  result: Promise<AttemptResult>;
  stop(): Promise<AttemptResult>;
}

export const PATIENTLY = { timeout: 30_000, interval: 20 };

export class Bench {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-worker-')));
  readonly home: HomeLayout = homeLayout(join(this.root, 'praxis home'));
  readonly userHome = join(this.root, 'user');
  readonly project = join(this.root, 'my project');
  readonly executor: Executor;
  place: Place;

  constructor(overrides: Partial<Place> = {}, prices?: Prices) {
    this.executor = createExecutor(this.home, { hidden: [join(this.userHome, 'sockets')], prices });
    for (const folder of [this.home.root, this.userHome, this.project]) mkdirSync(folder);
    this.place = {
      workspace: { type: 'directory', path: this.project },
      folder: join(this.home.runs, 'run'),
      env: { PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`, HOME: this.userHome },
      confined: false,
      protect: [],
      moduleFolder: this.project,
      modules: {},
      modulesDigest: 'none',
      ...overrides,
    };
    onTestFinished(async () => {
      await this.executor.close();
      rmSync(this.root, { recursive: true, force: true });
    });
  }

  get workspace(): string {
    return this.place.workspace.path;
  }

  task(job: Job, options: TaskOptions = {}): Task {
    const attemptId = randomUUID();
    return {
      attemptId,
      operationId: `operation-${attemptId}`,
      workOrderId: 'order',
      step: 'step',
      job,
      place: this.place,
      credentials: {},
      handoffs: [],
      files: [],
      logFile: join(this.home.logs, `${attemptId}.log`),
      ...options,
      permissions: {
        access: 'write',
        network: false,
        secrets: [],
        read: [],
        write: [],
        ...options.permissions,
      },
    };
  }

  start(job: Job, options?: TaskOptions): Started {
    const task = this.task(job, options);
    const reports: Report[] = [];
    const result = new Promise<AttemptResult>((resolve) => {
      this.executor.start(task, (report) => {
        reports.push(report);
        if (report.type === 'ended') resolve(report.result);
      });
    });
    const stop = (): Promise<AttemptResult> => {
      this.executor.stop(task.attemptId);
      return result;
    };
    return { task, reports, result, stop };
  }

  run(job: Job, options?: TaskOptions): Promise<AttemptResult> {
    return this.start(job, options).result;
  }

  sh(command: string, options?: TaskOptions): Promise<AttemptResult> {
    return this.run(shell(command), options);
  }

  pin(modules: Record<string, string>): void {
    this.place = { ...this.place, modules, modulesDigest: randomUUID() };
  }

  stored(file: { digest: string } | undefined): Buffer {
    return readFileSync(artifactPath(this.home, file?.digest ?? 'missing'));
  }

  /** Git as the user would run it, in the project unless told otherwise. */
  git(args: string[], cwd = this.project): string {
    return execFileSync('git', args, { cwd, env: this.place.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Makes the project a repository with one commit, and gives that commit. */
  commitProject(files: Record<string, string> = { 'a.txt': 'one\n' }): string {
    write(this.userHome, { '.gitconfig': '[user]\nname = Ada\nemail = ada@example.com\n' });
    write(this.project, files);
    this.git(['init', '-b', 'main']);
    this.git(['add', '-A']);
    this.git(['commit', '-m', 'Begin']);
    return this.git(['rev-parse', 'HEAD']);
  }

  branchPlace(name: string, base?: string): Place {
    const path = join(this.home.workspaces, name);
    return {
      ...this.place,
      folder: join(this.home.runs, name),
      workspace: { type: 'branch', path, repository: this.project, branch: `praxis/${name}`, base },
    };
  }

  /** Makes a private clone, in which later steps run. */
  async useClone(name = 'work'): Promise<void> {
    const result = await this.run({ kind: 'clone', from: 'HEAD' }, { place: this.branchPlace(name) });
    expect(result).toMatchObject({ end: 'succeeded' });
    this.place = this.branchPlace(name, result.workspace?.commit);
  }
}

export function shell(command: string): Job & { kind: 'run' } {
  return { kind: 'run', command, env: {} };
}

export function write(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function read(...path: string[]): string {
  return readFileSync(join(...path), 'utf8');
}

export function handoff({ output, stored, artifacts }: AttemptResult): Manifest {
  return {
    handoffId: 'h',
    revision: 1,
    deliveryId: 'd',
    step: 'before',
    status: 'succeeded',
    output,
    stored,
    artifacts,
  };
}

export function errorOf(result: AttemptResult): string {
  return result.end === 'failed'
    ? `${result.error.kind}: ${result.error.message}`
    : `not failed but ${result.end}`;
}

/** Leaves its session, ignores SIGTERM, and adds to the file `ticks` for ever. */
export const STUBBORN_TICKER = `setsid sh -c 'trap "" TERM; while :; do echo >> ticks; sleep 0.02; done' >/dev/null 2>&1 &`;

function ticks(folder: string): number {
  return statSync(join(folder, 'ticks'), { throwIfNoEntry: false })?.size ?? 0;
}

export async function untilTicking(folder: string): Promise<void> {
  const before = ticks(folder);
  await expect.poll(() => ticks(folder), PATIENTLY).toBeGreaterThan(before);
}

export async function isTicking(folder: string): Promise<boolean> {
  const before = ticks(folder);
  await sleep(300);
  return ticks(folder) > before;
}
