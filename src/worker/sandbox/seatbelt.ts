// The sandbox on macOS: `sandbox-exec`, under a profile from Anthropic's sandbox runtime.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type * as Library from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { split } from 'shlex';
import { codeOf, messageOf } from '../failure.ts';
import { findProgram } from '../process/programs.ts';
import { Mounts } from './mounts.ts';
import type { Network, Sandbox, Wrapper } from './sandbox.ts';
import { pathPolicy } from './seatbelt-policy.ts';

/** The library's public interface has one policy for a whole process, so this goes beneath it. Hence the pin. */
const PACKAGE = '@anthropic-ai/sandbox-runtime@0.0.84';
const DEVICES = ['/dev/null', '/dev/zero', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd'];
const NAME_SERVICE = '/private/var/run/mDNSResponder';

const working = new Set<string>();

export async function findSeatbelt(env: Record<string, string>, untrusted: string[]): Promise<Sandbox> {
  const program = findProgram('sandbox-exec', env, untrusted);
  if (program === undefined) throw new Error('The sandbox needs `sandbox-exec`. Add /usr/bin to your PATH.');
  const library = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js').catch(
    (error: unknown) => {
      if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
      throw new Error(
        `The sandbox needs a library. Install it beside Praxis: \`npm install -g ${PACKAGE}\`.`,
      );
    },
  );
  if (!working.has(program)) {
    const args = ['-p', profileOf(library, new Mounts('/dev/null'), false), '/bin/sh', '-c', ':'];
    await promisify(execFile)(program, args, { env: {}, cwd: '/' }).catch((error: unknown) => {
      const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error).slice(0, 80);
      throw new Error(`macOS cannot make a sandbox here (${said}). Start Praxis outside any other sandbox.`);
    });
    working.add(program);
  }
  return {
    program,
    hasNamespaces: false,
    wrapper: (mounts, network) => wrapper(program, profileOf(library, mounts, network)),
  };
}

function wrapper(program: string, profile: string): Wrapper {
  return ({ file, args, env, cwd }) => ({
    file: program,
    args: ['-p', profile, file, ...args],
    // These would apply to `sandbox-exec` itself, before it is confined.
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('DYLD_'))),
    cwd,
  });
}

function profileOf(library: typeof Library, mounts: Mounts, network: Network): string {
  const { read, write, sockets } = pathPolicy(mounts);
  const ports = typeof network === 'object' ? [network.proxy, ...network.services] : [];
  const command = awayFromProjects(() =>
    library.wrapCommandWithSandboxMacOS({
      command: 'praxis',
      binShell: '/bin/sh',
      // Without it, every Unix socket of the machine would be open too.
      needsNetworkRestriction: true,
      allowLocalBinding: network === true,
      allowLocalPorts: ports,
      allowUnixSockets: network === true ? [...sockets, NAME_SERVICE] : sockets,
      // Programs written in Go, such as gh, check certificates through a system service.
      enableWeakerNetworkIsolation: network === true,
      readConfig: { denyOnly: [], literalDenyOnly: read.deny, literalAllowWithinDeny: read.allow },
      writeConfig: {
        allowOnly: DEVICES,
        literalAllowOnly: write.allow,
        denyWithinAllow: [],
        literalDenyWithinAllow: write.deny,
      },
    }),
  );
  const words = split(command);
  const profile = words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  if (!profile?.startsWith('(version 1)')) throw new Error(`The sandbox needs exactly ${PACKAGE}.`);
  return [profile, ...networkRules(network)].join('\n');
}

function networkRules(network: Network): string[] {
  if (network === true) return ['(allow network-outbound (remote ip "*:*"))'];
  const served = network === false ? [] : network.services;
  return served.map((port) => `(allow network-bind network-inbound (local ip "localhost:${port}"))`);
}

/** The library closes names such as `.vscode` everywhere under the current folder, which here is the root. */
function awayFromProjects<Value>(work: () => Value): Value {
  const before = process.cwd();
  process.chdir('/dev');
  try {
    return work();
  } finally {
    process.chdir(before);
  }
}
