import { expect, test } from 'vitest';
import { planOf, refusalOf, stepOf } from './support.ts';

const agents = {
  gemini: { acp: ['gemini', '--acp'] },
  opencode: { acp: ['/opt/bin/opencode', 'acp'] },
  own: { acp: ['own'], hosts: ['api.example.com'], secrets: ['OWN_KEY'] },
};

function workflow(step: object, entries: object = agents): object {
  return { agents: entries, steps: { work: { prompt: 'Do it.', ...step } } };
}

test.for<[object, boolean]>([
  [{ agent: 'codex' }, false],
  [{ agent: 'gemini' }, false],
  [{ agent: 'opencode', model: 'openai/gpt-5' }, false],
  [{ agent: 'opencode', model: 'openrouter/any' }, true],
  [{ agent: 'own' }, true],
])('%j is bound only by time: %s', ([step, unmetered]) => {
  expect('unmetered' in stepOf(planOf(workflow({ ...step, maxCost: '$1' })), 'work')).toBe(unmetered);
});

test.for<[object, string]>([
  [{ agent: 'own' }, '`maxCost`'],
  [{ agent: 'own', maxCost: '$1', tools: 'read' }, 'cannot be enforced'],
  [{ agent: 'own', maxCost: '$1', trust: 'repository' }, 'decides for itself'],
  [{ agent: 'opencode', model: 'gpt-5' }, 'with its provider'],
])('%j is refused', ([step, reason]) => {
  expect(refusalOf(workflow(step))).toContain(reason);
});

test('an agent borrows its own login only', () => {
  const keysOf = (step: object): string[] =>
    planOf(workflow(step)).credentials.filter((name) => name.endsWith('_KEY'));
  expect(keysOf({ agent: 'gemini' })).toEqual(['GEMINI_API_KEY']);
  expect(keysOf({ agent: 'own', maxCost: '$1' })).toEqual(['OWN_KEY']);
});

test('the hosts of an ACP agent are part of the contract', () => {
  const digestWith = (hosts: string[]): string =>
    planOf(workflow({ agent: 'own', maxCost: '$1' }, { own: { acp: ['own'], hosts } })).workflow
      .contractDigest;
  expect(digestWith(['a.example.com'])).not.toBe(digestWith(['b.example.com']));
});
