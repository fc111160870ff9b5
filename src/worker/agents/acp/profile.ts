import type { Mounts } from '../../sandbox/mounts.ts';
import type { Relay } from '../relay/relay.ts';

/** What the protocol has no words for: how one program is logged in, metered and held to its step. */
export interface Profile {
  args?: string[];
  env: Record<string, string>;
  hosts?: string[];
  relay?: Relay;
  /** The step's `model` has been passed on here, and need not be offered over the protocol. */
  setsModel?: boolean;
  /** It drops a canceled prompt from its saved history, with all the work since, so it is killed instead. */
  forgetsOnCancel?: boolean;
  mount?(mounts: Mounts): void;
}
