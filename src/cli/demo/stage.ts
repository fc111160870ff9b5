// The demo's throwaway repository, remote and workflow.

import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { PraxisError } from '../../protocol/errors.ts';
import { programFile } from '../../protocol/installation.ts';
import { FEEDBACK_LABEL, SOURCE_FILE, TEST, VERSIONS } from './script.ts';

const AGENT = programFile('cli/demo/agent');

export class Stage {
  readonly folder: string;
  readonly repository: string;
  /** The user's own git settings stay out, and `node` is the one that runs Praxis. */
  readonly env: Record<string, string>;
  readonly #remote: string;

  constructor(folder: string) {
    this.folder = folder;
    this.repository = join(folder, 'project');
    this.#remote = join(folder, 'remote.git');
    this.env = { HOME: folder, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
  }

  build(): void {
    mkdirSync(this.repository);
    writeFileSync(join(this.repository, SOURCE_FILE), VERSIONS.broken);
    writeFileSync(join(this.repository, 'slug.test.mjs'), TEST);
    this.#git('init', '--bare', this.#remote);
    this.#git('init');
    this.#git('config', 'user.name', 'Praxis demo');
    this.#git('config', 'user.email', 'demo@example.invalid');
    this.#git('remote', 'add', 'origin', this.#remote);
    this.#git('add', '.');
    this.#git('commit', '--message', 'Add a slug function, and a test that it fails');
  }

  /** The commit that the remote has for `branch`, or an empty text. */
  pushed(branch: string): string {
    return this.#git('ls-remote', 'origin', `refs/heads/${branch}`).split('\t')[0]!;
  }

  /** Without a sandbox the engine cannot derive effects, so the steps that may safely run again say so. */
  workflow(): object {
    const prompt = `Make the test pass.\n\${{ previous.test.log }}\n${FEEDBACK_LABEL} \${{ feedback }}`;
    return {
      name: 'demo',
      agents: { scripted: { command: [process.execPath, AGENT, this.folder] } },
      limits: { cost: '$2' },
      steps: {
        fix: {
          loop: { max: 3, until: 'steps.test.exitCode == 0' },
          steps: {
            code: { agent: 'scripted', prompt, effect: 'workspace' },
            test: { needs: 'code', run: 'node --test', onFailure: 'continue', effect: 'workspace' },
          },
        },
        review: { needs: 'fix', approve: 'Publish this change?', redo: 'fix' },
        publish: { needs: 'review', run: 'git push --quiet origin HEAD', secrets: ['git'] },
      },
      accept: { checks: { tests: 'node --test' } },
    };
  }

  #git(...args: string[]): string {
    const env = { ...this.env, GIT_CONFIG_NOSYSTEM: '1' };
    try {
      return execFileSync('git', args, { cwd: this.repository, env, encoding: 'utf8', stdio: 'pipe' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      throw new PraxisError(
        'UNAVAILABLE',
        'The demo needs git, and there is none on the PATH. Install it first.',
      );
    }
  }
}
