import { pathToFileURL } from 'node:url';
import { HOST_PROGRAM } from '../../client/coordinator.ts';
import type { Context } from '../context.ts';
import type { Outcome } from '../output.ts';

/** The coordinator prints its own ready line, or why it declines. */
export async function serve(context: Context, flags: { install?: true; uninstall?: true }): Promise<Outcome> {
  if (flags.install || flags.uninstall)
    return (await import('../service/service.ts'))[flags.install ? 'install' : 'uninstall'](context);
  const argv = [
    process.execPath,
    HOST_PROGRAM,
    context.praxis.home.root,
    ...(context.json ? ['--json'] : []),
  ];
  // Becoming the coordinator keeps the process id, which is what a service manager signals.
  if (process.platform !== 'win32') process.execve!(process.execPath, argv, process.env);
  // Windows can neither replace a process nor pass a signal on to a child.
  process.argv = argv;
  await import(pathToFileURL(HOST_PROGRAM).href);
  return { json: undefined };
}

export async function stop({ praxis }: Context, flags: { force?: boolean }): Promise<Outcome> {
  const stopped = await praxis.stop({ force: flags.force });
  return {
    json: { stopped },
    text: () => (stopped ? 'The coordinator has stopped.' : 'No coordinator was running.'),
  };
}
