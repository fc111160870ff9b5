import { posix } from 'node:path';
import type { Definition, Subject } from './definition.ts';

const SYSTEMCTL = ['systemctl', '--user'];

/** One word of a setting. JSON's escapes are among those that systemd reads. */
const word = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');

export function systemdUnit({ name, argv, userHome, env }: Subject): Definition {
  const unit = `${name}.service`;
  // systemd takes no program whose own path has one of these, however it is escaped.
  const command = /["'\\$]/.test(argv[0]!) ? ['/usr/bin/env', ...argv] : argv;
  const content = `[Unit]
Description=Praxis coordinator
StartLimitIntervalSec=0

[Service]
ExecStart=${command.map((each) => word(each).replaceAll('$', () => '$$')).join(' ')}
Environment=${word(`PATH=${env.PATH ?? ''}`)}
SyslogIdentifier=praxis
# Only the coordinator is signalled. It stops each step by its rule, and each step has a timeout of its own.
KillMode=mixed
TimeoutStopSec=infinity
# A step that runs out of memory must not end the others.
OOMPolicy=continue
Restart=on-failure
RestartSec=5
# A bad config does not mend itself.
RestartPreventExitStatus=2

[Install]
WantedBy=default.target
`;
  return {
    file: posix.join(env.XDG_CONFIG_HOME || posix.join(userHome, '.config'), 'systemd', 'user', unit),
    content,
    register: [
      [...SYSTEMCTL, 'daemon-reload'],
      [...SYSTEMCTL, 'enable', unit],
    ],
    start: [...SYSTEMCTL, 'restart', unit],
    unregister: [...SYSTEMCTL, 'disable', '--now', unit],
    advice: [
      `Its log: journalctl --user -u ${unit}`,
      'To keep it running while you are logged out: loginctl enable-linger',
    ],
  };
}
