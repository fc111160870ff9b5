// A scheduled task, which unlike a Windows service needs no administrator and runs with the user's logins.

import { win32 } from 'node:path';
import { badUsage } from '../failure.ts';
import { escapeXml, type Definition, type Subject } from './definition.ts';

/** A path on Windows holds no quote. Backslashes before the closing one count double. */
const argument = (text: string): string => `"${text.replace(/\\+$/, '$&$&')}"`;

/** The scheduler fills in `%NAME%`, and has no escape for it. */
function refuseVariables(text: string, env: Subject['env']): void {
  const name = Object.keys(env).find((each) => text.toUpperCase().includes(`%${each.toUpperCase()}%`));
  if (name)
    throw badUsage(`Windows would read %${name}% in ${text} as a variable. Use a folder with another name.`);
}

export function scheduledTask({ name, argv, home, log, env }: Subject): Definition {
  const words = [...argv, '--log', log];
  for (const each of words) refuseVariables(each, env);
  const user = escapeXml(`${env.USERDOMAIN}\\${env.USERNAME}`);
  // The trigger repeats because the scheduler does not start a program again that has crashed.
  const xml = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Praxis coordinator</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2025-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="User">
      <UserId>${user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <AllowHardTerminate>false</AllowHardTerminate>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>%SystemRoot%\\System32\\conhost.exe</Command>
      <Arguments>--headless ${escapeXml(words.map(argument).join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`;
  const file = win32.join(home, 'service.xml');
  return {
    file,
    content: Buffer.from(`\uFEFF${xml.replaceAll('\n', '\r\n')}`, 'utf16le'),
    register: [['schtasks', '/Create', '/TN', name, '/XML', file, '/F']],
    start: ['schtasks', '/Run', '/TN', name],
    unregister: ['schtasks', '/Delete', '/TN', name, '/F'],
    advice: [`Its log: ${log}`],
  };
}
