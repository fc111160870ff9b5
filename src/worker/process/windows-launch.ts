// Turns a launch into one that Windows can start, with no `cmd.exe` in between to read its arguments as code.

import { readFileSync } from 'node:fs';
import { win32 } from 'node:path';
import { isExecutable, isPath, pathFolders, programFiles } from '../../protocol/platform.ts';
import type { Launch } from '../../protocol/worker-messages.ts';

interface Disk {
  has(file: string): boolean;
  read(file: string): string;
}

const DISK: Disk = { has: isExecutable, read: (file) => readFileSync(file, 'utf8') };
const POSIX_SHELL = /^(?:(?:\/usr)?\/bin\/)?(bash|sh)(?:\.exe)?$/;
/** The last line of a `.cmd` from npm, pnpm or Yarn names its program from its own folder, and then `%*`. */
const SHIM_TARGET = /"%~?dp0%?\\?([^"%]+)"\s+%\*/;
const SCRIPT = 'PRAXIS_SCRIPT';

function find(name: string, { env, cwd }: Launch, disk: Disk): string | undefined {
  const places = isPath(name, 'win32')
    ? [win32.resolve(cwd, name)]
    : pathFolders(env, 'win32').map((folder) => win32.join(folder, name));
  return places.flatMap((place) => programFiles(place, 'win32')).find((file) => disk.has(file));
}

/** That of Git for Windows. The `bash` in the `PATH` is often the one that enters WSL. */
function gitShell(name: string, launch: Launch, disk: Disk): string {
  const git = find('git', launch, disk);
  const shell = (git ? ['../..', '../../..'] : [])
    .map((up) => win32.join(git!, up, 'bin', `${name}.exe`))
    .find((file) => disk.has(file));
  if (shell) return shell;
  throw new Error(
    `Commands need the ${name} of Git for Windows. Install that, or give the step \`shell: pwsh\`.`,
  );
}

/** That shell reads backslashes in its command line in a way of its own, so the script goes by a variable. */
function withScriptAside(launch: Launch): Launch {
  const at = launch.args.indexOf('-c') + 1;
  if (at === 0 || at === launch.args.length) return launch;
  const args = launch.args.with(at, `eval "unset ${SCRIPT}; $${SCRIPT}"`);
  return { ...launch, args, env: { ...launch.env, [SCRIPT]: launch.args[at]! } };
}

export function startable(launch: Launch): Launch {
  return process.platform === 'win32' ? windowsLaunch(launch) : launch;
}

export function windowsLaunch(launch: Launch, disk = DISK): Launch {
  const shell = POSIX_SHELL.exec(launch.file)?.[1];
  if (shell) return withScriptAside({ ...launch, file: gitShell(shell, launch, disk) });
  const file = find(launch.file, launch, disk);
  if (!file) throw new Error(`The program ${launch.file} was not found.`);
  if (!/\.(cmd|bat)$/i.test(file)) return { ...launch, file };
  const named = SHIM_TARGET.exec(disk.read(file))?.[1];
  if (!named)
    throw new Error(
      `${file} is a batch file, which cannot be given arguments safely. Name the program that it starts.`,
    );
  const target = win32.join(file, '..', named);
  if (/\.exe$/i.test(target)) return { ...launch, file: target };
  return { ...launch, file: process.execPath, args: [target, ...launch.args] };
}
