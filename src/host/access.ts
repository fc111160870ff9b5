// The identity provider and the policy that the config names.

import { readFile } from 'node:fs/promises';
import type { Ports } from '../engine/ports.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { Config } from './config.ts';
import { pathOf, secretFiles, valueOf } from './secrets.ts';

export async function accessPorts(
  { identity, policy }: Config,
  home: HomeLayout,
): Promise<Pick<Ports, 'oidc' | 'policy'>> {
  const source = identity?.oidc.clientSecret;
  const oidc = identity && { ...identity.oidc, clientSecret: source && (() => valueOf(source, home.root)) };
  if (!policy) return { oidc };
  const file = pathOf(policy.cedar, home.root);
  // Read as another encoding, a name in a `forbid` would silently match nothing.
  const text = await readFile(file)
    .then((bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes))
    .catch((error: Error) => {
      throw new PraxisError(
        'INVALID_CONFIG',
        `${home.config}: policy.cedar cannot be read (${error.message}). Mend it, then try again.`,
      );
    });
  const { cedarPolicy } = await import('../access/cedar.ts');
  return { oidc, policy: cedarPolicy(file, text) };
}

/** Sandboxes hide these: with one, a step could pass for the server or rewrite its policy. */
export function accessFiles({ identity, policy, gateway }: Config, home: HomeLayout): string[] {
  const clientSecret = identity?.oidc.clientSecret;
  const named = [policy?.cedar, gateway?.key].flatMap((file) => (file ? [pathOf(file, home.root)] : []));
  return [...named, ...secretFiles(clientSecret ? { clientSecret } : {}, home.root)];
}
