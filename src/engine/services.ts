// Tells the workers how long to keep what a step with `serves` has left running.

import { hash } from 'node:crypto';
import { join } from 'node:path';
import { stepPath } from '../core/names.ts';
import type { Node, Tree } from '../core/state.ts';
import { effectOf } from '../core/tree.ts';
import type { Service, Task } from '../protocol/executor.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { RunStep } from '../workflow/plan.ts';
import { runFolder } from './places.ts';

const servedIds = ({ step }: Node): string[] | undefined => (step.kind === 'run' ? step.serves : undefined);

function named(tree: Tree, node: Node, id: string): Node | undefined {
  return tree.nodes.get(stepPath(node.parent!, id));
}

function isWanted(tree: Tree, server: Node | undefined): boolean {
  if (!server || server.phase === 'pending' || server.phase === 'held') return false;
  if (server.phase !== 'ended') return true;
  return (servedIds(server) ?? []).some((id) => (named(tree, server, id)?.phase ?? 'ended') !== 'ended');
}

export class Services {
  readonly #home: HomeLayout;
  /** By root, the records of the services that a worker may hold, each with its step's path. */
  readonly #kept = new Map<string, Map<string, string>>();

  constructor(home: HomeLayout) {
    this.#home = home;
  }

  get count(): number {
    return this.#kept.size;
  }

  /** The service that an attempt of this step starts, and those that it relies on. */
  of(tree: Tree, node: Node): Pick<Task, 'serves' | 'services'> | undefined {
    let services: Service[] | undefined;
    for (let at = node; at.parent; at = at.parent) {
      for (const id of at.step.servedBy ?? []) {
        const server = named(tree, at, id);
        if (server?.ending?.status === 'succeeded') (services ??= []).push(this.#keep(tree, server));
      }
    }
    const isServer = servedIds(node) && node.task!.attempt!.purpose !== 'check';
    if (isServer) return { serves: this.#keep(tree, node).record, services };
    return services && { services };
  }

  /** The records of the tree's services that no step needs any longer. Each is given once. */
  unwanted(tree: Tree): string[] | undefined {
    const kept = this.#kept.get(tree.id);
    if (!kept) return undefined;
    const records = [...kept.keys()].filter((record) => !isWanted(tree, tree.nodes.get(kept.get(record)!)));
    for (const record of records) kept.delete(record);
    if (kept.size === 0) this.#kept.delete(tree.id);
    return records;
  }

  #keep(tree: Tree, server: Node): Service {
    const step = server.step as RunStep;
    const record = join(runFolder(this.#home, server.run), 'services', hash('sha256', server.path));
    this.#kept.set(tree.id, (this.#kept.get(tree.id) ?? new Map<string, string>()).set(record, server.path));
    const repeatable = effectOf(tree, step) !== 'external';
    return { step: server.path, record, repeatable, timeoutMs: step.timeoutMs! };
  }
}
