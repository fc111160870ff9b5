import { posix } from 'node:path';
import { escapeXml, type Definition, type Subject } from './definition.ts';

/** For steps that must finish. The default is a few seconds. */
const EXIT_TIMEOUT_SECONDS = 86_400;

const string = (text: string): string => `<string>${escapeXml(text)}</string>`;

export function launchAgent({ name, argv, log, userHome, uid, env }: Subject): Definition {
  const file = posix.join(userHome, 'Library', 'LaunchAgents', `${name}.plist`);
  const content = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${argv.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict><key>PATH</key>${string(env.PATH ?? '')}</dict>
  <key>StandardErrorPath</key>${string(log)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${EXIT_TIMEOUT_SECONDS}</integer>
</dict>
</plist>
`;
  const service = `gui/${uid}/${name}`;
  return {
    file,
    content,
    register: [['launchctl', 'bootstrap', `gui/${uid}`, file]],
    start: ['launchctl', 'kickstart', service],
    unregister: ['launchctl', 'bootout', service],
    advice: [`Its log: ${log}`],
  };
}
