// What commands, functions, agents and the engine's own tasks have in common.

import { hash } from 'node:crypto';
import { LENT_VARIABLES, loginVariables } from '../agent-programs.ts';
import type { AgentProgram, Permissions, TaskStep } from '../plan.ts';
import type { Effect } from '../vocabulary.ts';
import type { Basics } from './basics.ts';
import type { WrittenPermissions, WrittenTask } from './format.ts';
import { compileSchema } from './schemas.ts';
import type { Reach, Scope } from './scope.ts';
import type { Site } from './site.ts';

const DEFAULT_TIMEOUT_MS = 3_600_000;

type Shared = keyof TaskStep;
/** The keys that belong to one kind of task. */
export type Work<Kind extends TaskStep = TaskStep> = Kind extends unknown
  ? Omit<Kind, Exclude<Shared, 'kind'>>
  : never;

type TaskSettings = WrittenPermissions &
  Pick<WrittenTask, 'effect' | 'retries' | 'stop' | 'check' | 'maxCost' | 'schema'>;

export interface TaskDraft {
  basics: Basics;
  work: Work;
  settings: TaskSettings;
  /** What else decides what the task does, such as the source of its module. */
  context?: unknown;
}

export function compileTask(
  { basics, work, settings, context }: TaskDraft,
  scope: Scope,
  site: Site,
): TaskStep {
  const permissions = permissionsOf(settings);
  const outside = outsideReach(permissions, scope.build.confined);
  const effect: Effect =
    settings.effect ?? (outside ? 'external' : permissions.access === 'write' ? 'workspace' : 'none');
  const { retries = 0, stop, check, maxCost } = settings;
  if (retries > 0 && effect === 'external') {
    const cause = settings.effect ? 'it is declared so' : outside;
    site
      .at('retries')
      .report(
        `\`retries\` could repeat an outside effect: this step's \`effect\` is \`external\`, because ${cause}. If running it twice is safe, declare \`effect: idempotent\`.`,
      );
  }
  lend(permissions, work.kind === 'agent' ? work.program : undefined, scope);

  const schema = compileSchema(settings.schema, site);
  const meaning = JSON.stringify([work, permissions, settings.effect, schema, context]);
  scope.build.sources.spend(meaning.length, site);
  const task: TaskStep = {
    timeoutMs: DEFAULT_TIMEOUT_MS,
    ...basics,
    ...work,
    digest: hash('sha256', meaning),
    permissions,
    effect,
    effectDeclared: settings.effect !== undefined,
    retries,
    ...schema,
  };
  if (stop) task.stop = stop;
  if (check) task.check = check;
  if (maxCost) task.maxCost = maxCost;
  return task;
}

/** A step's own permission keys replace those of the branches around it. */
export function inherit(defaults: WrittenPermissions, own: WrittenPermissions): WrittenPermissions {
  return {
    access: own.access ?? defaults.access,
    network: own.network ?? defaults.network,
    secrets: own.secrets ?? defaults.secrets,
    read: own.read ?? defaults.read,
    write: own.write ?? defaults.write,
  };
}

function permissionsOf({
  access = 'write',
  network,
  secrets = [],
  read = [],
  write = [],
}: WrittenPermissions): Permissions {
  const hosts = Array.isArray(network) ? network.length > 0 && network.toSorted() : network;
  return {
    access,
    network: hosts ?? secrets.length > 0,
    secrets: secrets.toSorted(),
    read: read.toSorted(),
    write: write.toSorted(),
  };
}

/** Why the step can change something outside its workspace, if it can. An agent's provider does not count. */
function outsideReach(permissions: Permissions, confined: boolean): string | undefined {
  if (!confined) return 'nothing confines it (`sandbox: true` would)';
  if (permissions.secrets.length > 0) return 'it has `secrets`';
  if (permissions.network) return 'it reaches the network';
  return permissions.write.length > 0 ? 'it has `write` paths' : undefined;
}

function lend(permissions: Permissions, program: AgentProgram | undefined, { build, reaches }: Scope): void {
  const borrow = (names: readonly string[]): void => names.forEach((name) => build.credentials.add(name));
  for (const secret of permissions.secrets) {
    borrow(secret === 'git' || secret === 'gh' ? LENT_VARIABLES[secret] : [secret]);
  }
  const hasProvider = program !== undefined && program.type !== 'command';
  if (hasProvider) borrow(loginVariables(program));
  if (hasProvider || permissions.network) borrow(LENT_VARIABLES.network);
  for (const reach of reaches) widen(reach, permissions);
  if (program?.type !== 'acp') return;
  // What a workflow itself gives an agent's program belongs to the contract too.
  const { hosts = [], secrets = [], read = [] } = program;
  for (const reach of reaches) widen(reach, { ...permissions, network: hosts, secrets, read });
}

function widen(reach: Reach, { access, network, secrets, read, write }: Permissions): void {
  reach.access.add(access);
  if (network === true) reach.network.add(true);
  else if (network) for (const host of network) reach.network.add(host);
  for (const secret of secrets) reach.secrets.add(secret);
  for (const path of read) reach.read.add(path);
  for (const path of write) reach.write.add(path);
}

export function emptyReach(): Reach {
  return { access: new Set(), network: new Set(), secrets: new Set(), read: new Set(), write: new Set() };
}

/** The union as plain data, in which a wider permission swallows the narrower ones. */
export function summarizeReach(reach: Reach): Permissions {
  const hosts = [...reach.network].filter((host) => host !== true);
  return permissionsOf({
    access: (['write', 'read'] as const).find((access) => reach.access.has(access)) ?? 'none',
    network: reach.network.has(true) || hosts,
    secrets: [...reach.secrets],
    read: [...reach.read],
    write: [...reach.write],
  });
}
