import { join } from 'node:path';
import type { ErrorBody } from './errors.ts';

export interface HomeLayout {
  root: string;
  config: string;
  database: string;
  /** Ties the home to its PostgreSQL database. */
  databaseMark: string;
  lock: string;
  /** Names the running coordinator and its socket. */
  address: string;
  /** The loopback port that it last had. */
  port: string;
  operatorToken: string;
  agentToken: string;
  coordinatorLog: string;
  artifacts: string;
  logs: string;
  runs: string;
  workspaces: string;
  /** For each private clone, the record of which step wrote what. */
  writes: string;
  archive: string;
  gcLock: string;
  /** Exists from the start of a restore to its end. */
  restoring: string;
}

export interface CoordinatorAddress {
  pid: number;
  socket: string;
  /** On loopback. */
  url: string;
}

export function homeLayout(root: string): HomeLayout {
  return {
    root,
    config: join(root, 'config.yaml'),
    database: join(root, 'praxis.db'),
    databaseMark: join(root, 'database.mark'),
    lock: join(root, 'coordinator.lock'),
    address: join(root, 'coordinator.json'),
    port: join(root, 'port'),
    operatorToken: join(root, 'operator.token'),
    agentToken: join(root, 'agent.token'),
    coordinatorLog: join(root, 'coordinator.log'),
    artifacts: join(root, 'artifacts'),
    logs: join(root, 'logs'),
    runs: join(root, 'runs'),
    workspaces: join(root, 'workspaces'),
    writes: join(root, 'writes'),
    archive: join(root, 'archive'),
    gcLock: join(root, 'gc.lock'),
    restoring: join(root, 'restoring'),
  };
}

export function artifactPath(home: HomeLayout, digest: string): string {
  return join(home.artifacts, digest.slice(0, 2), digest);
}

/** What a coordinator tells the process that launched it: nothing once it listens, or why it will not. */
export type Greeting = Partial<ErrorBody>;
